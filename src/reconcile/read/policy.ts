import { LRUCache } from "lru-cache";
import type { GitHub } from "../../github/client.ts";
import { compare } from "../../github/diff.ts";
import { undefinedIfMissing } from "../../github/errors.ts";
import { type FileText, readFiles, readTree } from "../../github/git-data.ts";
import { type BarePull, type BasePolicy, changedPaths, type RepoRef } from "../../model/thread.ts";
import { DAY } from "../../model/time.ts";
import { Owners } from "../../owners/owners.ts";
import { isOwnersFile, ownersFilesAbove } from "../../owners/paths.ts";
import { put, type Store, type Table, table } from "../../storage/store.ts";
import { digest } from "../../text/digest.ts";

export interface RepoAccess {
  store: Store;
  github: GitHub;
  repo: RepoRef;
}

/** Path to blob id, for every file on a branch that sets policy. */
type PolicyIndex = Map<string, string>;

const ROOT_FILES = [".gitattributes", ".generated_files"];
const MAX_POLICY_FILE_BYTES = 500_000;
const SYMLINK = "120000";

/** By branch. */
function indexedTips(repoId: number): Table<{ tip: string; files: [string, string][] }> {
  return table("policy", repoId);
}

// Both caches are keyed by git object id, so they never go stale.
const indexes = new LRUCache<string, PolicyIndex, [RepoAccess, BarePull["base"]]>({
  maxSize: 100_000,
  sizeCalculation: (index) => index.size + 10,
  ignoreFetchAbort: true,
  fetchMethod: (_key, _stale, { context }) => buildIndex(...context),
});

const texts = new LRUCache<string, FileText>({
  maxSize: 16_000_000,
  sizeCalculation: (text) => (typeof text === "string" ? text.length : 0) + 100,
});

function isPolicyFile(path: string): boolean {
  return isOwnersFile(path) || ROOT_FILES.includes(path);
}

export function policyIndex(access: RepoAccess, base: BarePull["base"]): Promise<PolicyIndex> {
  return indexes.forceFetch(`${access.repo.id}:${base.tip}`, { context: [access, base] });
}

async function buildIndex(access: RepoAccess, base: BarePull["base"]): Promise<PolicyIndex> {
  const { store, github, repo } = access;
  const earlier = await store.get(indexedTips(repo.id), base.ref);
  if (earlier?.tip === base.tip) return new Map(earlier.files);
  const files =
    earlier && (await leavesPolicyAlone(access, earlier.tip, base.tip))
      ? earlier.files
      : (await readTree(github, repo, base.tip))
          .filter(({ type, path }) => type === "blob" && isPolicyFile(path))
          .map(({ path, mode, sha }): [string, string] => [path, mode === SYMLINK ? SYMLINK : sha]);
  await store.write([put(indexedTips(repo.id), base.ref, { tip: base.tip, files }, 30 * DAY)]);
  return new Map(files);
}

async function leavesPolicyAlone(
  { github, repo }: RepoAccess,
  from: string,
  to: string,
): Promise<boolean> {
  const diff = await compare(github, repo, from, to).catch(undefinedIfMissing);
  return diff?.mergeBase === from && diff.isWhole && !changedPaths(diff).some(isPolicyFile);
}

/** Which policy files govern these paths, without reading any of them. */
export function governingFiles(
  index: PolicyIndex,
  paths: readonly string[],
): { files: [path: string, blob: string][]; hasOwners: boolean; digest: string } {
  const above = ownersFilesAbove(paths);
  // As in Prow a link grants nothing, but it does show that the repository goes by OWNERS.
  const files = [...index].filter(
    ([path, blob]) => blob !== SYMLINK && (above.has(path) || ROOT_FILES.includes(path)),
  );
  const hasOwners = [...index.keys()].some((path) => path.endsWith("OWNERS"));
  return { files, hasOwners, digest: digest([files, hasOwners]) };
}

export async function readPolicyFiles(
  { github, repo }: Omit<RepoAccess, "store">,
  files: readonly [path: string, blob: string][],
): Promise<Map<string, FileText>> {
  const byBlob = new Map(files.map(([, blob]) => [blob, texts.get(blob)]));
  const missing = [...byBlob.keys()].filter((blob) => byBlob.get(blob) === undefined);
  const fetched = await readFiles(github, repo, missing, { maxBytes: MAX_POLICY_FILE_BYTES });
  for (const [position, blob] of missing.entries()) {
    const text = fetched[position];
    if (text === undefined) throw new Error(`GitHub does not have the blob ${blob} yet`);
    byBlob.set(blob, text);
    texts.set(blob, text);
  }
  return new Map(files.map(([path, blob]) => [path, byBlob.get(blob) as FileText]));
}

export async function readPolicy(
  access: RepoAccess,
  index: PolicyIndex,
  paths: readonly string[],
): Promise<BasePolicy> {
  const { files, ...facts } = governingFiles(index, paths);
  const contents = await readPolicyFiles(access, files);
  const rootFiles = new Map<string, string>();
  for (const path of ROOT_FILES) {
    const text = contents.get(path);
    if (typeof text === "string") rootFiles.set(path, text);
    contents.delete(path);
  }
  return { owners: new Owners(contents), rootFiles, ...facts };
}
