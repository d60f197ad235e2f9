import type { GitStore } from "./store.ts";

export const DIRECTORY = "040000";
export const SYMLINK = "120000";
const SUBMODULE = "160000";

export interface TreeEntry {
  /** A name in one tree, or a whole path in a recursive listing. */
  path: string;
  mode: string;
  oid: string;
}

/** A null `oid` deletes the path. */
export type TreeEdit = Omit<TreeEntry, "oid"> & { oid: string | null };

export function entryType({ mode }: { mode: string }): "tree" | "commit" | "blob" {
  if (mode === DIRECTORY) return "tree";
  return mode === SUBMODULE ? "commit" : "blob";
}

export function isBinary(data: Buffer): boolean {
  return data.subarray(0, 8000).includes(0);
}

export function readTree(git: GitStore, oid: string): Promise<TreeEntry[]> {
  return git.remember(`tree ${oid}`, async () => {
    const data = await git.load(oid, "tree");
    const entries: TreeEntry[] = [];
    for (let start = 0; start < data.length;) {
      const space = data.indexOf(32, start);
      const end = data.indexOf(0, space);
      entries.push({
        mode: data.toString("latin1", start, space).padStart(6, "0"),
        path: data.toString("utf8", space + 1, end),
        oid: data.toString("hex", end + 1, end + 21),
      });
      start = end + 21;
    }
    return entries;
  });
}

export async function entriesByName(git: GitStore, oid?: string): Promise<Map<string, TreeEntry>> {
  return new Map((oid ? await readTree(git, oid) : []).map((entry) => [entry.path, entry]));
}

export function writeTree(git: GitStore, entries: TreeEntry[]): string {
  const parts = entries
    .map((entry) => ({
      entry,
      key: Buffer.from(entry.path + (entry.mode === DIRECTORY ? "/" : "")),
    }))
    .sort((a, b) => a.key.compare(b.key))
    .flatMap(({ entry: { mode, path, oid } }) => [
      Buffer.from(`${Number(mode)} ${path}\0`),
      Buffer.from(oid, "hex"),
    ]);
  return git.write("tree", Buffer.concat(parts));
}

export async function findEntry(
  git: GitStore,
  tree: string,
  path: string,
): Promise<TreeEntry | undefined> {
  let entry: TreeEntry | undefined = { path: "", mode: DIRECTORY, oid: tree };
  for (const name of path.split("/").filter(Boolean)) {
    if (entry?.mode !== DIRECTORY) return undefined;
    entry = (await readTree(git, entry.oid)).find((child) => child.path === name);
  }
  return entry;
}

export async function walkTree(git: GitStore, oid: string, prefix = ""): Promise<TreeEntry[]> {
  const listings = (await readTree(git, oid)).map(async (child) => {
    const entry = { ...child, path: prefix + child.path };
    if (entry.mode !== DIRECTORY) return [entry];
    return [entry, ...(await walkTree(git, entry.oid, `${entry.path}/`))];
  });
  return (await Promise.all(listings)).flat();
}

/** The edited tree, or undefined if nothing is left in it. */
export async function editTree(
  git: GitStore,
  base: string | undefined,
  edits: TreeEdit[],
): Promise<string | undefined> {
  const entries = await entriesByName(git, base);
  const nested = new Map<string, TreeEdit[]>();
  for (const { path, mode, oid } of edits) {
    const [name = "", ...rest] = path.split("/");
    if (rest.length > 0) {
      if (!nested.has(name)) nested.set(name, []);
      nested.get(name)?.push({ path: rest.join("/"), mode, oid });
    } else if (oid) entries.set(name, { path, mode, oid });
    else entries.delete(name);
  }
  for (const [path, inner] of nested) {
    const old = entries.get(path);
    const oid = await editTree(git, old?.mode === DIRECTORY ? old.oid : undefined, inner);
    if (oid) entries.set(path, { path, mode: DIRECTORY, oid });
    else if (old?.mode === DIRECTORY) entries.delete(path);
  }
  return entries.size > 0 ? writeTree(git, [...entries.values()]) : undefined;
}
