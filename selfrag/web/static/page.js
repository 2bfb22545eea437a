// The conversation: send a question, show its turn, and keep it.

import * as stored from "./conversations.js";
import { isListed, loadDocuments, nameOf, showDocuments } from "./documents.js";
import { button, byId, counted, element } from "./dom.js";
import { Locked, ask, setToken } from "./server.js";
import { asText, progressView, resultView } from "./views.js";

const TURNS_SENT = 20;

let open = { turns: [], limit: null };
let underWay = null;

const warning = (text) => element("p", { class: "warning", role: "alert" }, text);

function turnView(result) {
  const copy = button("Copy", (pressed) => navigator.clipboard.writeText(asText(result)).then(() => (pressed.textContent = "Copied")));
  return element("article", {}, element("h2", {}, result.question), ...resultView(result), navigator.clipboard && copy);
}

async function send(question) {
  if (!question || underWay) return;
  if (!stored.openName()) history.replaceState(null, "", `#${stored.newName()}`);
  const [name, asking, status] = [stored.openName(), open, element("div", {}, progressView())];
  let turn = element("article", {}, element("h2", {}, question), status);
  byId("conversation").append(turn);
  byId("welcome").hidden = true;
  if (byId("question").value.trim() === question) byId("question").value = "";
  setUnderWay(new AbortController());
  turn.scrollIntoView({ block: "nearest" });
  const earlier = asking.turns.slice(-TURNS_SENT).flatMap((each) => [
    { role: "user", content: each.question },
    { role: "assistant", content: each.answer },
  ]);
  try {
    const body = { question, history: earlier, in: asking.limit ? [asking.limit] : null };
    const result = await ask(body, (step) => status.replaceChildren(progressView(step)), underWay.signal);
    if (result.refusal && body.in) result.notes.push(`Only ${nameOf(body.in[0])} was searched; try "Ask everything".`);
    if (![...result.citations, ...(result.refusal?.findings ?? [])].every(isListed)) await refresh();
    const kept = stored.load(name).turns; // another tab may have added to it
    asking.turns = [...(kept.length > asking.turns.length ? kept : asking.turns), result];
    turn.replaceWith((turn = turnView(result)));
    if (!stored.save(name, asking)) turn.append(warning("The browser has no room to keep this; delete some conversations."));
    showSaved();
  } catch (error) {
    const retry = button("Retry", () => underWay || (turn.remove(), send(question)));
    status.replaceChildren(warning(error.name === "AbortError" ? "Stopped." : error.message), retry);
    if (asking === open) byId("question").value ||= question;
    if (error instanceof Locked) lock(error);
  }
  setUnderWay(null);
  turn.scrollIntoView({ block: "nearest" });
  byId(byId("unlock").hidden ? "question" : "token").focus({ preventScroll: true });
}

function setUnderWay(controller) {
  underWay = controller;
  byId("send").hidden = Boolean(controller);
  byId("stop").hidden = !controller;
}

function lock(error) {
  byId("unlock").hidden = false;
  byId("locked").textContent = error.message;
  byId("token").select();
  byId("token").focus();
}

function limitTo(path) {
  open.limit = path;
  byId("limit").hidden = !path;
  byId("limit").replaceChildren(`Asking only ${nameOf(path)} `, button("Ask everything", () => limitTo(null)));
  byId("documents").open = false;
  if (open.turns.length) stored.save(stored.openName(), open);
  if (byId("unlock").hidden) byId("question").focus({ preventScroll: true });
}

function showSaved() {
  const line = (name) => {
    const title = stored.load(name).turns[0]?.question ?? "";
    const forget = () => {
      stored.remove(name);
      if (name === stored.openName()) showOpen();
      showSaved();
    };
    return element("li", {}, element("a", { href: `#${name}` }, title), " ", button("Delete", forget, { "aria-label": `Delete ${title}` }));
  };
  byId("saved").replaceChildren(...stored.names().map(line));
}

function showOpen() {
  underWay?.abort();
  open = stored.load(stored.openName());
  drawOpen();
}

function drawOpen() {
  byId("conversation").replaceChildren(...open.turns.map(turnView));
  byId("welcome").hidden = open.turns.length > 0;
  limitTo(open.limit);
  byId("conversation").lastChild?.scrollIntoView({ block: "nearest" });
}

async function refresh() {
  try {
    const { documents, unread, starters } = await loadDocuments();
    const faults = unread.length ? ` ${counted(unread.length, "file")} could not be read in full.` : "";
    byId("holdings").textContent = `Ask about ${counted(documents.length, "document")}.${faults}`;
    byId("starters").replaceChildren(...starters.map((each) => button(each, () => send(each))));
    byId("unlock").hidden = true;
    showDocuments(limitTo);
  } catch (error) {
    if (error instanceof Locked) lock(error);
    else for (const id of ["holdings", "listing"]) byId(id).textContent = error.message;
  }
}

// Captions and links need the list of documents.
const start = () => refresh().then(() => underWay || !open.turns.length || drawOpen());

byId("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  send(byId("question").value.trim());
});
byId("unlock").addEventListener("submit", async (event) => {
  event.preventDefault();
  setToken(byId("token").value);
  await start();
  if (byId("unlock").hidden) byId("question").focus();
});
byId("stop").addEventListener("click", () => underWay?.abort());
byId("restart").addEventListener("click", () => (location.hash = stored.newName()));
byId("find").addEventListener("input", () => showDocuments(limitTo));
byId("documents").addEventListener("toggle", () => byId("documents").open && refresh());
addEventListener("hashchange", showOpen);
addEventListener("storage", () => {
  if (!underWay && stored.load(stored.openName()).turns.length !== open.turns.length) showOpen();
  showSaved();
});

showOpen();
showSaved();
start();
