// Builds the small parts of a page that scripts add.

import { say } from "./words.js";

/**
 * @param {string} tag
 * @param {object} [properties]
 * @param {...(Node | string)} children A string stays text.
 * @returns {HTMLElement}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @param {string} label
 * @param {() => void} onclick
 * @returns {HTMLElement}
 */
export function button(label, onclick) {
  return element("button", { type: "button", onclick }, label);
}

/**
 * @param {string} title
 * @param {...Node} children
 * @returns {HTMLDialogElement}
 */
export function openDialog(title, ...children) {
  const heading = element("div", { className: "heading" }, element("h2", {}, title), button(say("js-close"), () => dialog.close()));
  const dialog = element("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, heading, ...children);
  document.querySelector("main").append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Keeps a small convenience in this browser. A browser may refuse, and then it is not kept.
 * @param {string} key
 * @param {string | number} value
 */
export function remember(key, value) {
  try {
    localStorage.setItem(`rjudge-ui:${key}`, value);
  } catch {
    // Nothing depends on it.
  }
}

/**
 * @param {string} key
 * @returns {string | null}
 */
export function recall(key) {
  try {
    return localStorage.getItem(`rjudge-ui:${key}`);
  } catch {
    return null;
  }
}

/**
 * @param {string} message
 * @returns {(Node | string)[]} What stood between backticks is code.
 */
function withCode(message) {
  const pieces = message.split("`");
  return pieces.length % 2 === 0 ? [message] : pieces.map((piece, position) => (position % 2 ? element("code", {}, piece) : piece));
}

/** A place for one message at a time. Each has a topic, so that only its own cause takes it away. */
export class NoticeSlot {
  #slot;
  #topic = "";
  #text = "";

  /**
   * @param {HTMLElement} slot
   * @param {string} className
   */
  constructor(slot, className) {
    this.#slot = slot;
    this.className = className;
  }

  /**
   * @param {string} topic
   * @param {string} text
   * @param {...Node} actions
   */
  show(topic, text, ...actions) {
    // Drawing it again would take the focus from its buttons, and a screen reader would repeat it.
    if (topic === this.#topic && this.#text === text) return;
    this.#topic = topic;
    this.#text = text;
    this.#slot.replaceChildren(element("div", { className: this.className }, element("span", {}, ...withCode(text)), ...actions));
    this.#slot.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} [topic] Without it, any message goes. */
  clear(topic = this.#topic) {
    if (topic !== this.#topic) return;
    this.#topic = "";
    this.#slot.replaceChildren();
  }

  /**
   * @param {string} topic
   * @param {import("./requests.js").Failure} failure
   */
  showFailure(topic, failure) {
    const href = `/login?next=${encodeURIComponent(location.pathname)}`;
    const actions = failure.kind === "logged-out" ? [element("a", { className: "button", href }, say("js-log-in"))] : [];
    this.show(topic, failure.message, ...actions);
  }
}
