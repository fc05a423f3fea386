// The editor, its draft, and the result panel. The pages work without this, as plain forms.

import { Editor } from "./editor.min.js";

/** @typedef {{line: number, column: number, message: string}} Complaint */

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;

const output = document.getElementById("output");
const nonce = document.body.dataset.nonce;
/** @type {Editor | undefined} */
let editor;
/** Counts requests, so that only the newest one draws. */
let newest = 0;

/**
 * @param {HTMLElement} button
 * @returns {Complaint}
 */
function complaintOf(button) {
  return { line: Number(button.dataset.line), column: Number(button.dataset.column), message: button.title };
}

function markComplaints() {
  editor?.mark([...output.querySelectorAll("[data-line]")].map(complaintOf));
}

/** @param {string} text */
function announce(text) {
  const announcement = document.getElementById("announcement");
  if (announcement) announcement.textContent = text;
}

/** @param {string} text */
function complain(text) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", textContent: text });
  output.replaceChildren(notice);
  announce(text);
}

/**
 * @param {Response} response
 * @returns {Promise<string>}
 */
async function refusalIn(response) {
  const { error } = await response.json().catch(() => ({ error: `the server answered ${response.status}` }));
  return error[0].toUpperCase() + error.slice(1);
}

/**
 * Shows the panel at `path` until its job is done. A server that restarts is waited for.
 * @param {string} path
 * @param {number} request
 * @returns {Promise<boolean>} Whether it got to the end.
 */
async function follow(path, request) {
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.15, LONGEST_PAUSE_MS)) {
    const response = await fetch(`${path}?panel`, { headers: { accept: "application/json" } }).catch(() => null);
    const html = response?.ok ? await response.text().catch(() => null) : null;
    if (request !== newest) return false;
    if (response && response.status < 500 && (response.redirected || !response.ok)) {
      complain(response.redirected ? "You are logged out; log in to see the result." : await refusalIn(response));
      return false;
    }
    if (html) output.innerHTML = html;
    if (html && !output.querySelector("[data-pending]")) return true;
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

/** @param {SubmitEvent} event */
async function handIn(event) {
  event.preventDefault();
  const [form, button] = [event.target, event.submitter];
  // A double click must not submit twice.
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  const request = ++newest;
  const body = new URLSearchParams(new FormData(form, button));
  body.set("source", editor.text);
  editor.mark([]);
  const asking = { method: "POST", body, headers: { accept: "application/json" } };
  const response = await fetch(form.getAttribute("action"), asking).catch(() => null);
  form.ariaBusy = "false";
  if (!response) return complain("The server did not answer. Look under Submissions before you try again.");
  if (!response.ok) return complain(await refusalIn(response));
  if (await follow(new URL(response.url).pathname, request)) {
    markComplaints();
    announce(output.querySelector(".headline").innerText);
    output.querySelector(".headline").scrollIntoView({ block: "nearest" });
  }
}

/**
 * Storage may be full or switched off, and the editor must work all the same.
 * @param {(storage: Storage) => string | null | void} action
 * @returns {string | null}
 */
function withStorage(action) {
  try {
    return action(localStorage) ?? null;
  } catch {
    return null;
  }
}

/** @param {HTMLFormElement} form */
function openEditor(form) {
  const { source } = form.elements;
  const key = form.dataset.draft;
  editor = new Editor(source.parentElement, {
    text: withStorage((storage) => storage.getItem(key)) ?? form.dataset.starter,
    nonce,
    onChange: (text) => withStorage((storage) => storage.setItem(key, text)),
    onRun: () => form.querySelector("[value=examples]").click(),
  });
  // As an edit, so that Undo brings the draft back.
  if ("reopened" in form.dataset) {
    editor.text = source.defaultValue;
    history.replaceState(null, "", location.pathname);
  }
  source.hidden = true;
  form.addEventListener("submit", handIn);
  const startOver = document.getElementById("start-over");
  startOver.hidden = false;
  startOver.addEventListener("click", () => {
    if (confirm("Replace your draft with the starter code?")) editor.text = form.dataset.starter;
  });
}

const [form, listing] = [document.getElementById("solution"), document.getElementById("source")];
if (form) openEditor(form);
if (listing) {
  editor = new Editor(listing.parentElement, { text: listing.textContent, nonce });
  listing.hidden = true;
  markComplaints();
}
output.addEventListener("click", ({ target }) => target.dataset.line && editor?.goTo(complaintOf(target)));
if (output.querySelector("[data-pending]")) {
  follow(location.pathname, newest).then((isDone) => isDone && location.reload());
}
