// Nothing that this browser has kept is shown until the server has let us in. Each part empties itself on "locked".

import { refreshDocuments } from "./documents/library.js";
import { byId, closeDialogs, onPress } from "./dom.js";
import { announce, on } from "./news.js";
import { Explained, forgetToken, hasToken, setToken } from "./server.js";

const otherTabs = new BroadcastChannel("selfrag-lock");

export const isLocked = () => document.body.classList.contains("locked");

export function setUpLock() {
  byId("unlock").addEventListener("submit", (event) => {
    event.preventDefault();
    setToken(byId("token").value);
    enter();
  });
  onPress(byId("lock"), () => {
    otherTabs.postMessage("lock");
    lockOnPurpose();
  });
  otherTabs.addEventListener("message", lockOnPurpose);
  on("turned away", () => {
    lock(hasToken() ? "That access token is wrong. Enter it again." : "This server needs its access token.");
  });
  on("reconnected", () => isLocked() && enter());
}

export async function enter() {
  const tokenWasGiven = hasToken();
  const failure = await refreshDocuments();
  const isLetIn = !failure || failure instanceof Explained;
  if (isLetIn && tokenWasGiven === hasToken()) unlock();
  else if (byId("unlock").hidden) lock(failure?.message ?? "");
}

function lockOnPurpose() {
  forgetToken();
  lock("Locked. Enter the access token to go on.");
}

function lock(message) {
  document.body.classList.add("locked");
  closeDialogs();
  announce("locked");
  byId("locked").textContent = message;
  byId("unlock").hidden = false;
  byId("token").focus();
  byId("token").select();
}

function unlock() {
  if (!isLocked()) return;
  document.body.classList.remove("locked");
  byId("unlock").hidden = true;
  byId("locked").textContent = "";
  byId("token").value = "";
  byId("lock").hidden = !hasToken();
  announce("unlocked");
  byId("question").focus({ preventScroll: true });
}
