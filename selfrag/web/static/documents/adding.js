// Files that are chosen or dropped. Each has a line above the question box, with its progress or why it failed.

import { limitTo } from "../conversations/limit.js";
import { openConversation } from "../conversations/store.js";
import { button, byId, closeDialogs, counted, element, fill, onPress } from "../dom.js";
import { isLocked } from "../lock.js";
import { announce, on } from "../news.js";
import { Interruption, upload } from "../server.js";
import { inPlainWords } from "../text/wording.js";
import { listing, refreshDocuments } from "./library.js";
import { showDocumentList } from "./list.js";
import { fileNameOf, isWithin } from "./names.js";

const MB = 1_000_000;

let queue = Promise.resolve(); // the files go one at a time

export const isAdding = () => Boolean(byId("uploads").querySelector("progress"));

export function setUpAdding() {
  for (const id of ["add", "add-first"]) onPress(byId(id), () => byId("files").click());
  byId("files").addEventListener("change", () => {
    add([...byId("files").files]);
    byId("files").value = ""; // so that the same file can be chosen again
  });
  addEventListener("dragover", onDragOver);
  addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));
  addEventListener("drop", onDrop);
  addEventListener("beforeunload", (event) => isAdding() && event.preventDefault());
  on("documents", sayHowToAdd);
  on("locked", () => fill(byId("uploads")));
}

// Once a question is asked, the news that a file was added has served.
export function clearAddedFiles() {
  for (const line of byId("uploads").querySelectorAll(".added")) line.remove();
}

function sayHowToAdd() {
  const { uploads } = listing;
  byId("adding").hidden = !uploads;
  byId("first-documents").hidden = !uploads;
  byId("no-adding").hidden = Boolean(uploads);
  if (uploads) byId("adding-note").textContent = `or drop them here. Up to ${uploads.max_bytes / MB} MB each.`;
}

const carriesFiles = (event) => event.dataTransfer.types.includes("Files");

function onDragOver(event) {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  document.body.classList.toggle("dropping", Boolean(listing.uploads));
}

function onDrop(event) {
  if (!carriesFiles(event)) return;
  event.preventDefault(); // else the browser would leave the page, to show the file
  document.body.classList.remove("dropping");
  if (isLocked()) return;
  if (!listing.uploads) {
    showDocumentList(); // which says how documents get in
    return;
  }
  const files = [];
  for (const item of event.dataTransfer.items) {
    const file = item.getAsFile();
    if (item.webkitGetAsEntry()?.isDirectory) {
      showFailure(newLine(), file, "This is a folder; drop the files in it, or a zip of it.");
    } else if (file) {
      files.push(file);
    }
  }
  add(files);
}

function add(files) {
  closeDialogs();
  for (const file of files) enqueue(file, newLine());
  byId("question").focus({ preventScroll: true });
}

function newLine() {
  return byId("uploads").appendChild(element("li", {}));
}

function enqueue(file, line) {
  const maxBytes = listing.uploads.max_bytes;
  if (file.size > maxBytes) {
    showFailure(line, file, `The file is too large; keep it to ${maxBytes / MB} MB.`);
    return;
  }
  const status = element("span", {}, `${file.name}: waiting…`);
  const bar = element("progress", { value: 0, "aria-label": file.name });
  fill(line, status, bar);
  announce("adding");

  function showProgress(share) {
    status.textContent = `${file.name}: ${share < 1 ? "sending" : "reading"}…`;
    if (share < 1) bar.value = share;
    else bar.removeAttribute("value"); // how long the reading takes is not known
  }
  queue = queue.then(() => line.isConnected && send(file, line, showProgress));
}

async function send(file, line, onProgress) {
  try {
    const addition = await upload("documents", file, onProgress);
    await refreshDocuments();
    showAddition(line, addition);
  } catch (error) {
    const retry = error instanceof Interruption && button("Retry", () => enqueue(file, line));
    showFailure(line, file, inPlainWords(error.message), retry);
  }
  announce("adding");
}

function showAddition(line, { source, documents, warnings }) {
  const { limit } = openConversation();
  const sentences = [
    `Added ${fileNameOf(source)}${documents > 1 ? `, with ${counted(documents, "document")}` : ""}.`,
    limit && !isWithin(source, limit) && "It is outside what you are asking now.",
    warnings.length > 0 && `Not all of it was read (${inPlainWords(warnings[0])}).`,
  ];
  function askOnlyThis() {
    line.remove();
    limitTo(source);
  }
  line.classList.add("added");
  const said = element("span", {}, sentences.filter(Boolean).join(" "));
  fill(line, said, button("Ask only this", askOnlyThis), dismissButton(line));
}

function showFailure(line, file, message, retry) {
  fill(line, element("span", { class: "warning" }, `${file.name}: ${message}`), retry, dismissButton(line));
}

function dismissButton(line) {
  function dismiss() {
    line.remove();
    byId("question").focus({ preventScroll: true });
  }
  return button("✕", dismiss, { "aria-label": "Dismiss" });
}
