// The way to the file behind a document.

import { IN_A_NEW_TAB, element, warnAfter } from "../dom.js";
import { saveAs } from "../downloads.js";
import { hasToken, request } from "../server.js";
import { documentAt, listing } from "./library.js";
import { fileNameOf, isUrl } from "./names.js";

const RIGHT_BUTTON = 2;

// Null if the original is not served.
export function linkToOriginal({ source, page }, ...label) {
  if (isUrl(source)) return element("a", { href: source, class: "target", ...IN_A_NEW_TAB }, ...label);
  const listed = documentAt(source);
  if (!listing.originals || !listed?.has_file) return null;

  const path = `documents/${listed.id}/file`;
  const fragment = page && /\.pdf$/i.test(source) ? `#page=${page}` : "";
  const link = element("a", { href: path + fragment, class: "target", ...IN_A_NEW_TAB }, ...label);

  // A link cannot carry the token, so the file is fetched, and its copy is opened.
  async function openWithToken(event) {
    if (!hasToken() || event.button === RIGHT_BUTTON) return;
    event.preventDefault();
    try {
      openCopy(await (await request(path)).blob(), fileNameOf(source), fragment);
      warnAfter(link, null);
    } catch (error) {
      warnAfter(link, error.message);
    }
  }
  link.addEventListener("click", openWithToken);
  link.addEventListener("auxclick", openWithToken);
  return link;
}

// The server gives only a PDF, plain text or bytes, and the copy keeps that type, so no script in it can run.
function openCopy(content, fileName, fragment) {
  if (content.type === "application/octet-stream") saveAs(fileName, content);
  else element("a", { href: URL.createObjectURL(content) + fragment, ...IN_A_NEW_TAB }).click();
}
