import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const CORPUS = join(import.meta.dirname, "../../../shared/data/crd");

function side(folder) {
  if (!existsSync(folder)) return [];
  return readdirSync(folder).map((name) => ({
    path: name.replaceAll("__", "/"),
    text: readFileSync(join(folder, name), "utf8"),
  }));
}

/** Real CRD changes with model-labelled bumps. Empty where the data is not beside the checkout. */
export function corpusCases() {
  if (!existsSync(CORPUS)) return [];
  const lines = readFileSync(join(CORPUS, "cases.jsonl"), "utf8").trim().split("\n");
  return lines
    .map((line) => JSON.parse(line))
    .map((entry) => ({
      ...entry,
      base: () => side(join(CORPUS, entry.id, "base")),
      head: () => side(join(CORPUS, entry.id, "head")),
    }));
}
