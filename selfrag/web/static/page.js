// Sets up each part of the page, and asks the server to let us in.

import { setUpAsking } from "./conversations/asking.js";
import { setUpLimit } from "./conversations/limit.js";
import { setUpSavedList } from "./conversations/list.js";
import { setUpStore } from "./conversations/store.js";
import { setUpThread } from "./conversations/thread.js";
import { setUpWelcome } from "./conversations/welcome.js";
import { setUpAdding } from "./documents/adding.js";
import { refreshDocuments } from "./documents/library.js";
import { setUpDocumentList } from "./documents/list.js";
import { onPress } from "./dom.js";
import { setUpGrid } from "./grid/running.js";
import { enter, isLocked, setUpLock } from "./lock.js";
import { on } from "./news.js";

function closeOnAClickOutside(dialog) {
  dialog.addEventListener("mousedown", (event) => {
    const box = dialog.getBoundingClientRect();
    const isBeside = event.clientX < box.left || event.clientX > box.right;
    const isAboveOrBelow = event.clientY < box.top || event.clientY > box.bottom;
    if (event.detail === 1 && (isBeside || isAboveOrBelow)) dialog.close();
  });
}

// The header and the footer stay in place, so scrolling must stop short of them, however tall they grow.
function noteHeight(bar) {
  const update = () => document.documentElement.style.setProperty(`--${bar.localName}-height`, `${bar.offsetHeight}px`);
  new ResizeObserver(update).observe(bar);
}

function followDocuments() {
  if (!isLocked()) refreshDocuments();
}

for (const dialog of document.querySelectorAll("dialog")) {
  closeOnAClickOutside(dialog);
  onPress(dialog.querySelector("button"), () => dialog.close());
}
document.querySelectorAll("header, footer").forEach(noteHeight);
addEventListener("focus", followDocuments);
on("reconnected", followDocuments);

setUpLock();
setUpStore();
setUpAsking();
setUpThread();
setUpLimit();
setUpWelcome();
setUpSavedList();
setUpDocumentList();
setUpAdding();
setUpGrid();
enter();
