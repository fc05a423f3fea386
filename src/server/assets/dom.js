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

/** A place for one message at a time. Each has a topic, so that only its own cause takes it away. */
export class NoticeSlot {
  #slot;
  #topic = "";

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
    if (topic === this.#topic && this.#slot.querySelector("span")?.textContent === text) return;
    this.#topic = topic;
    this.#slot.replaceChildren(element("div", { className: this.className }, element("span", {}, text), ...actions));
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
