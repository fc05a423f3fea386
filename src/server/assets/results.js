// The result panel: waiting for it, the places that it cites, and the compiler's explanations.

import { element, openDialog } from "./dom.js";
import { ask, poll } from "./requests.js";

/** @typedef {import("./files.js").Place} Place */

export const output = document.getElementById("output");

/**
 * @param {HTMLElement} cited
 * @returns {Place}
 */
function placeOf({ dataset, title }) {
  return { file: dataset.file, line: Number(dataset.line), column: Number(dataset.column), severity: dataset.severity, message: title };
}

/** @returns {Place[]} Each once, although several tests may fail at one place. */
export function citedPlaces() {
  const places = [...output.querySelectorAll(".place")].map(placeOf);
  return [...new Map(places.map((place) => [JSON.stringify(place), place])).values()];
}

/**
 * Shows the panel at `path` until its job is done.
 * @param {string} path
 * @param {import("./dom.js").NoticeSlot} notice
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function follow(path, notice, signal) {
  const draw = (html) => {
    output.innerHTML = html;
    return !output.querySelector("[data-pending]");
  };
  return poll(`${path}?panel`, draw, notice, signal);
}

/** @param {string} address */
async function explain(address) {
  const page = new DOMParser().parseFromString((await ask(address)).text, "text/html");
  if (document.querySelector("dialog[open]")) return;
  for (const example of page.querySelectorAll("pre")) example.tabIndex = 0;
  openDialog(page.querySelector("h1").textContent, element("div", { tabIndex: 0 }, page.getElementById("explanation")));
}

/**
 * @param {(place: Place) => void} goTo
 * @param {import("./dom.js").NoticeSlot} notice
 */
export function handleClicks(goTo, notice) {
  output.addEventListener("click", (event) => {
    const { target } = event;
    if (target.matches(".place")) goTo(placeOf(target));
    if (!target.matches(".error-code") || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    explain(target.href).catch((failure) => notice.showFailure("action", failure));
  });
}
