import { createRequire } from "node:module";
import type * as Cel from "@marcbachmann/cel-js";
import type * as Re2js from "re2js";

const require = createRequire(import.meta.url);

/** Most comparisons meet no pattern, and should not pay for loading a regular expression engine. */
export function re2js(): typeof Re2js {
  return require("re2js");
}

/** Nor do most read a rule. */
export function loadCel(): typeof Cel {
  return require("@marcbachmann/cel-js");
}

export function goGrammarPath(): string {
  return require.resolve("tree-sitter-go/tree-sitter-go.wasm");
}
