import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";

export const DATA = join(import.meta.dirname, "../../../shared/data");

function filesUnder(folder) {
  if (!existsSync(folder)) return {};
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    paths.map((path) => [relative(folder, path), readFileSync(path, "utf8")]),
  );
}

const filler = (word, count) =>
  Array.from({ length: Number(count) }, (_, line) => `# ${word} ${line}\n`).join("");

/** A real pull request's base and changes. Files that were not kept get lines in the same numbers. */
export function realPull(name) {
  const folder = join(DATA, "pulls", name);
  const [base, head] = [filesUnder(join(folder, "base")), filesUnder(join(folder, "head"))];
  const rows = readFileSync(join(folder, "changed.tsv"), "utf8").trim().split("\n").slice(1);
  for (const [status, added, removed, path] of rows.map((row) => row.split("\t"))) {
    if (path in head) continue;
    if (status === "M") base[path] = filler("old", removed);
    head[path] = filler("new", added);
  }
  return { base, head };
}
