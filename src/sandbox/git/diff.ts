import type { GitStore } from "./store.ts";

const STATUSES = { A: "added", D: "removed", M: "modified", R: "renamed", T: "changed" } as const;

/** Where GitHub stops showing one file's diff. */
const MAX_PATCH_BYTES = 500_000;
const MAX_PATCH_LINES = 20_000;

export interface FileChange {
  path: string;
  previousPath: string | undefined;
  status: (typeof STATUSES)[keyof typeof STATUSES];
  /** The new blob, the old one of a removed file, and null when only the mode changed. */
  oid: string | null;
  additions: number;
  deletions: number;
  patch: string | undefined;
}

function describePatch(sections: string[]): Pick<FileChange, "additions" | "deletions" | "patch"> {
  const patch = sections
    .filter((section) => section.includes("\n@@ "))
    .map((section) => section.slice(section.indexOf("\n@@ ") + 1).replace(/\n$/, ""))
    .join("\n");
  const lines = patch.split("\n");
  const shown = patch !== "" && patch.length <= MAX_PATCH_BYTES && lines.length <= MAX_PATCH_LINES;
  return {
    additions: lines.filter((line) => line.startsWith("+")).length,
    deletions: lines.filter((line) => line.startsWith("-")).length,
    patch: shown ? patch : undefined,
  };
}

function parseDiff(output: string): FileChange[] {
  const boundary = output.indexOf("\0\0");
  const fields = output.slice(0, boundary).split("\0").reverse();
  const sections = output
    .slice(boundary + 1)
    .split(/[\0\n]diff --git /)
    .slice(1)
    .reverse();
  const changes: FileChange[] = [];
  for (let record = fields.pop(); record; record = fields.pop()) {
    const [, , oldOid = "", newOid = "", letter = ""] = record.split(" ");
    const status = STATUSES[letter[0] as keyof typeof STATUSES];
    const previousPath = status === "renamed" ? fields.pop() : undefined;
    const oid = status === "removed" ? oldOid : newOid;
    changes.push({
      path: fields.pop() ?? "",
      previousPath,
      status,
      oid: status === "modified" && oldOid === newOid ? null : oid,
      // Git prints a change of type as a removal and an addition.
      ...describePatch(sections.splice(status === "changed" ? -2 : -1).reverse()),
    });
  }
  return changes;
}

/** Takes commits or trees. */
export function diff(git: GitStore, from: string, to: string): Promise<FileChange[]> {
  return git.remember(`diff ${from} ${to}`, async () => {
    if (from === to) return [];
    const { output } = await git.run(["diff-tree", "-r", "-z", "-M", "--raw", "-p", from, to]);
    return parseDiff(output.toString());
  });
}
