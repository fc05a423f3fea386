// Lets the panes of the problem page be resized, by pointer or by the arrow keys.

import { recall, remember } from "./dom.js";

const STEP = 4;
const [LEAST, MOST] = [15, 80];

/**
 * @param {string} id The separator's. The size is a percentage, in the CSS variable of this name.
 * @param {(event: PointerEvent) => number} sizeAt
 * @param {Record<string, number>} keys The direction of each arrow key.
 */
function watch(id, sizeAt, keys) {
  const separator = document.getElementById(id);
  const resize = (wanted) => {
    const size = Math.round(Math.min(MOST, Math.max(LEAST, wanted)));
    separator.ariaValueNow = size;
    document.querySelector("main").style.setProperty(`--${id}`, `${size}%`);
    remember(id, size);
  };
  const stored = recall(id);
  if (stored) resize(Number(stored));
  separator.hidden = false;
  separator.onpointerdown = (event) => {
    event.preventDefault();
    separator.setPointerCapture(event.pointerId);
  };
  separator.onpointermove = (event) => separator.hasPointerCapture(event.pointerId) && resize(sizeAt(event));
  separator.onkeydown = ({ key }) => {
    if (keys[key]) resize(Number(separator.ariaValueNow) + keys[key] * STEP);
  };
}

export function watchPanes() {
  const box = (selector) => document.querySelector(selector).getBoundingClientRect();
  watch("statement-width", ({ clientX }) => (100 * (clientX - box(".statement").left)) / box("#standing").width, { ArrowLeft: -1, ArrowRight: 1 });
  watch("result-height", ({ clientY }) => (100 * (box(".outcome").bottom - clientY)) / box(".desk").height, { ArrowUp: 1, ArrowDown: -1 });
}
