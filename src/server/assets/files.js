// The tabs, with an editor for each file.

import { button, element } from "./dom.js";
import { Editor } from "./editor.min.js";
import { say } from "./words.js";

/** @typedef {{field: string, name: string, text: string, is_fixed: boolean}} CodeFile */
/** @typedef {{name: string, cited_as: string, text: string, lines: number[], must_not_compile: boolean}} PublicFile */
/** @typedef {{file: string, line: number, column: number, severity: string, message: string}} Place */
/** @typedef {{file: CodeFile | PublicFile, tab: HTMLElement, pane: HTMLElement, editor: Editor}} Sheet */

const MODULE_FIELD = "module:";
/** The server has the last word. This catches a mistake before it can stop the draft from being saved. */
const MODULE_PATH = /^(?!(.*\/)?__)([\p{L}\p{N}_-]+\/)*[\p{L}\p{N}_-]+\.(?!toml$)[a-z0-9]+$/u;
const MAX_MODULE_PATH_BYTES = 200;

const PHRASES = {
  Find: say("js-find"),
  Replace: say("js-replace"),
  next: say("js-find-next"),
  previous: say("js-find-previous"),
  all: say("js-find-all"),
  "match case": say("js-match-case"),
  regexp: say("js-regexp"),
  "by word": say("js-whole-words"),
  replace: say("js-replace"),
  "replace all": say("js-replace-all"),
  close: say("js-close"),
  "Go to line": say("js-go-to-line"),
  go: say("js-go"),
};

/**
 * @param {Element} parent
 * @param {string} name
 * @param {object} settings
 * @returns {Editor}
 */
function openEditor(parent, name, settings) {
  const attributes = { "aria-label": `${say("js-source")} ${name}`, ...(settings.onChange ? { "aria-describedby": "keys" } : {}) };
  return new Editor(parent, { attributes, nonce: document.body.dataset.nonce, phrases: PHRASES, ...settings });
}

/**
 * @param {CodeFile[]} files
 * @returns {[string, string][]} The fields of a form that carries them.
 */
export function fieldsOf(files) {
  return [["files", "all"], ...files.map((file) => [file.field, file.text])];
}

/**
 * @param {CodeFile[]} some
 * @param {CodeFile[]} others
 * @returns {boolean}
 */
export function areSame(some, others) {
  return some.length === others.length && some.every((file) => others.some((it) => it.field === file.field && it.text === file.text));
}

export class Files {
  /** @type {Sheet[]} */
  #own = [];
  /** @type {Sheet[]} */
  #tests = [];
  /** @type {Sheet | undefined} */
  #shown;
  #isSetting = false;
  #tabs = document.getElementById("tabs");
  #panes = document.getElementById("editors");

  /** @param {{onEdit: () => void, onRun: () => void}} listener */
  constructor(listener) {
    this.listener = listener;
    this.#panes.replaceChildren();
  }

  /** @returns {CodeFile[]} The student's files, with the main one first. */
  get all() {
    return this.#own.map(({ file, editor }) => ({ ...file, text: editor.text }));
  }

  /** @returns {CodeFile | PublicFile} */
  get current() {
    return this.#shown.file;
  }

  /**
   * @param {CodeFile | PublicFile} file
   * @param {string} [note] Why it is read-only, if it is.
   * @returns {Sheet}
   */
  #open(file, note) {
    const pane = element("div", { hidden: true }, ...(note ? [element("small", { className: "file-note" }, note)] : []));
    this.#panes.append(pane);
    const onChange = note ? undefined : () => this.#isSetting || this.listener.onEdit();
    const editor = openEditor(pane, file.name, { text: file.text, lines: file.lines, onChange, onRun: this.listener.onRun });
    const sheet = { file, pane, editor, tab: button(file.name, () => this.#show(sheet)) };
    sheet.tab.classList.toggle("read-only", Boolean(note));
    return sheet;
  }

  /** @param {Sheet} sheet */
  #show(sheet) {
    this.#shown = sheet;
    for (const other of [...this.#own, ...this.#tests]) {
      other.pane.hidden = other !== sheet;
      other.tab.ariaCurrent = String(other === sheet);
    }
  }

  /** @param {string} field */
  show(field) {
    this.#show(this.#own.find((sheet) => sheet.file.field === field));
  }

  #drawTabs() {
    const sheets = [...this.#own, ...this.#tests];
    this.#tabs.replaceChildren(...sheets.map((sheet) => sheet.tab));
    this.#show(sheets.includes(this.#shown) ? this.#shown : (this.#own.find((sheet) => !sheet.file.is_fixed) ?? sheets[0]));
  }

  /**
   * The listener does not hear of this.
   * @param {CodeFile[]} files
   * @param {boolean} isUndoable
   */
  set(files, isUndoable) {
    this.#isSetting = true;
    const earlier = this.#own;
    this.#own = files.map((file) => {
      const known = earlier.find((sheet) => sheet.file.field === file.field);
      known?.editor.replace(file.text, isUndoable);
      return known ?? this.#open(file, file.is_fixed ? say("js-fixed-file") : undefined);
    });
    for (const { pane, editor } of earlier.filter((sheet) => !this.#own.includes(sheet))) {
      editor.view.destroy();
      pane.remove();
    }
    this.#isSetting = false;
    this.#drawTabs();
  }

  /** @param {PublicFile[]} tests */
  addTests(tests) {
    this.#tests = tests.map((file) => this.#open(file, file.must_not_compile ? say("js-must-not-compile") : say("js-public-test")));
    this.#drawTabs();
  }

  /**
   * @param {string} name As a tab would show it, or from the main file's folder.
   * @param {string} text
   * @returns {CodeFile | undefined} A module, if one may have that name.
   */
  module(name, text) {
    const folder = this.#own[0].file.name.replace(/[^/]*$/, "");
    const path = name.startsWith(folder) ? name.slice(folder.length) : name;
    const isValid = MODULE_PATH.test(path) && new Blob([path]).size <= MAX_MODULE_PATH_BYTES;
    return isValid ? { field: MODULE_FIELD + path, name: folder + path, text, is_fixed: false } : undefined;
  }

  /**
   * @param {Place} place
   * @returns {{sheet: Sheet, place: Place} | undefined} With the line counted as in that sheet.
   */
  #find(place) {
    const own = this.#own.find((sheet) => sheet.file.name === place.file);
    if (own) return { sheet: own, place };
    const test = this.#tests.find(({ file }) => file.cited_as === place.file && file.lines.includes(place.line));
    return test && { sheet: test, place: { ...place, line: test.file.lines.indexOf(place.line) + 1 } };
  }

  /** @param {Place[]} places */
  mark(places) {
    const found = places.map((place) => this.#find(place));
    for (const sheet of [...this.#own, ...this.#tests]) {
      const here = found.filter((it) => it?.sheet === sheet).map((it) => it.place);
      sheet.editor.mark(here);
      delete sheet.tab.dataset.severity;
      if (here.length > 0) sheet.tab.dataset.severity = here.some((it) => it.severity === "error") ? "error" : "warning";
    }
  }

  /** @param {Place} place */
  goTo(place) {
    const found = this.#find(place);
    if (!found) return;
    this.#show(found.sheet);
    found.sheet.editor.goTo(found.place);
  }
}
