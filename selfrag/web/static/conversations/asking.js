// Sends a question. It is stored first, and stays among the unanswered until its result is stored in its place.

import { clearAddedFiles } from "../documents/adding.js";
import { documentAt, editionsOf, refreshDocuments } from "../documents/library.js";
import { nameOf } from "../documents/names.js";
import { byId, onPress } from "../dom.js";
import { announce, on } from "../news.js";
import { Interruption, stream } from "../server.js";
import { sourcesOf } from "./changes.js";
import { change, load, openName } from "./store.js";

const TURNS_SENT = 20;
const SLOW_MS = 20_000;

const underWay = new Map(); // by conversation: { question, controller, step, isSlow }
const failures = new Map(); // by conversation and question: why there is no answer

const keyOf = (name, question) => `${name} ${question}`;

export const underWayIn = (name) => underWay.get(name);
export const failureOf = (name, question) => failures.get(keyOf(name, question));
export const stop = (name) => underWay.get(name)?.controller.abort();

export function setUpAsking() {
  const box = byId("question");
  box.value = sessionStorage.getItem("draft") ?? "";
  box.addEventListener("input", () => setDraft(box.value));
  onPress(byId("send"), () => box.focus({ preventScroll: true }));
  byId("ask").addEventListener("submit", (event) => {
    event.preventDefault();
    ask(box.value.trim());
  });
  on("conversation", () => (byId("send").ariaDisabled = underWay.has(openName())));
  on("locked", () => {
    for (const { controller } of underWay.values()) controller.abort(new Interruption());
  });
}

export async function ask(question) {
  const name = openName();
  if (!question || underWay.has(name)) return;
  if (byId("question").value.trim() === question) setDraft("");
  clearAddedFiles();
  const asking = { question, controller: new AbortController(), step: null, isSlow: false };
  underWay.set(name, asking);
  failures.delete(keyOf(name, question));
  change(name, (conversation) => {
    conversation.unanswered = [...conversation.unanswered.filter((each) => each !== question), question];
    conversation.updated = Date.now();
  });

  let result;
  try {
    result = await resultOf(asking, load(name));
  } catch (error) {
    underWay.delete(name);
    noteFailure(name, question, error);
    return;
  }
  underWay.delete(name);
  await keep(name, question, result);
}

export function dismiss(name, question) {
  change(name, (conversation) => {
    conversation.unanswered = conversation.unanswered.filter((each) => each !== question);
  });
}

function setDraft(text) {
  if (byId("question").value !== text) byId("question").value = text;
  sessionStorage.setItem("draft", text);
}

async function resultOf(asking, { turns, limit }) {
  const history = turns.slice(-TURNS_SENT).flatMap((each) => [
    { role: "user", content: each.question },
    { role: "assistant", content: each.answer },
  ]);
  const body = { question: asking.question, history: history.length ? history : null, in: limit ? [limit] : null };
  function report(news) {
    Object.assign(asking, news);
    announce("progress");
  }
  const timer = setTimeout(() => report({ isSlow: true }), SLOW_MS);
  try {
    const result = await stream("ask", body, (step) => report({ step }), asking.controller.signal);
    if (result.refusal && limit) result.notes.push(`Only ${nameOf(limit)} was searched; try "Ask everything".`);
    return result;
  } finally {
    clearTimeout(timer);
  }
}

// An interruption is not noted beside the question, where it would stay after it has passed.
function noteFailure(name, question, error) {
  if (error.name === "AbortError") failures.set(keyOf(name, question), "Stopped.");
  else if (!(error instanceof Interruption)) failures.set(keyOf(name, question), error.message);
  announce("conversation");
}

// The editions of its sources are added afterwards, so that nothing stands between a result and its being kept.
async function keep(name, question, result) {
  let position;
  change(name, (conversation) => {
    conversation.unanswered = conversation.unanswered.filter((each) => each !== question);
    position = conversation.turns.length;
    conversation.turns.push(result);
  });
  const sources = sourcesOf(result);
  if (result.refusal || !sources.every(documentAt)) refreshDocuments();
  const editions = await editionsOf(sources).catch(() => null);
  change(name, ({ turns }) => {
    if (editions && turns[position]) turns[position].editions = editions;
  });
}
