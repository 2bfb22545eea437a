// Files to take away. The server writes them, so that no text in one can become a formula.

import { button, element, warnAfter } from "./dom.js";
import { post } from "./server.js";

const KEEP_MS = 60_000; // a browser needs a moment to start the download

// `sheet` returns the body for POST /sheet, at the time of the click.
export function downloadButton(label, fileName, sheet) {
  async function download(pressed) {
    try {
      const response = await post("sheet", sheet());
      saveAs(fileName, await response.blob());
      warnAfter(pressed, null);
    } catch (error) {
      warnAfter(pressed, error.message);
    }
  }
  return button(label, download, { class: "download" });
}

export function saveAs(fileName, content) {
  const address = URL.createObjectURL(content);
  element("a", { href: address, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(address), KEEP_MS);
}
