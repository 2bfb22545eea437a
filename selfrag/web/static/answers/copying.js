// A result as plain text, with its sources, for the clipboard.

import { placeOf } from "../documents/names.js";
import { button, element, warnAfter } from "../dom.js";

const CONFIRMATION_MS = 3000;

export function copyButton(result) {
  const label = result.citations.length ? "Copy with sources" : "Copy";
  return button(label, async (pressed) => {
    try {
      await copy(asText(result));
    } catch {
      warnAfter(pressed, "The browser did not allow it.");
      return;
    }
    pressed.textContent = "Copied";
    setTimeout(() => (pressed.textContent = label), CONFIRMATION_MS);
  });
}

function asText({ question, answer, missing, coverage, citations, refusal }) {
  const sources = citations.map((each) => `[${each.n}] ${placeOf(each)}: "${each.quote}"`);
  const findings = (refusal?.findings ?? []).map((each) => `${placeOf(each)}: "${each.quote}"`);
  const parts = [
    question,
    answer,
    missing && `Not answered: ${missing}`,
    coverage,
    sources.length > 0 && ["Sources", ...sources].join("\n"),
    ...findings,
  ];
  return parts.filter(Boolean).join("\n\n");
}

// navigator.clipboard is missing where the page comes over plain HTTP from another machine.
async function copy(text) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
    return;
  }
  const focused = document.activeElement;
  const box = document.body.appendChild(element("textarea", { class: "unseen", readonly: "" }, text));
  box.select();
  const wasCopied = document.execCommand("copy");
  box.remove();
  focused.focus();
  if (!wasCopied) throw new Error("not copied");
}
