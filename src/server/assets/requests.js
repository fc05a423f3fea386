// Talks to the server, and tells apart the ways in which that fails.

import { say } from "./words.js";

const PATIENCE_MS = 60_000;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;
/** Browsers finish a request after its page has closed only if it is smaller than 64 KiB. */
const MAX_KEEPALIVE_BYTES = 30_000;

export class Failure extends Error {
  /**
   * @param {"no-answer" | "busy" | "logged-out" | "refused"} kind The first two may pass by themselves.
   * @param {string} message
   * @param {number} [status]
   */
  constructor(kind, message, status) {
    super(message);
    this.kind = kind;
    this.status = status;
  }

  /** @returns {boolean} */
  get mayPass() {
    return this.kind === "no-answer" || this.kind === "busy";
  }
}

/**
 * @param {string} address
 * @param {RequestInit} [options]
 * @returns {Promise<{path: string, text: string}>} The reply, and where it came from after redirects.
 * @throws {Failure}
 */
export async function ask(address, options = {}) {
  const noAnswer = new Failure("no-answer", say("js-no-answer"));
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(address, { ...options, signal, headers: { accept: "application/json" } }).catch(() => null);
  const text = await response?.text().catch(() => undefined);
  if (text === undefined) throw noAnswer;
  const { status } = response;
  const path = new URL(response.url).pathname;
  if (status === 401 || path === "/login") throw new Failure("logged-out", say("js-logged-out"));
  if (response.ok) return { path, text };
  // Any other kind of error page is a proxy's.
  if (!response.headers.get("content-type")?.startsWith("application/json")) {
    throw status === 413 ? new Failure("refused", say("js-too-large")) : noAnswer;
  }
  const { error } = JSON.parse(text);
  const message = /^\S+\.\S/.test(error) ? error : error[0].toUpperCase() + error.slice(1);
  throw new Failure(status >= 500 || status === 429 ? "busy" : "refused", message, status);
}

/**
 * @param {string} address
 * @returns {Promise<any>}
 */
export async function askJson(address) {
  return JSON.parse((await ask(address)).text);
}

/**
 * Asks for `address` until `isLast` says so. A lost connection or a restart is waited out.
 * @param {string} address
 * @param {(text: string) => boolean} isLast
 * @param {import("./dom.js").NoticeSlot} notice
 * @param {AbortSignal} [signal] Ends the asking.
 * @throws {Failure}
 */
export async function poll(address, isLast, notice, signal) {
  for (let pause = FIRST_PAUSE_MS; !signal?.aborted; pause = Math.min(pause * 1.15, LONGEST_PAUSE_MS)) {
    try {
      const { text } = await ask(address);
      notice.clear("waiting");
      if (signal?.aborted || isLast(text)) return;
    } catch (failure) {
      if (signal?.aborted) return;
      if (!failure.mayPass) throw failure;
      notice.show("waiting", say("js-waiting"));
    }
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

/** One user's dealings with one problem. */
export class Session {
  /**
   * @param {HTMLFormElement} form
   * @param {number} user
   */
  constructor(form, user) {
    this.path = form.getAttribute("action");
    this.problem = form.dataset.problem;
    this.csrf = form.elements.csrf.value;
    this.user = user;
  }

  /**
   * Fetches the current draft. The reply also renews the forms' token, which a new login changes.
   * @returns {Promise<{id: number | null, files: import("./files.js").CodeFile[] | null}>}
   */
  async currentDraft() {
    const reply = await askJson(`${this.path}/draft`);
    if (reply.user !== this.user) throw new Failure("refused", say("js-other-user"), 403);
    this.csrf = reply.csrf;
    for (const field of document.querySelectorAll("input[name=csrf]")) field.value = reply.csrf;
    return reply;
  }

  /**
   * @param {string} rest What follows the problem's address.
   * @param {[string, string | File][]} fields
   * @returns {Promise<{path: string, text: string}>}
   */
  async post(rest, fields) {
    const send = () => {
      const hasFile = fields.some(([, value]) => value instanceof File);
      const body = hasFile ? new FormData() : new URLSearchParams();
      for (const field of [["csrf", this.csrf], ...fields]) body.append(...field);
      const keepalive = document.hidden && !hasFile && String(body).length < MAX_KEEPALIVE_BYTES;
      return ask(this.path + rest, { method: "POST", body, keepalive });
    };
    const { csrf } = this;
    try {
      return await send();
    } catch (failure) {
      if (failure.status !== 403) throw failure;
      await this.currentDraft();
      if (this.csrf === csrf) throw failure;
      return send();
    }
  }
}
