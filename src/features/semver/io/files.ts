import pLimit from "p-limit";
import { type FileText, readFiles, readTree } from "../../../github/git-data.ts";
import { chunks } from "../../../github/graphql.ts";
import { type ChangedFile, changedPaths } from "../../../model/thread.ts";
import { DAY } from "../../../model/time.ts";
import type { LoadContext } from "../../../reconcile/feature-io.ts";
import { MAX_FILE_BYTES, mayBeTwin, mayHoldCrd } from "../../../semver/crd/paths.ts";
import type { SourceFile } from "../../../semver/report.ts";
import { put, table } from "../../../storage/store.ts";
import { digest } from "../../../text/digest.ts";
import type { Semver } from "../types.ts";
import { pathFilter } from "./path-filter.ts";
import type { Job } from "./worker.ts";

/** One side of a changed file, and how to ask GitHub for it. */
interface Side {
  path: string;
  expression: string;
}

interface Pair {
  base?: Side;
  head?: Side;
}

export const MISSING = { unreadable: "GitHub did not return this file; `/refresh` asks again" };

const FILES_PER_REQUEST = 25;
const MAX_CRD_CHARACTERS = 200_000_000;
const MAX_TWINS = 100;

export function candidatePairs({ thread, settings }: LoadContext<Semver>): Pair[] {
  const { files, mergeBase, head } = thread.revision.diff;
  const isIncluded = pathFilter(settings.paths);
  const side = (path: string, expression: string): Side | undefined =>
    mayHoldCrd(path) && isIncluded(path) ? { path, expression } : undefined;
  const pair = ({ path, previousPath = path, status, blob }: ChangedFile): Pair => ({
    base: status === "added" ? undefined : side(previousPath, `${mergeBase}:${previousPath}`),
    head: status === "removed" ? undefined : side(path, blob ?? `${head}:${path}`),
  });
  return files.map(pair).filter(({ base, head: next }) => base ?? next);
}

/** Reads both sides of the pairs, and keeps those that mention a CRD. */
export async function readPairs(
  context: LoadContext<Semver>,
  pairs: readonly Pair[],
): Promise<Pick<Job, "base" | "head" | "unreadable">> {
  const { runtime, github, repo } = context;
  // Most YAML is no CRD, and a push leaves most of a pull request's files as they were.
  const harmless = table<true>("not-crd", repo.id);
  const idOf = ({ base, head }: Pair): string => digest([base?.expression, head?.expression]);
  const known = await runtime.store.getMany(harmless, pairs.map(idOf));
  const found: Pick<Job, "base" | "head" | "unreadable"> = { base: [], head: [], unreadable: [] };
  let kept = 0;

  const keep = (into: SourceFile[], { path }: Side, text: FileText): void => {
    kept += typeof text === "string" ? text.length : 0;
    if (typeof text === "string" && kept <= MAX_CRD_CHARACTERS)
      return void into.push({ path, text });
    const cause =
      typeof text === "string" ? "the changed CRDs together have over 200 MB" : text.unreadable;
    found.unreadable.push({ file: path, line: 1, cause });
  };
  const readGroup = async (group: Pair[]): Promise<void> => {
    const sides = group.flatMap(({ base, head }) =>
      [base, head].filter((side) => side !== undefined),
    );
    const expressions = sides.map(({ expression }) => expression);
    const texts = await readFiles(github, repo, expressions, { maxBytes: MAX_FILE_BYTES });
    const textOf = (side?: Side): FileText => (side ? (texts[sides.indexOf(side)] ?? MISSING) : "");
    const relevant = group.filter(({ base, head }) => [base, head].map(textOf).some(mentionsCrd));
    for (const { base, head } of relevant) {
      if (base) keep(found.base, base, textOf(base));
      if (head) keep(found.head, head, textOf(head));
    }
    const others = group.filter((pair) => !relevant.includes(pair));
    await runtime.store.write(others.map((pair) => put(harmless, idOf(pair), true, 7 * DAY)));
  };
  const unknown = pairs.filter((_, index) => !known[index]);
  await pLimit(4).map(chunks(unknown, FILES_PER_REQUEST), readGroup);
  for (const side of [found.base, found.head])
    side.sort((one, other) => (one.path < other.path ? -1 : 1));
  return found;
}

/** Text with a NUL may be UTF-16, which the analyser has a message for. */
function mentionsCrd(text: FileText): boolean {
  return (
    typeof text !== "string" || text.includes("CustomResourceDefinition") || text.includes("\0")
  );
}

/** Unchanged files that may hold another copy of these CRDs. */
export async function readTwins(
  context: LoadContext<Semver>,
  names: readonly string[],
): Promise<SourceFile[]> {
  const { github, repo, thread, settings } = context;
  const changed = new Set(changedPaths(thread.revision.diff));
  const isIncluded = pathFilter(settings.paths);
  const entries = (await readTree(github, repo, thread.head.sha))
    .filter(({ type, path }) => type === "blob" && !changed.has(path) && isIncluded(path))
    .filter(({ path }) => names.some((name) => mayBeTwin(path, name)))
    .slice(0, MAX_TWINS);
  const texts = await readFiles(
    github,
    repo,
    entries.map(({ sha }) => sha),
    {
      maxBytes: MAX_FILE_BYTES,
      perRequest: FILES_PER_REQUEST,
    },
  );
  return entries.flatMap(({ path }, index) => {
    const text = texts[index];
    return typeof text === "string" ? [{ path, text }] : [];
  });
}
