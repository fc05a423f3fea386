// The part of CodeMirror that the problem page uses. `npm ci && npm run build` bundles it into ../assets.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { rust } from "@codemirror/lang-rust";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, Transaction } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

/**
 * @typedef {object} Complaint Lines and columns count from 1. Column 0 stands for the whole line.
 * @property {number} line
 * @property {number} column
 * @property {"error" | "warning"} severity
 * @property {string} message
 */

/**
 * @typedef {object} Settings
 * @property {string} text
 * @property {Record<string, string>} attributes They name and describe the editor to a screen reader.
 * @property {string} nonce Lets CodeMirror's styles past the content security policy.
 * @property {Record<string, string>} phrases CodeMirror's own words, in the page's language.
 * @property {number[]} [lines] The number to show beside each line.
 * @property {() => void} [onChange] Without it, the text is read-only.
 * @property {() => void} [onRun]
 */

export class Editor {
  /**
   * @param {Element} parent
   * @param {Settings} settings
   */
  constructor(parent, { text, attributes, nonce, phrases, lines, onChange, onRun }) {
    const editing = [
      history(),
      indentOnInput(),
      closeBrackets(),
      highlightActiveLine(),
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, indentWithTab]),
      EditorView.updateListener.of((update) => update.docChanged && onChange?.()),
    ];
    const extensions = [
      EditorView.cspNonce.of(nonce),
      EditorView.contentAttributes.of({ ...attributes, tabindex: "0" }),
      EditorState.phrases.of(phrases),
      keymap.of([{ key: "Mod-Enter", run: () => (onRun?.(), true) }, ...searchKeymap]),
      lineNumbers({ formatNumber: (line) => String(lines?.[line - 1] ?? line) }),
      lintGutter(),
      rust(),
      indentUnit.of("    "),
      bracketMatching(),
      syntaxHighlighting(classHighlighter),
      onChange ? editing : EditorState.readOnly.of(true),
    ];
    this.view = new EditorView({ parent, doc: text, extensions });
  }

  /** @returns {string} */
  get text() {
    return this.view.state.doc.toString();
  }

  /**
   * Changes only the part that differs, so that the cursor stays where it is.
   * @param {string} text
   * @param {boolean} isUndoable
   */
  replace(text, isUndoable) {
    const old = this.text;
    if (old === text) return;
    const shorter = Math.min(old.length, text.length);
    let from = 0;
    while (from < shorter && old[from] === text[from]) from++;
    let kept = 0;
    while (kept < shorter - from && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
    this.view.dispatch({
      changes: { from, to: old.length - kept, insert: text.slice(from, text.length - kept) },
      annotations: Transaction.addToHistory.of(isUndoable),
    });
  }

  /**
   * @param {Complaint} complaint
   * @returns {{from: number, to: number}} The word that it points at, or else the rest of its line.
   */
  #range({ line, column }) {
    const { state } = this.view;
    const row = state.doc.line(Math.min(Math.max(line, 1), state.doc.lines));
    if (column === 0) return { from: row.to - row.text.trimStart().length, to: row.to };
    // The compiler counts characters, and CodeMirror counts UTF-16 units.
    const from = row.from + [...row.text].slice(0, column - 1).join("").length;
    return { from, to: Math.max(from, state.wordAt(from)?.to ?? row.to) };
  }

  /** @param {Complaint[]} complaints */
  mark(complaints) {
    const marks = complaints.map((it) => ({ ...this.#range(it), severity: it.severity, message: it.message }));
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }

  /** @param {Complaint} complaint */
  goTo(complaint) {
    this.view.dispatch({ selection: { anchor: this.#range(complaint).from }, scrollIntoView: true });
    this.view.focus();
  }
}
