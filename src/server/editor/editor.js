// The part of CodeMirror that the problem page uses. `npm ci && npm run build` bundles it into ../assets.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { rust } from "@codemirror/lang-rust";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

/** @typedef {{line: number, column: number, message: string}} Complaint Lines and columns count from 1. */

/**
 * @typedef {object} Settings
 * @property {string} text
 * @property {string} nonce Lets CodeMirror's styles past the content security policy.
 * @property {(text: string) => void} [onChange] Without it, the text is read-only.
 * @property {() => void} [onRun]
 */

export class Editor {
  /**
   * @param {Element} parent
   * @param {Settings} settings
   */
  constructor(parent, { text, nonce, onChange, onRun }) {
    const editing = [
      history(),
      indentOnInput(),
      closeBrackets(),
      highlightActiveLine(),
      keymap.of([
        { key: "Mod-Enter", run: () => (onRun?.(), true) },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        ...searchKeymap,
        indentWithTab,
      ]),
      EditorView.updateListener.of((update) => update.docChanged && onChange?.(this.text)),
    ];
    const extensions = [
      EditorView.cspNonce.of(nonce),
      EditorView.contentAttributes.of({ "aria-label": "Source code" }),
      lineNumbers(),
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

  /** @param {string} text */
  set text(text) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
  }

  /**
   * @param {Complaint} complaint
   * @returns {{from: number, to: number}} The word that it points at, or else the rest of its line.
   */
  #range({ line, column }) {
    const { state } = this.view;
    const row = state.doc.line(Math.min(Math.max(line, 1), state.doc.lines));
    const from = Math.min(row.from + Math.max(column - 1, 0), row.to);
    return { from, to: Math.max(from, state.wordAt(from)?.to ?? row.to) };
  }

  /** @param {Complaint[]} complaints */
  mark(complaints) {
    const marks = complaints.map((it) => ({ ...this.#range(it), severity: "error", message: it.message }));
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }

  /** @param {Complaint} complaint */
  goTo(complaint) {
    this.view.dispatch({ selection: { anchor: this.#range(complaint).from }, scrollIntoView: true });
    this.view.focus();
  }
}
