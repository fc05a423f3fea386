// Adds, deletes and uploads files, and starts over.

import { button } from "./dom.js";
import { say } from "./words.js";

/** @typedef {import("./files.js").CodeFile} CodeFile */
/** @typedef {import("./desk.js").Desk} Desk */

/** @param {Desk} desk */
function addFile({ files, notice, replace }) {
  const name = prompt(say("js-new-file"))?.trim();
  if (!name) return;
  const file = files.module(name.includes(".") ? name : `${name}.rs`, "");
  if (!file) return notice.show("action", say("js-bad-file-name"));
  const known = files.all.find((it) => it.name === file.name);
  if (!known) replace([...files.all, file]);
  files.show((known ?? file).field);
}

/** @param {Desk} desk */
function deleteFile({ files, replace }) {
  const { field, name } = files.current;
  if (confirm(`${name}\n${say("js-delete-file")}`)) replace(files.all.filter((file) => file.field !== field));
}

const ROOTS = ["main.rs", "lib.rs"];

/**
 * A file replaces the one of its name. Failing that, a lone Rust file replaces a lone solution.
 * @param {Desk} desk
 * @param {CodeFile[]} all
 * @param {{name: string, text: string, isAlone: boolean, hasOtherRoot: boolean}} uploaded
 * @returns {CodeFile | undefined}
 */
function placeFor({ files }, all, { name, text, isAlone, hasOtherRoot }) {
  const open = all.filter((file) => !file.is_fixed);
  const namesake = all.find((file) => file.name.split("/").at(-1) === name);
  const isRoot = ROOTS.includes(name) && !hasOtherRoot;
  const isDeclared = all.some((file) => file.text.includes(`mod ${name.replace(/\.rs$/, "")};`));
  const isSolution = isAlone && open.length === 1 && name.endsWith(".rs") && !isDeclared;
  let known = namesake;
  if (isRoot) known ??= all[0];
  if (isSolution) known ??= open[0];
  return known ? { ...known, text } : files.module(name, text);
}

/**
 * @param {Desk} desk
 * @param {File[]} chosen
 */
async function upload(desk, chosen) {
  const replies = [];
  for (const file of chosen) replies.push(JSON.parse((await desk.session.post("/upload", [["file", file]])).text));
  const before = desk.files.all;
  let all = before;
  for (const [position, { text, files }] of replies.entries()) {
    const { name } = chosen[position];
    if (files) {
      all = files;
      continue;
    }
    const hasOtherRoot = ROOTS.every((root) => chosen.some((it) => it.name === root));
    const file = placeFor(desk, all, { name, text, isAlone: chosen.length === 1, hasOtherRoot });
    if (!file || file.is_fixed) return desk.notice.show("action", `${name}: ${file ? say("js-fixed-file") : say("js-bad-file-name")}`);
    all = all.some((it) => it.field === file.field) ? all.map((it) => (it.field === file.field ? file : it)) : [...all, file];
  }
  desk.replace(all);
  const isUsed = ({ name }) => all.some((file) => file.text.includes(`mod ${name.split("/").at(-1).replace(/\.rs$/, "")};`));
  const unused = all.find((file) => file.name.endsWith(".rs") && !before.some((it) => it.field === file.field) && !isUsed(file));
  if (!unused || replies.some((reply) => reply.files)) return;
  desk.files.show(unused.field);
  const useAsSolution = () => {
    const [main, ...modules] = desk.files.all;
    const { text } = modules.find((file) => file.field === unused.field) ?? unused;
    desk.question.clear();
    desk.replace([{ ...main, text }, ...modules.filter((file) => file.field !== unused.field)]);
    desk.files.show(main.field);
  };
  const choices = all[0].is_fixed ? [] : [button(say("js-use-as-solution"), useAsSolution)];
  desk.question.show("upload", `${unused.name}: ${say("js-unused-file")}`, ...choices, button(say("js-close"), () => desk.question.clear()));
}

/**
 * @param {Desk} desk
 * @param {CodeFile[]} starter
 */
export function openFileMenu(desk, starter) {
  const menu = document.getElementById("file-menu");
  const chooser = document.getElementById("upload-file");
  const actions = {
    "new-file": () => addFile(desk),
    "delete-file": () => deleteFile(desk),
    upload: () => chooser.click(),
    "start-over": () => confirm(say("js-start-over")) && desk.replace(starter),
  };
  for (const [id, action] of Object.entries(actions)) document.getElementById(id).onclick = action;
  menu.querySelector("summary").addEventListener("click", () => {
    const { field, is_fixed } = desk.files.current;
    document.getElementById("delete-file").disabled = !field || is_fixed || field === starter[0].field;
  });
  document.addEventListener("click", ({ target }) => {
    if (!target.closest("#file-menu summary")) menu.open = false;
  });
  menu.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") menu.open = false;
  });
  chooser.onchange = () => {
    const chosen = [...chooser.files];
    chooser.value = "";
    if (chosen.length > 0) upload(desk, chosen).catch((failure) => desk.notice.showFailure("action", failure));
  };
}
