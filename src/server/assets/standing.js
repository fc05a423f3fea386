// Keeps the bar above the workbench up to date.

import { ask } from "./requests.js";
import { showLocalTimes } from "./site.js";

const JUDGING_PAUSE_MS = 3000;
/** The staff may announce something, correct the problem or give more time at any moment. */
const PAUSE_MS = 10_000;
const LAST_MINUTES_MS = 5 * 60_000;

const bar = document.getElementById("standing");
let timer;
let newest = 0;
/** When the server drew the bar. Only time since then counts, so this computer's clock may be set wrongly. */
let drawn = Date.now() - performance.now() + (performance.getEntriesByType("navigation")[0]?.responseStart ?? 0);

/** @returns {number} The least time that is left on any clock, in milliseconds. */
function showClocks() {
  const times = [...bar.querySelectorAll("[data-left]")].map((clock) => {
    const left = Math.max(0, Number(clock.dataset.left) - (Date.now() - drawn));
    const seconds = Math.floor(left / 1000);
    const parts = [Math.floor(seconds / 60) % 60, seconds % 60].map((part) => String(part).padStart(2, "0"));
    clock.textContent = [Math.floor(seconds / 3600), ...parts].join(":");
    clock.classList.toggle("over", left < LAST_MINUTES_MS);
    return left;
  });
  return Math.min(...times);
}

/**
 * @param {string} path
 * @param {boolean} isWaiting
 */
function refreshLater(path, isWaiting) {
  const left = showClocks();
  timer = setTimeout(refreshStanding, isWaiting ? JUDGING_PAUSE_MS : Math.min(left + 500, PAUSE_MS), path);
}

/**
 * Replaces only the parts that have changed, so that focus and scrolling stay where they are.
 * @param {string} html
 */
function redraw(html) {
  const fresh = document.createElement("div");
  fresh.innerHTML = html;
  showLocalTimes(fresh);
  const parts = [...fresh.children];
  parts.forEach((part, position) => {
    const old = bar.children[position];
    if (!old) bar.append(part);
    else if (!old.isEqualNode(part)) old.replaceWith(part);
  });
  while (bar.children.length > parts.length) bar.lastElementChild.remove();
  const terms = bar.querySelector(".submit-terms");
  const beside = document.getElementById("submit-terms");
  if (beside.innerHTML !== terms.innerHTML) beside.innerHTML = terms.innerHTML;
  document.querySelector("[value=submit]").disabled = beside.querySelector("[data-refused]") !== null;
}

/**
 * Asks now, and then again for as long as the page is open.
 * @param {string} path The problem's address.
 */
export async function refreshStanding(path) {
  const request = ++newest;
  clearTimeout(timer);
  const reply = await ask(`${path}/standing?version=${bar.dataset.version}`).catch((failure) => failure);
  if (request !== newest) return;
  if (reply.text === undefined) {
    timer = setTimeout(refreshStanding, reply.mayPass ? JUDGING_PAUSE_MS : PAUSE_MS, path);
    return;
  }
  redraw(reply.text);
  drawn = Date.now();
  refreshLater(path, bar.querySelector("[data-pending]") !== null);
}

/** @param {string} path The problem's address. */
export function watchStanding(path) {
  setInterval(showClocks, 250);
  // A browser slows the timers of a hidden page.
  document.addEventListener("visibilitychange", () => document.hidden || refreshStanding(path));
  refreshLater(path, false);
}
