import { setImmediate as yieldToOthers } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { CONFIG_PATH } from "../../../config/files.ts";
import type { FileText } from "../../../github/git-data.ts";
import { chunks } from "../../../github/graphql.ts";
import { type Verification, verifyOwnersFile } from "../../../owners/verify.ts";
import type { LoadContext } from "../../../reconcile/feature-io.ts";
import { readPolicyFiles } from "../../../reconcile/read/policy.ts";
import type { PolicyFiles } from "../policy-files.ts";

export type FileVersion = [path: string, blob: string];

/** For all of a pull request's files together. A thousand ordinary ones stay below each. */
const LIMITS = { characters: 2_000_000, "names and keys": 50_000, filters: 3000 };
const FILES_PER_READ = 100;

/** By path and blob id. A file built to be slow is then slow once, and not at every event. */
const verified = new LRUCache<string, Verification>({
  maxSize: 200_000,
  sizeCalculation: ({ problems, warnings, people, aliases }) =>
    10 + problems.length + warnings.length + people.length + aliases.length,
});

function onlyProblems(problems: Verification["problems"]): Verification {
  return { problems, warnings: [], people: [], aliases: [], work: { entries: 0, filters: 0 } };
}

function verifyConfig(context: LoadContext<PolicyFiles>, text: FileText): Verification {
  const shared = context.configFiles.filter(({ name }) => name !== CONFIG_PATH);
  const { problems } = context.runtime.configReader.parse([...shared, { name: CONFIG_PATH, text }]);
  return onlyProblems(problems.filter(({ file }) => file === CONFIG_PATH));
}

async function verifyOwners([path, blob]: FileVersion, text: FileText): Promise<Verification> {
  if (typeof text !== "string")
    return onlyProblems([{ file: path, line: 1, cause: text.unreadable }]);
  const key = `${blob}:${path}`;
  const known = verified.get(key);
  if (known) return known;
  await yieldToOthers();
  const verification = verifyOwnersFile(path, text);
  verified.set(key, verification);
  return verification;
}

/** Reads no further than the caller goes. */
export async function* verifyEach(
  context: LoadContext<PolicyFiles>,
  files: readonly FileVersion[],
): AsyncGenerator<{ path: string; characters: number; verification: Verification }> {
  for (const some of chunks(files, FILES_PER_READ)) {
    const texts = await readPolicyFiles(context, some);
    for (const file of some) {
      const [path] = file;
      const text = texts.get(path) ?? "";
      const verification =
        path === CONFIG_PATH ? verifyConfig(context, text) : await verifyOwners(file, text);
      yield { path, characters: typeof text === "string" ? text.length : 0, verification };
    }
  }
}

/** By path. Anyone can open a pull request, so the work stops at the first limit. */
export async function verifyWithinLimits(
  context: LoadContext<PolicyFiles>,
  files: readonly FileVersion[],
): Promise<Map<string, Verification> | { passedLimit: string }> {
  const results = new Map<string, Verification>();
  const left = { ...LIMITS };
  for await (const { path, characters, verification } of verifyEach(context, files)) {
    results.set(path, verification);
    left.characters -= characters;
    left["names and keys"] -= verification.work.entries;
    left.filters -= verification.work.filters;
    const unit = (Object.keys(left) as (keyof typeof left)[]).find((key) => left[key] < 0);
    if (unit) return { passedLimit: `${LIMITS[unit].toLocaleString("en")} ${unit}` };
  }
  return results;
}
