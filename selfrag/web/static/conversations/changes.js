// Whether the files behind an answer are still as they were.

import { nameOf } from "../documents/names.js";

export function sourcesOf({ citations, refusal }) {
  const quoted = [...citations, ...(refusal?.findings ?? [])];
  return [...new Set(quoted.map((each) => each.source).filter(Boolean))];
}

// In words; empty if nothing has changed. `editions` are today's, and the turn has those of its own day.
export function changesSince(turn, editions) {
  const changes = [];
  for (const source of sourcesOf(turn)) {
    const then = turn.editions?.[source];
    if (!Object.hasOwn(editions, source)) changes.push(`${nameOf(source)} is no longer among the documents.`);
    else if (then && then !== editions[source]) changes.push(`${nameOf(source)} has changed since this answer.`);
  }
  return changes.join(" ");
}
