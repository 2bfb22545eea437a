// The one notice about the connection. It comes when the server is down or frozen, and goes when it is back.

import { byId } from "./dom.js";
import { announce } from "./news.js";

const PAUSE_MS = 5000;
const PATIENCE_MS = 8000;
const DOWN = "The server cannot be reached. Check that it is running; this page keeps trying.";
const FROZEN = "The server is not responding. You can wait, or stop and retry later.";

let requestsWaiting = 0;
let isWatching = false;

const isInTrouble = () => !byId("connection").hidden;

export function noteDown() {
  show(DOWN);
  watch();
}

export function noteUp() {
  if (!isInTrouble()) return;
  byId("connection").hidden = true;
  byId("connection").textContent = "";
  announce("reconnected");
}

// Only a health check tells a slow answer from a frozen server, so checks are made for as long as `work` takes.
export async function whileWatching(work) {
  requestsWaiting += 1;
  watch();
  try {
    return await work();
  } finally {
    requestsWaiting -= 1;
  }
}

function show(message) {
  if (byId("connection").textContent !== message) byId("connection").textContent = message;
  byId("connection").hidden = false;
}

async function watch() {
  if (isWatching) return;
  isWatching = true;
  do {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (requestsWaiting > 0 || isInTrouble()) await checkHealth();
  } while (requestsWaiting > 0 || isInTrouble());
  isWatching = false;
}

async function checkHealth() {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
  try {
    await fetch("healthz", { cache: "no-store", signal: patience.signal });
    noteUp();
  } catch {
    show(patience.signal.aborted ? FROZEN : DOWN);
  }
  clearTimeout(timer);
}
