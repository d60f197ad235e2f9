import { setImmediate as yieldToOthers } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { CONFIG_PATH } from "../../../config/files.ts";
import type { FileText } from "../../../github/git-data.ts";
import { type Verification, verifyOwnersFile } from "../../../owners/verify.ts";
import type { LoadContext } from "../../../reconcile/feature-io.ts";
import { readPolicyFiles } from "../../../reconcile/read/policy.ts";
import type { PolicyFiles } from "../policy-files.ts";

export type FileVersion = [path: string, blob: string];

/** By path and blob id. A file built to be slow is then slow once, and not at every event. */
const verified = new LRUCache<string, Verification>({
  maxSize: 200_000,
  sizeCalculation: ({ problems, warnings, people, aliases }) =>
    10 + problems.length + warnings.length + people.length + aliases.length,
});

function onlyProblems(problems: Verification["problems"]): Verification {
  return { problems, warnings: [], people: [], aliases: [] };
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

/** By path. */
export async function verifyFiles(
  context: LoadContext<PolicyFiles>,
  files: readonly FileVersion[],
): Promise<Map<string, Verification>> {
  const texts = await readPolicyFiles(context, files);
  const results = new Map<string, Verification>();
  for (const file of files) {
    const [path] = file;
    const text = texts.get(path) ?? "";
    results.set(
      path,
      path === CONFIG_PATH ? verifyConfig(context, text) : await verifyOwners(file, text),
    );
  }
  return results;
}
