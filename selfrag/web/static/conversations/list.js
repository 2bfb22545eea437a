// The list of conversations. One that is deleted keeps its line, with a way to undo that, until the list is closed.

import { button, byId, dated, element, fill, note, onPress } from "../dom.js";
import { on } from "../news.js";
import { stop } from "./asking.js";
import { allConversations, change, openName, remove, titleOf } from "./store.js";

const deleted = new Map(); // by name

export function setUpSavedList() {
  onPress(byId("show-conversations"), () => {
    deleted.clear();
    byId("conversations").showModal();
    draw();
  });
  on("conversation", () => byId("conversations").open && draw());
  on("locked", () => fill(byId("saved")));
}

function draw() {
  const focused = byId("saved").querySelector("button:focus")?.dataset.name;
  const kept = allConversations().filter(({ name }) => !deleted.has(name));
  const newestFirst = [...kept, ...deleted.values()].sort((one, other) => other.updated - one.updated);
  const lines = newestFirst.map((each) => (deleted.has(each.name) ? deletedView(each) : keptView(each)));
  fill(byId("saved"), ...lines, !lines.length && element("li", {}, note("There are none yet.")));
  if (focused) focusLine(focused);
}

function focusLine(name) {
  byId("saved").querySelector(`button[data-name="${CSS.escape(name)}"]`)?.focus();
}

function keptView(conversation) {
  const { name, updated, unanswered } = conversation;
  const title = titleOf(conversation);
  const isOpen = name === openName();
  const about = [dated(updated), unanswered.length > 0 && "has an unanswered question", isOpen && "open now"];
  const details = element("span", { class: "note" }, about.filter(Boolean).join(" · "));
  const link = element("a", { href: `#${name}`, class: "target" }, title, details);
  if (isOpen) link.ariaCurrent = "true";
  link.addEventListener("click", () => byId("conversations").close());

  function erase() {
    deleted.set(name, conversation);
    stop(name);
    remove(name);
    focusLine(name);
  }
  return element("li", {}, link, button("Delete", erase, { "aria-label": `Delete ${title}`, "data-name": name }));
}

function deletedView(conversation) {
  const { name, ...content } = conversation;
  const title = titleOf(conversation);

  function undo() {
    deleted.delete(name);
    change(name, (empty) => Object.assign(empty, content));
    focusLine(name);
  }
  const said = element("div", {}, element("s", {}, title), element("span", { class: "note" }, "Deleted"));
  return element("li", {}, said, button("Undo", undo, { "aria-label": `Undo deleting ${title}`, "data-name": name }));
}
