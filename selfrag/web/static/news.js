// How one part of the page tells the others of a change.
//
//   "documents"     the list of documents has changed
//   "adding"        a file has set out for the server, or is done with
//   "conversation"  a conversation has changed, or another is open
//   "progress"      a question under way has taken a step
//   "turned away"   the server wants a token
//   "reconnected"   the server is back
//   "locked", "unlocked"

const news = new EventTarget();

export const announce = (name) => news.dispatchEvent(new Event(name));
export const on = (name, listener) => news.addEventListener(name, () => listener());
