// Requests, and their failures in plain words.

import { noteDown, noteUp, whileWatching } from "./connection.js";
import { announce } from "./news.js";

// A failure that the page shows in one place, for as long as it lasts: no connection, or no token.
export class Interruption extends Error {}
// One that the service itself has explained. So the token, if one is needed, was right.
export class Explained extends Error {}

const token = () => sessionStorage.getItem("token") ?? "";
export const hasToken = () => Boolean(token());
export const forgetToken = () => sessionStorage.removeItem("token");

// Without the quotes that it may have been pasted with.
export function setToken(typed) {
  sessionStorage.setItem("token", typed.trim().replace(/^["'“”‘’]+|["'“”‘’]+$/g, ""));
}

export async function request(path, { headers, ...options } = {}) {
  const sentToken = token();
  let response;
  try {
    response = await whileWatching(() => fetch(path, { ...options, headers: { ...headers, ...authorization() } }));
  } catch (error) {
    throw error.name === "AbortError" ? error : unreachable();
  }
  noteUp();
  if (response.ok) return response;
  throw failure(response.status, await response.text(), sentToken);
}

export function post(path, body, options = {}) {
  return request(path, { method: "POST", body: JSON.stringify(body), ...options });
}

// Hands each step to `onStep` as it comes, and returns the result.
export async function stream(path, body, onStep, signal) {
  const response = await post(path, body, { signal, headers: { Accept: "text/event-stream" } });
  return whileWatching(async () => {
    for await (const { name, data } of eventsOf(response)) {
      if (name === "error") throw new Explained(data.error);
      if (name === "result") return data;
      onStep(data);
    }
    signal.throwIfAborted();
    throw unreachable();
  });
}

// `onProgress` is told the share that has been sent, from 0 to 1, which fetch() cannot tell.
export async function upload(path, file, onProgress) {
  const sentToken = token();
  const form = new FormData();
  form.append("file", file);
  const sending = new XMLHttpRequest();
  sending.open("POST", path);
  for (const [name, value] of Object.entries(authorization())) sending.setRequestHeader(name, value);
  sending.upload.addEventListener("progress", (event) => onProgress(event.loaded / event.total));
  const ended = new Promise((resolve) => sending.addEventListener("loadend", resolve));
  sending.send(form);
  await whileWatching(() => ended);
  if (sending.status === 0) throw unreachable();
  noteUp();
  if (sending.status === 201) return JSON.parse(sending.responseText);
  throw failure(sending.status, sending.responseText, sentToken);
}

function authorization() {
  const bytes = String.fromCharCode(...new TextEncoder().encode(token())); // a header takes bytes, not text
  return bytes ? { Authorization: `Bearer ${bytes}` } : {};
}

function unreachable() {
  noteDown();
  return new Interruption("The connection to the server was lost.");
}

function failure(status, body, sentToken) {
  if (status === 401) {
    if (sentToken === token()) announce("turned away"); // else another token has been entered meanwhile
    return new Interruption("The page was locked.");
  }
  const said = errorIn(body);
  return said ? new Explained(said) : new Error(`The server, or a proxy before it, failed (${status}).`);
}

function errorIn(body) {
  try {
    const { error } = JSON.parse(body);
    return typeof error === "string" ? error : null;
  } catch {
    return null;
  }
}

// The server-sent events of a response, until it ends or breaks off.
async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  while (true) {
    const chunk = await reader.read().catch(() => ({ done: true }));
    if (chunk.done) return;
    const blocks = (unread + chunk.value).split("\n\n");
    unread = blocks.pop();
    for (const block of blocks) {
      const event = block.match(/^event: (?<name>\w+)\ndata: (?<data>.*)$/);
      if (event) yield { name: event.groups.name, data: JSON.parse(event.groups.data) };
    }
  }
}
