import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { type FileText, readFiles, readTree } from "../../../github/git-data.ts";
import { chunks } from "../../../github/graphql.ts";
import { changedPaths } from "../../../model/thread.ts";
import { HOUR } from "../../../model/time.ts";
import type { LoadContext } from "../../../reconcile/feature-io.ts";
import { MAX_GO_FILE_BYTES, mayHoldGo } from "../../../semver/go/paths.ts";
import type { Blob, Trees } from "../../../semver/report.ts";
import type { Semver } from "../types.ts";
import { MISSING } from "./files.ts";
import { GaveUp } from "./pool.ts";

const FILES_PER_REQUEST = 100;
const MAX_FILES = 10_000;
const MAX_BYTES = 100_000_000;

/** A repository's pull requests, and each one's pushes, need mostly the same files. */
const recent = new LRUCache<string, string>({
  maxSize: 32_000_000,
  sizeCalculation: (text) => text.length + 100,
  ttl: HOUR,
  ttlAutopurge: true,
});

/** Whatever `paths` says, since a change outside the API's folders can reach into them. */
export function changedGoFiles({ thread, settings }: LoadContext<Semver>): string[] {
  return settings.go ? changedPaths(thread.revision.diff).filter(mayHoldGo) : [];
}

export async function goTrees({ github, repo, thread }: LoadContext<Semver>): Promise<Trees> {
  const sizes = new Map<string, number>();
  const list = async (commit: string): Promise<Blob[]> => {
    const entries = await readTree(github, repo, commit);
    const files = entries.filter(({ mode, path }) => mode.startsWith("100") && mayHoldGo(path));
    for (const { sha, size = 0 } of files) sizes.set(sha, Math.min(size, MAX_GO_FILE_BYTES));
    return files.map(({ path, sha }) => ({ path, id: sha }));
  };
  const { mergeBase, head: headCommit } = thread.revision.diff;
  const [base, head] = await Promise.all([list(mergeBase), list(headCommit)]);

  const needed = { files: 0, bytes: 0 };
  const read = async (blobs: Blob[]): Promise<FileText[]> => {
    needed.files += blobs.length;
    for (const { id } of blobs) needed.bytes += sizes.get(id) ?? 0;
    if (needed.files > MAX_FILES || needed.bytes > MAX_BYTES) {
      throw new GaveUp(
        `the Go packages to compare have over ${MAX_FILES} files or ${MAX_BYTES / 1e6} MB; semver.paths can narrow them`,
      );
    }
    const texts = new Map<string, FileText | undefined>(
      blobs.map(({ id }) => [id, recent.get(`${repo.id} ${id}`)]),
    );
    const lacking = [...texts].filter(([, text]) => text === undefined).map(([id]) => id);
    await pLimit(4).map(chunks(lacking, FILES_PER_REQUEST), async (ids) => {
      const fetched = await readFiles(github, repo, ids, { maxBytes: MAX_GO_FILE_BYTES });
      for (const [index, id] of ids.entries()) {
        const text = fetched[index];
        texts.set(id, text);
        if (typeof text === "string") recent.set(`${repo.id} ${id}`, text);
      }
    });
    return blobs.map(({ id }) => texts.get(id) ?? MISSING);
  };
  return { base, head, read };
}
