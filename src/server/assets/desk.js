// Puts the problem page together: the files, their draft, and the buttons.

import { Actions } from "./actions.js";
import { NoticeSlot, button } from "./dom.js";
import { Draft } from "./draft.js";
import { openFileMenu } from "./file-menu.js";
import { Files, areSame } from "./files.js";
import { Session, poll } from "./requests.js";
import { handleClicks } from "./results.js";
import { watchStanding } from "./standing.js";
import { showVersions } from "./versions.js";
import { say } from "./words.js";

/** @typedef {import("./files.js").CodeFile} CodeFile */

export class Desk {
  notice = new NoticeSlot(document.getElementById("notice"), "notice bad");
  question = new NoticeSlot(document.getElementById("question"), "notice");
  #form;
  #state;
  /** @type {Actions | undefined} */
  #actions;

  /** @param {HTMLFormElement} form */
  constructor(form) {
    this.#form = form;
    this.#state = JSON.parse(form.dataset.state);
    this.session = new Session(form, this.#state.user);
    this.draft = new Draft(this.session, this.#state.draft_id, {
      onUnsaved: () => this.#showSaving(say("js-saving")),
      onSaved: (isAside) => this.#onSaved(isAside),
      onFailure: (failure, isInBrowser) => this.#onSaveFailed(failure, isInBrowser),
      onNewer: (files) => {
        this.files.set(files, false);
        this.#actions?.compare();
        this.#showSaving(say("js-updated"));
      },
    });
  }

  /**
   * Puts other code in the editor. What was there stays as a version.
   * @param {CodeFile[]} files
   */
  replace = (files) => {
    this.notice.clear("action");
    if (areSame(files, this.files.all)) return;
    this.files.set(files, true);
    this.files.mark([]);
    this.#actions?.compare();
    this.draft.change(this.files.all, true);
    this.draft.save();
  };

  /**
   * @param {string} text
   * @param {boolean} [isBad]
   */
  #showSaving(text, isBad = false) {
    Object.assign(document.getElementById("saving"), { textContent: text, className: isBad ? "bad" : "" });
  }

  /** @param {boolean} isAside */
  #onSaved(isAside) {
    this.notice.clear("saving");
    this.#showSaving(isAside ? say("js-saved-aside") : say("js-saved"));
    if (!isAside) return this.question.clear("conflict");
    const settle = async (keepsOwn) => {
      const other = await this.draft.acknowledge().catch((failure) => this.notice.showFailure("action", failure));
      if (!other) return;
      if (!keepsOwn) this.files.set(other, true);
      this.#actions?.compare();
      this.draft.change(this.files.all, true);
      this.draft.save();
    };
    const choices = [button(say("js-use-other"), () => settle(false)), button(say("js-keep-this"), () => settle(true))];
    this.question.show("conflict", say("js-conflict"), ...choices);
  }

  /**
   * @param {import("./requests.js").Failure} failure
   * @param {boolean} isInBrowser
   */
  #onSaveFailed(failure, isInBrowser) {
    this.#showSaving(isInBrowser ? say("js-saved-in-browser") : say("js-not-saved"), true);
    if (!failure.mayPass) this.notice.showFailure("saving", failure);
  }

  async #showVersions() {
    this.question.clear("aside");
    await this.draft.save();
    await showVersions(this.session.path, this.replace).catch((failure) => this.notice.showFailure("action", failure));
  }

  /**
   * @param {CodeFile[]} reopened An earlier submission.
   * @param {boolean} hasUnsentWork
   */
  #offer(reopened, hasUnsentWork) {
    history.replaceState(null, "", location.pathname);
    if (!hasUnsentWork || areSame(reopened, this.files.all)) return this.replace(reopened);
    const accept = () => {
      this.question.clear();
      this.replace(reopened);
    };
    const choices = [button(say("js-open-submission"), accept), button(say("js-keep-draft"), () => this.question.clear())];
    this.question.show("reopened", say("js-reopen"), ...choices);
  }

  async open() {
    const form = this.#form;
    const state = this.#state;
    // Nothing may be typed or sent until it is known which draft is the newest.
    form.inert = true;
    const recovered = await this.draft.recover(state.starter);
    const typed = state.reopened ? [] : [...form.querySelectorAll("#editors textarea")].filter((it) => it.value !== it.defaultValue);
    this.files = new Files({
      onEdit: () => {
        this.draft.change(this.files.all, false);
        this.#actions?.compare();
      },
      onRun: () => form.querySelector("[value=examples]").click(),
    });
    this.files.set(recovered.files ?? state.draft ?? state.starter, false);
    // On a slow connection, the plain form is there long before this script.
    this.replace(this.files.all.map((file) => ({ ...file, text: typed.find((it) => it.name === file.field)?.value ?? file.text })));
    const actions = (this.#actions = new Actions(this, form, state.user));
    this.draft.watch();
    watchStanding(this.session.path);
    openFileMenu(this, state.starter);
    handleClicks((place) => this.files.goTo(place), this.notice);
    document.getElementById("show-versions").onclick = () => this.#showVersions();
    for (const part of form.querySelectorAll("[data-needs-script]")) part.hidden = false;
    form.inert = false;

    const submitted = state.submitted ?? [];
    if (recovered.hasWorkAside ?? state.has_work_aside) {
      this.question.show("aside", say("js-work-aside"), button(say("js-versions"), () => this.#showVersions()));
    }
    if (state.reopened) this.#offer(state.reopened, ![submitted, state.starter].some((safe) => areSame(safe, this.files.all)));
    if (state.latest_submission !== null) actions.resume(state.latest_submission, submitted);
    if (!state.has_rust_tests) return;
    const addTests = (text) => {
      this.files.addTests(JSON.parse(text));
      actions.mark();
      return true;
    };
    poll(`${this.session.path}/tests`, addTests, this.notice).catch((failure) => this.notice.showFailure("action", failure));
  }
}
