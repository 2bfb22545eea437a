// What an empty conversation shows: how much there is to ask about, and a few questions that have answers.

import { isAdding } from "../documents/adding.js";
import { listing, listingFailure, listingVersion } from "../documents/library.js";
import { button, byId, counted, element, fill, note } from "../dom.js";
import { isLocked } from "../lock.js";
import { on } from "../news.js";
import { Interruption, post } from "../server.js";
import { ask } from "./asking.js";
import { documentsInReach } from "./limit.js";
import { openConversation, titleOf } from "./store.js";

let suggestedFor = null; // the list of documents and the limit, as text
let seeking = null; // the AbortController of the request for suggestions

export function setUpWelcome() {
  for (const name of ["conversation", "documents", "adding", "locked", "unlocked"]) on(name, draw);
}

function draw() {
  const conversation = openConversation();
  const isShown = !isLocked() && !titleOf(conversation);
  const inReach = documentsInReach().length;
  byId("welcome").hidden = !isShown;
  byId("holdings").textContent = listingFailure ?? holdings(inReach);

  const canSuggest = isShown && inReach > 0 && !isAdding(); // each file that arrives would start the search again
  const subject = canSuggest ? `${listingVersion} ${conversation.limit}` : null;
  if (subject === suggestedFor) return;
  suggestedFor = subject;
  seeking?.abort(); // the reader's own question goes first
  fill(byId("suggestions"));
  if (!subject) return;
  if (listing.local) suggest(conversation.limit);
  else offerToSuggest(conversation.limit); // trying them costs calls to a chat model, so that waits to be asked for
}

function holdings(inReach) {
  if (!listing.documents.length) return "There are no documents yet.";
  return `Ask about ${counted(inReach, "document")}.`;
}

function offerToSuggest(limit) {
  const offer = button("Suggest questions", () => suggest(limit), { class: "bordered" });
  byId("suggestions").append(element("p", {}, offer));
}

async function suggest(limit) {
  const hadFocus = byId("suggestions").contains(document.activeElement);
  seeking = new AbortController();
  const { signal } = seeking;
  fill(byId("suggestions"), note("Looking for questions to suggest…"));
  try {
    const questions = await (await post("suggestions", { in: limit ? [limit] : null }, { signal })).json();
    fill(byId("suggestions"), ...suggestionsView(questions));
  } catch (error) {
    if (signal.aborted) return;
    fill(byId("suggestions"), !(error instanceof Interruption) && note(error.message));
    offerToSuggest(limit);
  }
  if (hadFocus && document.activeElement === document.body) byId("suggestions").querySelector("button")?.focus();
}

function suggestionsView(questions) {
  if (!questions.length) return [note("There is nothing to suggest. Ask in your own words.")];
  function choose(question) {
    ask(question);
    byId("question").focus({ preventScroll: true });
  }
  const buttons = questions.map((question) => button(question, () => choose(question), { class: "bordered" }));
  return [element("h3", {}, "Suggestions"), element("p", {}, ...buttons)];
}
