import { timestamp } from "../state/clock.ts";
import type { GitStore } from "./store.ts";

export interface Signature {
  name: string;
  email: string;
  date: string;
}

export interface Commit {
  oid: string;
  tree: string;
  parents: string[];
  author: Signature;
  committer: Signature;
  message: string;
}

export interface Comparison {
  mergeBase: Commit | undefined;
  /** The commits that only the head has, oldest first. */
  ahead: Commit[];
  behind: number;
}

function parseSignature(line = ""): Signature {
  const [, name = "", email = "", seconds = "0"] = /^(.*?) ?<(.*)> (\d+)/.exec(line) ?? [];
  return { name, email, date: timestamp(Number(seconds) * 1000) };
}

function formatSignature({ name, email, date }: Signature): string {
  return `${name} <${email}> ${Math.floor(Date.parse(date) / 1000)} +0000`;
}

export function readCommit(git: GitStore, oid: string): Promise<Commit> {
  return git.remember(`commit ${oid}`, async () => {
    const [head = "", ...paragraphs] = (await git.load(oid, "commit")).toString().split("\n\n");
    const header = (name: string): string[] =>
      head
        .split("\n")
        .flatMap((line) => (line.startsWith(`${name} `) ? line.slice(name.length + 1) : []));
    return {
      oid,
      tree: header("tree").join(),
      parents: header("parent"),
      author: parseSignature(header("author")[0]),
      committer: parseSignature(header("committer")[0]),
      message: paragraphs.join("\n\n").trimEnd(),
    };
  });
}

export function writeCommit(git: GitStore, commit: Omit<Commit, "oid">): string {
  const lines = [
    `tree ${commit.tree}`,
    ...commit.parents.map((parent) => `parent ${parent}`),
    `author ${formatSignature(commit.author)}`,
    `committer ${formatSignature(commit.committer)}`,
    "",
    `${commit.message}\n`,
  ];
  return git.write("commit", Buffer.from(lines.join("\n")));
}

export function subject({ message }: Commit): string {
  return message.split("\n", 1).join();
}

/** The length of the longest path to a root. Unlike a date, it cannot lie about ancestry. */
function generation(git: GitStore, oid: string): Promise<number> {
  return git.remember(`generation ${oid}`, async () => {
    const { parents } = await readCommit(git, oid);
    return (
      1 + Math.max(0, ...(await Promise.all(parents.map((parent) => generation(git, parent)))))
    );
  });
}

const BASE = 1;
const HEAD = 2;
const BOTH = BASE | HEAD;

/** Walks both histories, children before parents, until only shared commits remain. */
export function compareCommits(
  git: GitStore,
  base: string | undefined,
  head: string,
): Promise<Comparison> {
  return git.remember(`compare ${base} ${head}`, async () => {
    const frontier: { oid: string; depth: number; sides: number }[] = [];
    const reach = async (oid: string, sides: number): Promise<void> => {
      const known = frontier.find((entry) => entry.oid === oid);
      if (known) known.sides |= sides;
      else frontier.push({ oid, sides, depth: await generation(git, oid) });
      frontier.sort((a, b) => a.depth - b.depth);
    };
    if (base) await reach(base, BASE);
    await reach(head, HEAD);
    const result: Comparison = { mergeBase: undefined, ahead: [], behind: 0 };
    for (let next = frontier.pop(); next; next = frontier.pop()) {
      const commit = await readCommit(git, next.oid);
      if (next.sides === HEAD) result.ahead.push(commit);
      else if (next.sides === BASE) result.behind++;
      else result.mergeBase ??= commit;
      if (next.sides === BOTH && frontier.every(({ sides }) => sides === BOTH)) break;
      for (const parent of commit.parents) await reach(parent, next.sides);
    }
    result.ahead.reverse();
    return result;
  });
}
