// Commenting on lines. A comment is sent without leaving the page, so that typed marks stay.

import { NoticeSlot } from "./dom.js";
import { showLocalTimes } from "./site.js";

const commentForm = () => document.getElementById("comment-form");
/** @type {HTMLElement | null} The line on which the pointer went down, or that was clicked last. */
let anchor = null;

/** @param {HTMLElement[]} rows The chosen lines, of one file and in order. */
function choose(rows) {
  const form = commentForm();
  for (const row of document.querySelectorAll(".listing .chosen")) row.classList.remove("chosen");
  for (const row of rows) row.classList.add("chosen");
  if (rows.length > 0) form.elements.file.value = rows[0].closest(".listing").dataset.path;
  form.elements.line.value = rows[0]?.dataset.line ?? "";
  form.elements.last_line.value = rows.length > 1 ? rows.at(-1).dataset.line : "";
  document.getElementById("leave-line").hidden = rows.length === 0;
  (rows.at(-1) ?? document.getElementById("comments")).append(form);
  if (rows.length > 0) form.elements.text.focus();
}

/** @param {Event} event */
function rowOf({ target }) {
  return target.closest(".comment, form, .advice") ? null : target.closest(".listing li");
}

/** @param {SubmitEvent} event */
async function send(event) {
  const form = event.target;
  if (!form.closest("#listing")) return;
  event.preventDefault();
  if (form.dataset.question && !confirm(form.dataset.question)) return;
  const notice = new NoticeSlot(document.getElementById("comment-notice"), "notice bad");
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const reply = await fetch(form.getAttribute("action"), { method: "POST", body }).catch(() => null);
  if (!reply) return notice.show("comment", "The judge did not answer. Your comment is still here; send it again.");
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const fresh = page.getElementById("listing");
  if (!fresh) return notice.show("comment", page.querySelector("[role=alert]")?.textContent ?? "The comment was not saved.");
  if (form !== commentForm() || event.submitter?.name) fresh.querySelector("textarea").value = commentForm().elements.text.value;
  showLocalTimes(fresh);
  document.getElementById("listing").replaceWith(fresh);
  document.querySelector("#rubric [data-most]")?.focus({ preventScroll: true });
}

export function watchComments() {
  document.addEventListener("submit", send);
  document.addEventListener("mousedown", (event) => {
    if (!event.shiftKey || !anchor?.isConnected) anchor = rowOf(event);
  });
  document.addEventListener("mouseup", (event) => {
    const row = rowOf(event);
    if (event.button !== 0 || !row || row.parentElement !== anchor?.parentElement) return;
    // Someone who selects words within one line wants to copy them.
    if (row === anchor && !getSelection().isCollapsed) return;
    const [first, last] = [anchor, row].map((it) => Number(it.dataset.line)).sort((a, b) => a - b);
    choose([...row.parentElement.children].slice(first - 1, last));
  });
  document.addEventListener("click", ({ target }) => {
    if (target.id === "leave-line") choose([]);
  });
  document.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
    if (!target.closest("#comment-form")) return;
    if (key === "Escape") choose([]);
    if (key === "Enter" && (ctrlKey || metaKey)) commentForm().requestSubmit();
  });
}
