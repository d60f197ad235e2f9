import { createRequire } from "node:module";
import type * as Cel from "@marcbachmann/cel-js";

/** Most comparisons read no rule, and should not pay for loading a parser. */
export function loadCel(): typeof Cel {
  return createRequire(import.meta.url)("@marcbachmann/cel-js");
}
