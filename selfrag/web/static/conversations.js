// Conversations, in this browser. The address names the open one, so that reload and Back keep it.

const PREFIX = "selfrag:";

export const openName = () => location.hash.slice(1);
export const load = (name) => JSON.parse(localStorage.getItem(PREFIX + name)) ?? { turns: [], limit: null };
export const remove = (name) => localStorage.removeItem(PREFIX + name);
export const newName = () => Date.now().toString(36);

// Newest first.
export function names() {
  return Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length)).sort().reverse();
}

// False if the browser has no room.
export function save(name, conversation) {
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(conversation));
    return true;
  } catch {
    return false;
  }
}
