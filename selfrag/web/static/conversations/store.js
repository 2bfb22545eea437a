// Conversations, in this browser. The address names the open one, so that reload and Back keep it.
//
// A conversation has its `turns` (results), its `unanswered` questions, its `limit` (a path) and `updated` (a time).

import { byId, onPress } from "../dom.js";
import { announce } from "../news.js";
import * as storage from "../storage.js";

const PREFIX = "selfrag:";

const newName = () => Date.now().toString(36);

export const openName = () => location.hash.slice(1);
export const openConversation = () => load(openName());
export const titleOf = ({ turns, unanswered }) => turns[0]?.question ?? unanswered[0];

export function setUpStore() {
  if (!openName()) history.replaceState(null, "", `#${newName()}`);
  onPress(byId("restart"), () => {
    location.hash = newName();
    byId("question").focus();
  });
  addEventListener("hashchange", () => announce("conversation"));
  addEventListener("storage", () => announce("conversation")); // from another tab
}

export function load(name) {
  const begun = parseInt(name, 36) || Date.now();
  return { turns: [], unanswered: [], limit: null, updated: begun, ...storage.load(PREFIX + name) };
}

// `edit` changes the conversation as it is stored now, so that what another tab has added stays.
export function change(name, edit) {
  const conversation = load(name);
  edit(conversation);
  if (titleOf(conversation) || conversation.limit) storage.save(PREFIX + name, conversation);
  else storage.discard(PREFIX + name);
  announce("conversation");
}

export function remove(name) {
  storage.discard(PREFIX + name);
  announce("conversation");
}

// Those that have a question, each with its `name`.
export function allConversations() {
  const keys = storage.keys().filter((key) => key.startsWith(PREFIX));
  const names = keys.map((key) => key.slice(PREFIX.length));
  return names.map((name) => ({ ...load(name), name })).filter(titleOf);
}
