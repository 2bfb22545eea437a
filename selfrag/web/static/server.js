// Requests, and their failures in plain words.

export class Locked extends Error {}

export const hasToken = () => Boolean(sessionStorage.getItem("token"));

export function setToken(typed) {
  sessionStorage.setItem("token", typed.trim().replace(/^["'“”‘’]+|["'“”‘’]+$/g, ""));
}

export async function request(path, options = {}) {
  // A header takes bytes, not text.
  const token = String.fromCharCode(...new TextEncoder().encode(sessionStorage.getItem("token") ?? ""));
  let response;
  try {
    response = await fetch(path, { ...options, headers: token ? { Authorization: `Bearer ${token}` } : {} });
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error("The server cannot be reached. Check that it is running, and retry.");
  }
  if (response.status === 401) {
    throw new Locked(token ? "That access token is wrong. Enter it again." : "This server needs its access token.");
  }
  if (response.ok) return response;
  const said = await response.json().then((body) => body?.error, () => null);
  throw new Error(typeof said === "string" ? said : `The server, or a proxy before it, failed (${response.status}). Retry in a moment.`);
}

export async function ask(body, onStep, signal) {
  const response = await request("ask", { method: "POST", body: JSON.stringify({ ...body, stream: true }), signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const next = () => reader.read().catch(() => ({ done: true }));
  let unread = "";
  for (let chunk = await next(); !chunk.done; chunk = await next()) {
    const blocks = (unread + chunk.value).split("\n\n");
    unread = blocks.pop();
    for (const [, name, data] of blocks.map((block) => block.match(/^event: (\w+)\ndata: (.*)$/)).filter(Boolean)) {
      if (name === "error") throw new Error(JSON.parse(data).error);
      if (name === "result") return JSON.parse(data);
      onStep(JSON.parse(data));
    }
  }
  signal.throwIfAborted();
  throw new Error("The connection was lost before the answer came. Retry.");
}
