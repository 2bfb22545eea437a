// JSON that is kept in this browser. What does not fit is held in memory, and the page says so.

import { byId } from "./dom.js";

const unsaved = new Map();

export function load(key) {
  try {
    return JSON.parse(unsaved.get(key) ?? localStorage.getItem(key));
  } catch {
    return null; // something else has written under this key
  }
}

export function save(key, value) {
  const text = JSON.stringify(value);
  try {
    localStorage.setItem(key, text);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, text);
  }
  byId("no-room").hidden = unsaved.size === 0;
}

export function discard(key) {
  localStorage.removeItem(key);
  unsaved.delete(key);
  for (const [waiting, text] of [...unsaved]) save(waiting, JSON.parse(text)); // there may be room now
  byId("no-room").hidden = unsaved.size === 0;
}

export const keys = () => [...new Set([...Object.keys(localStorage), ...unsaved.keys()])];
