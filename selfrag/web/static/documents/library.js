// What the index holds, as the server last listed it.

import { announce, on } from "../news.js";
import { Interruption, post, request } from "../server.js";

const NOTHING = { documents: [], unread: [], originals: false, uploads: null, local: false };

export let listing = NOTHING;
export let listingFailure = null; // why there is no list, in words
export let listingVersion = 0; // it rises with each change

let lastText = null;
let bySource = new Map();
let requestsMade = 0;
let newestAnswered = 0;

export const documentAt = (source) => bySource.get(source);

on("locked", () => {
  newestAnswered = ++requestsMade; // a list that is on its way is dropped
  take(JSON.stringify(NOTHING), null);
});

// Returns the failure, if there was one.
export async function refreshDocuments() {
  const number = ++requestsMade;
  try {
    const text = await (await request("documents")).text();
    if (number > newestAnswered) {
      newestAnswered = number;
      take(text, null);
    }
    return null;
  } catch (error) {
    if (!(error instanceof Interruption)) take(JSON.stringify(listing), error.message);
    return error;
  }
}

// For each of these sources that is still there, a mark that changes when its file does.
export async function editionsOf(sources) {
  return (await post("documents/editions", { filter: { source: sources } })).json();
}

function take(text, failure) {
  if (text === lastText && failure === listingFailure) return;
  listing = JSON.parse(text);
  lastText = text;
  listingFailure = failure;
  listingVersion += 1;
  bySource = new Map(listing.documents.map((each) => [each.source, each]));
  announce("documents");
}
