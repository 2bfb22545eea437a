// Paths, and how they are shown: from the folder that all documents share, so /srv/handbook/a.md is handbook/a.md.

import { listing } from "./library.js";

const SEPARATOR = /[\\/]/;
const PARTS_OF_A_STRANGER = 2; // of a path that lies elsewhere, as an old answer's may

const sharedFolders = new WeakMap(); // by listing

export const isUrl = (source) => /^https?:\/\//i.test(source);
export const fileNameOf = (path) => path.split(SEPARATOR).at(-1);
export const folderOf = (path) => path.replace(/[\\/]?[^\\/]*$/, "");

// Whether `source` is that file, or is in that folder.
export function isWithin(source, path) {
  return source === path || Boolean(source?.startsWith(path) && SEPARATOR.test(source[path.length]));
}

export function nameOf(source) {
  if (!source) return "unnamed source";
  if (isUrl(source)) return source;
  const shared = sharedFolder();
  const parts = source.split(SEPARATOR);
  if (shared === "") return source;
  if (shared === null || !isWithin(source, shared)) return parts.slice(-PARTS_OF_A_STRANGER).join("/");
  return parts.slice(shared.split(SEPARATOR).length - 1).join("/");
}

export function placeOf({ source, section, page }) {
  return [nameOf(source), section, page && `page ${page}`].filter(Boolean).join(", ");
}

// The deepest folder that holds every listed file: "" if none does, and null if there are no files.
export function sharedFolder() {
  if (!sharedFolders.has(listing)) {
    const paths = listing.documents.map((each) => each.source).filter((source) => source && !isUrl(source));
    let shared = paths.length ? folderOf(paths[0]) : null;
    for (const path of paths) {
      while (shared && !isWithin(path, shared)) shared = folderOf(shared);
    }
    sharedFolders.set(listing, shared);
  }
  return sharedFolders.get(listing);
}

// Whether a document's title or name has what was typed.
export function isFoundBy(typed, { title, source }) {
  return `${title ?? ""} ${nameOf(source)}`.toLowerCase().includes(typed.trim().toLowerCase());
}
