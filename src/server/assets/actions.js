// The buttons that send the code to be run, submitted or formatted.

import { element, recall, remember } from "./dom.js";
import { areSame, fieldsOf } from "./files.js";
import { poll } from "./requests.js";
import { citedPlaces, follow, output } from "./results.js";
import { randomId } from "./site.js";
import { refreshStanding } from "./standing.js";
import { say } from "./words.js";

/** @typedef {import("./files.js").CodeFile} CodeFile */

/** The same press this soon after its result is the rest of a double click. */
const DOUBLE_CLICK_MS = 1000;

/** @param {boolean} isFolded A folded result leaves its room to the editor. */
function foldResult(isFolded) {
  output.hidden = isFolded;
  document.getElementById("fold-result").textContent = isFolded ? say("js-show-result") : say("js-hide-result");
}

export class Actions {
  /** @type {import("./desk.js").Desk} */
  #desk;
  #form;
  /** @type {Map<string, {fields: string, once: string, isRunning: boolean, ended: number}>} The last press of each button. */
  #presses = new Map();
  /** Stops the request that draws in the result panel. */
  #drawing = new AbortController();
  /** @type {CodeFile[]} The code that the result panel is about. */
  #judged = [];

  /**
   * @param {import("./desk.js").Desk} desk
   * @param {HTMLFormElement} form
   * @param {number} user
   */
  constructor(desk, form, user) {
    this.#desk = desk;
    this.#form = form;
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#press(event.submitter);
    });
    document.getElementById("fold-result").onclick = () => foldResult(!output.hidden);
    foldResult(false);
    const { input } = form.elements;
    const inputKey = `input:${user}:${form.dataset.problem}`;
    input.value = recall(inputKey) ?? input.value;
    document.getElementById("own-input").open = input.value !== input.defaultValue;
    input.addEventListener("input", () => remember(inputKey, input.value));
    output.addEventListener("click", ({ target }) => {
      if (!target.matches(".rerun")) return;
      input.value = target.dataset.input;
      remember(inputKey, input.value);
      document.getElementById("own-input").open = true;
      form.querySelector("[value=input]").click();
    });
  }

  /** Says so if the result is for other code than the editor holds. */
  compare() {
    const isStale = output.querySelector(".result:not([data-pending]) .verdict") !== null && !areSame(this.#judged, this.#desk.files.all);
    output.classList.toggle("stale", isStale);
    document.getElementById("other-code").textContent = isStale ? say("js-other-code") : "";
  }

  /** Marks the places that the result cites, except in files that have changed since. */
  mark() {
    const { files } = this.#desk;
    const changed = files.all.filter((file) => !this.#judged.some((it) => it.field === file.field && it.text === file.text));
    files.mark(citedPlaces().filter((place) => !changed.some((file) => file.name === place.file)));
    this.compare();
  }

  /**
   * Shows the result of a submission from before this page was opened.
   * @param {number} id
   * @param {CodeFile[]} judged Its code.
   */
  async resume(id, judged) {
    const { notice, session } = this.#desk;
    const { signal } = this.#drawing;
    await follow(`/submissions/${id}`, notice, signal).catch((failure) => notice.showFailure("action", failure));
    if (signal.aborted) return;
    this.#judged = judged;
    this.#cite(`/submissions/${id}`);
    this.mark();
    refreshStanding(session.path);
  }

  /** @param {string} path */
  #cite(path) {
    const id = path.match(/^\/submissions\/(\d+)$/)?.[1];
    if (id) output.querySelector(".headline")?.append(" ", element("a", { href: path, className: "receipt" }, `${say("js-submission")} #${id}`));
  }

  /** @param {HTMLButtonElement} pressed */
  async #press(pressed) {
    const { files, draft, notice, session } = this.#desk;
    const action = pressed.value;
    const sent = files.all;
    const input = action === "input" ? [["input", this.#form.elements.input.value]] : [];
    const fields = [["action", action], ...fieldsOf(sent), ...input];
    const last = this.#presses.get(action);
    const isRepeat = last?.fields === JSON.stringify(fields);
    if (isRepeat && last.isRunning) return;
    // The server answers a repeated `once` with its first reply. So a double click acts once, and so
    // does a second try after a reply was lost.
    const once = isRepeat && performance.now() < last.ended + DOUBLE_CLICK_MS ? last.once : randomId();
    const press = { fields: JSON.stringify(fields), once, isRunning: true, ended: Infinity };
    this.#presses.set(action, press);
    pressed.ariaBusy = "true";
    notice.clear();
    draft.save();
    const signal = action === "format" ? undefined : this.#clearResult();
    let path;
    try {
      ({ path } = await session.post("", [["once", once], ...fields]));
      if (action === "submit") refreshStanding(session.path);
      await (signal ? this.#showResult(path, sent, signal) : this.#showFormatted(path, sent));
      press.ended = performance.now();
    } catch (failure) {
      if (signal && !signal.aborted) output.replaceChildren();
      if (failure.kind === "no-answer" && action === "submit" && !path) notice.show("action", say("js-submit-unanswered"));
      else notice.showFailure("action", failure);
    }
    press.isRunning = false;
    if (this.#presses.get(action) === press) pressed.ariaBusy = null;
    if (action === "submit") await refreshStanding(session.path);
    // The page now says by itself why work is refused, and in the reader's own time.
    if (pressed.disabled && !path) notice.clear("action");
  }

  /** @returns {AbortSignal} It tells when a later request has taken the panel. */
  #clearResult() {
    this.#drawing.abort();
    this.#drawing = new AbortController();
    const sending = element("h2", { className: "headline" }, say("js-sending"));
    output.replaceChildren(element("section", { className: "card result" }, sending, element("progress", { ariaLabel: say("js-sending") })));
    foldResult(false);
    output.scrollIntoView({ block: "nearest" });
    this.#desk.files.mark([]);
    this.compare();
    return this.#drawing.signal;
  }

  /**
   * @param {string} path
   * @param {CodeFile[]} sent
   * @param {AbortSignal} signal
   */
  async #showResult(path, sent, signal) {
    await follow(path, this.#desk.notice, signal);
    if (signal.aborted) return;
    this.#judged = sent;
    this.mark();
    const headline = output.querySelector(".headline");
    document.getElementById("announcement").textContent = headline.innerText;
    this.#cite(path);
    headline.scrollIntoView({ block: "nearest" });
    output.parentElement.scrollTop = 0;
  }

  /**
   * @param {string} path
   * @param {CodeFile[]} sent
   */
  async #showFormatted(path, sent) {
    const { files, notice, replace } = this.#desk;
    let outcome;
    const isDone = (text) => {
      outcome = JSON.parse(text);
      return outcome.is_done;
    };
    await poll(path, isDone, notice);
    const textIn = (list, { field }) => list.find((it) => it.field === field)?.text;
    // What was typed in the meantime must not be overwritten.
    const isUntouched = (file) => file.text === textIn(sent, file);
    const { all } = files;
    replace(all.map((file) => (isUntouched(file) ? { ...file, text: textIn(outcome.files, file) ?? file.text } : file)));
    const complaint = outcome.complaint ?? (all.every(isUntouched) ? null : say("js-format-outdated"));
    if (complaint) notice.show("action", complaint);
  }
}
