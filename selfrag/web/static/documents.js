// What the index holds: the list, a document's name, and the way to its original.

import { button, byId, counted, element } from "./dom.js";
import { hasToken, request } from "./server.js";

const PAGE = 100;
const isUrl = (source) => /^https?:\/\//i.test(source);
const partsOf = (source) => source.split(/[\\/]/);
const folderOf = (path) => path.replace(/[\\/]?[^\\/]*$/, "");

let listing = { documents: [], unread: [], starters: [], originals: false };
let bySource = new Map();
let shared = null; // how many leading folders all files have in common

export async function loadDocuments() {
  listing = await (await request("documents")).json();
  bySource = new Map(listing.documents.map((each) => [each.source, each]));
  const paths = [...bySource.keys()].filter((each) => each && !isUrl(each)).map(partsOf);
  shared = paths.reduce((most, path) => {
    const differs = path.findIndex((part, at) => part !== paths[0][at]);
    return Math.min(most, differs < 0 ? path.length - 1 : differs);
  }, Infinity);
  return listing;
}

export const isListed = ({ source }) => bySource.has(source);

export function nameOf(source) {
  if (!source || isUrl(source)) return source || "unnamed source";
  return partsOf(source).slice(shared === null || shared === Infinity ? -3 : Math.max(Math.min(shared, partsOf(source).length) - 1, 0)).join("/");
}

export function linkTo({ source, page }, label) {
  const outward = { target: "_blank", rel: "noopener noreferrer" };
  if (isUrl(source)) return element("a", { href: source, ...outward }, label);
  const known = listing.originals && bySource.get(source);
  if (!known?.has_file) return label;
  const [path, place] = [`documents/${known.id}/file`, page && /\.pdf$/i.test(source) ? `#page=${page}` : ""];
  const link = element("a", { href: path + place, ...outward }, label);
  // A link cannot carry the token. The server gives only a PDF, plain text or bytes, and the copy keeps that type.
  link.addEventListener("click", async (event) => {
    if (!hasToken()) return;
    event.preventDefault();
    try {
      const file = await (await request(path)).blob();
      const way = file.type === "application/octet-stream" ? { download: partsOf(source).at(-1) } : outward;
      element("a", { href: URL.createObjectURL(file) + place, ...way }).click();
    } catch (error) {
      link.after(element("span", { class: "warning", role: "alert" }, ` ${error.message}`));
    }
  });
  return link;
}

export function showDocuments(limitTo, most = PAGE) {
  const wanted = byId("find").value.toLowerCase();
  const matches = (each) => `${each.title ?? ""} ${nameOf(each.source)}`.toLowerCase().includes(wanted);
  const [found, unread] = [listing.documents.filter(matches), listing.unread.filter(matches)];
  const only = (path) => path && button("Ask only this", () => limitTo(path), { "aria-label": `Ask only ${nameOf(path)}` });
  const folders = Map.groupBy(found.slice(0, most), (each) => folderOf(each.source ?? ""));
  // A folder that holds only folders can be chosen too.
  const shown = new Set(folders.keys());
  const above = (folder) => {
    const parent = folderOf(folder);
    if (isUrl(folder) || !parent || partsOf(parent).length <= shared || shown.has(parent)) return [];
    shown.add(parent);
    return [...above(parent), parent];
  };
  const heading = (folder) => element("h3", {}, `${nameOf(folder)} `, only(folder));
  const line = (each) => {
    const about = [partsOf(each.source ?? "").at(-1), each.date, each.read_at && `read ${new Date(each.read_at).toLocaleString()}`];
    const note = element("span", { class: "note" }, ` ${about.filter(Boolean).join(" · ")} `);
    return element("li", {}, linkTo(each, each.title || nameOf(each.source)), note, only(each.source));
  };
  const fault = (each) => element("li", {}, `${nameOf(each.source)}: ${each.reason}`);
  const rest = Math.max(found.length, unread.length) - most;
  const parts = [
    unread.length > 0 && element("h3", { class: "warning" }, `Not read in full: ${counted(unread.length, "file")}`),
    element("ul", {}, ...unread.slice(0, most).map(fault)),
    ...[...folders].flatMap(([folder, held]) => [...[...above(folder), folder].map(heading), element("ul", {}, ...held.map(line))]),
    !found.length && element("p", { class: "note" }, "No document matches."),
    rest > 0 && button(`Show more (${rest.toLocaleString("en")} left)`, () => showDocuments(limitTo, most + PAGE)),
  ];
  byId("listing").replaceChildren(...parts.filter(Boolean));
}
