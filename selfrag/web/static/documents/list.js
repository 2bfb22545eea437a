// The list of documents, which follows the index while it is open.

import { limitTo } from "../conversations/limit.js";
import { button, byId, counted, dated, element, fill, note, onPress, warnAfter } from "../dom.js";
import { on } from "../news.js";
import { request } from "../server.js";
import { inPlainWords } from "../text/wording.js";
import { listing, listingFailure, refreshDocuments } from "./library.js";
import { fileNameOf, folderOf, isFoundBy, isUrl, isWithin, nameOf, sharedFolder } from "./names.js";
import { linkToOriginal } from "./originals.js";

const AT_A_TIME = 100;
const REFRESH_MS = 3000;

let most = AT_A_TIME;
let refreshTimer = null;

export function setUpDocumentList() {
  onPress(byId("show-documents"), showDocumentList);
  byId("find").addEventListener("input", draw);
  on("documents", draw);
}

export function showDocumentList() {
  byId("documents").showModal();
  follow();
}

async function follow() {
  if (!byId("documents").open) return;
  if (!document.hidden) await refreshDocuments();
  clearTimeout(refreshTimer);
  refreshTimer = setTimeout(follow, REFRESH_MS);
}

function draw() {
  const isWanted = (each) => isFoundBy(byId("find").value, each);
  const documents = listing.documents.filter(isWanted);
  const unread = listing.unread.filter(isWanted);
  const rest = Math.max(documents.length, unread.length) - most;
  const focused = byId("listing").querySelector(":focus")?.ariaLabel;

  byId("documents-failure").hidden = !listingFailure;
  byId("documents-failure").textContent = listingFailure;
  drawUnread(unread);
  fill(
    byId("listing"),
    ...foldersView(documents.slice(0, most)),
    !documents.length && note(listing.documents.length ? "No document matches." : "There are no documents yet."),
    rest > 0 && button(`Show more (${rest.toLocaleString("en")} left)`, showMore, { "aria-label": "Show more" }),
  );
  if (focused) {
    const same = byId("listing").querySelector(`[aria-label="${CSS.escape(focused)}"]`);
    (same ?? byId("find")).focus();
  }
}

function showMore() {
  most += AT_A_TIME;
  draw();
}

function drawUnread(unread) {
  const lineOf = ({ source, reason }) => element("li", {}, `${nameOf(source)}: ${inPlainWords(reason)}`);
  byId("unread").hidden = !unread.length;
  fill(byId("unread").querySelector("summary"), `${counted(unread.length, "file")} could not be read in full`);
  fill(byId("unread").querySelector("ul"), ...unread.slice(0, most).map(lineOf));
}

function foldersView(documents) {
  const byFolder = Map.groupBy(documents, (each) => folderOf(each.source ?? ""));
  const shown = new Set(byFolder.keys());
  const views = [];
  for (const [folder, held] of byFolder) {
    for (const parent of foldersAbove(folder)) {
      if (!shown.has(parent)) views.push(folderView(parent)); // one that holds only folders can be chosen too
      shown.add(parent);
    }
    views.push(folder && folderView(folder), element("ul", { class: "lines" }, ...held.map(documentView)));
  }
  return views;
}

// Those below the folder that all documents share, from the top down.
function foldersAbove(folder) {
  const parent = folderOf(folder);
  if (isUrl(folder) || !parent || isWithin(sharedFolder(), parent)) return [];
  return [...foldersAbove(parent), parent];
}

function folderView(folder) {
  return element("h3", { class: "folder" }, element("span", {}, nameOf(folder)), ...actionsFor(folder));
}

function documentView(listed) {
  const { title, source, date, read_at: readAt } = listed;
  const about = [fileNameOf(source ?? ""), date, readAt && `read ${dated(readAt)}`].filter(Boolean).join(" · ");
  const label = [title || nameOf(source), element("span", { class: "note" }, about)];
  const link = linkToOriginal(listed, ...label);
  return element("li", {}, element("div", {}, ...(link ? [link] : label)), ...actionsFor(source));
}

function actionsFor(path) {
  if (!path) return [];
  const added = listing.uploads?.added.find((each) => each.source === path);
  return [
    added && button("Remove", (pressed) => remove(added, pressed), { "aria-label": `Remove ${nameOf(path)}` }),
    button("Ask only this", () => limitTo(path), { "aria-label": `Ask only ${nameOf(path)}` }),
  ];
}

async function remove({ id, source }, pressed) {
  if (!confirm(`Remove ${fileNameOf(source)}? It will be deleted from the server's folder.`)) return;
  try {
    await request(`documents/${id}`, { method: "DELETE" });
    await refreshDocuments();
  } catch (error) {
    warnAfter(pressed, error.message);
  }
}
