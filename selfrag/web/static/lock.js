// Nothing that this browser has kept is shown until the server has let us in. Each part empties itself on "locked".

import { refreshDocuments } from "./documents/library.js";
import { byId, closeDialogs, onPress } from "./dom.js";
import { announce, on } from "./news.js";
import { Explained, Interruption, forgetToken, hasToken, setToken } from "./server.js";

const otherTabs = new BroadcastChannel("selfrag-lock");

let timesLocked = 0;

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
  const locksBefore = timesLocked;
  const failure = await refreshDocuments();
  if (timesLocked !== locksBefore || !isLocked()) return; // it was turned away, or has been settled meanwhile
  if (!failure || failure instanceof Explained) unlock();
  else if (!(failure instanceof Interruption)) lock(failure.message);
}

function lockOnPurpose() {
  forgetToken();
  lock("Locked. Enter the access token to go on.");
}

function lock(message) {
  timesLocked += 1;
  document.body.classList.add("locked");
  closeDialogs();
  announce("locked");
  byId("locked").textContent = message;
  byId("unlock").hidden = false;
  byId("token").focus();
  byId("token").select();
}

function unlock() {
  document.body.classList.remove("locked");
  byId("unlock").hidden = true;
  byId("locked").textContent = "";
  byId("token").value = "";
  byId("lock").hidden = !hasToken();
  announce("unlocked");
  byId("question").focus({ preventScroll: true });
}
