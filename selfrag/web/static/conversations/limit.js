// The file or folder to which the open conversation is limited.

import { listing, listingFailure } from "../documents/library.js";
import { isWithin, nameOf } from "../documents/names.js";
import { button, byId, closeDialogs, element, fill } from "../dom.js";
import { isLocked } from "../lock.js";
import { on } from "../news.js";
import { change, openConversation, openName } from "./store.js";

export function setUpLimit() {
  for (const name of ["conversation", "documents", "locked", "unlocked"]) on(name, draw);
}

// Null lifts the limit.
export function limitTo(path) {
  change(openName(), (conversation) => (conversation.limit = path));
  closeDialogs();
  byId("question").focus({ preventScroll: true });
}

export function documentsInReach() {
  const { limit } = openConversation();
  return listing.documents.filter((each) => !limit || isWithin(each.source, limit));
}

function draw() {
  const { limit } = openConversation();
  byId("limit").hidden = !limit || isLocked();
  if (byId("limit").hidden) {
    fill(byId("limit"));
    return;
  }
  const isGone = !listingFailure && !documentsInReach().length;
  const said = isGone
    ? element("span", { class: "warning" }, `Your limit is no longer among the documents: ${nameOf(limit)}`)
    : element("span", {}, `Asking only ${nameOf(limit)}`);
  if (byId("limit").firstChild?.textContent === said.textContent) return; // the button may have the focus
  fill(byId("limit"), said, button("Ask everything", () => limitTo(null)));
}
