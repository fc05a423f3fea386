// Writes the editor's bundle, and the licence of every package in it, into ../assets.

import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["editor.js"],
  outfile: "../assets/editor.min.js",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  metafile: true,
  banner: { js: "/*! CodeMirror, under the MIT licence: see editor-licences.txt */" },
});

/** @type {(path: string) => string[]} */
const packageOf = (path) => path.match(/^node_modules\/((?:@[^/]+\/)?[^/]+)/)?.slice(1) ?? [];
const packages = [...new Set(Object.keys(metafile.inputs).flatMap(packageOf))].sort();
const licences = packages.map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8").trim()}\n`);
writeFileSync("../assets/editor-licences.txt", licences.join("\n\n"));
