import { type Dated, valuesOf } from "../state/history.ts";
import type { Node, Pull, Repo } from "../state/types.ts";

/** All that happened in a repository, for checks that GitHub's API is too forgetful for. */
export interface Chronicle {
  pulls: PullChronicle[];
  pushes: { ref: string; by: string; sha: string | undefined }[];
  runs: { at: number; title: string; conclusions: Dated<string | null>[] }[];
}

export interface PullChronicle {
  number: number;
  author: string;
  heads: Dated<string>[];
  labels: Dated<string[]>[];
  assignees: string[];
  /** As they were first posted, deleted ones included. */
  comments: { at: number; by: string; body: string; reactedBy: string[] }[];
  /** The latest check run of each name on the present head, with its conclusion. */
  checks: Record<string, string | null>;
  merge: { at: number; sha: string } | undefined;
}

function bornAt(row: Node): number {
  return valuesOf(row, "id")[0]?.at ?? 0;
}

function pullChronicle(pull: Pull): PullChronicle {
  const checks = (pull.repo.suites.get(pull.headOid) ?? []).flatMap(({ runs }) => runs);
  const merge = valuesOf(pull, "merge").at(-1);
  return {
    number: pull.number,
    author: pull.author.login,
    heads: valuesOf(pull, "headOid"),
    labels: valuesOf(pull, "labels").map(({ at, value }) => ({
      at,
      value: value.map(({ name }) => name),
    })),
    assignees: pull.assignees.map(({ login }) => login),
    comments: pull.comments.map((comment) => ({
      at: bornAt(comment),
      by: comment.author.login,
      body: valuesOf(comment, "body")[0]?.value ?? comment.body,
      reactedBy: comment.reactions.map(({ user }) => user.login),
    })),
    checks: Object.fromEntries(checks.map(({ name, conclusion }) => [name, conclusion])),
    merge: merge?.value ? { at: merge.at, sha: merge.value.oid } : undefined,
  };
}

export function chronicleOf({ issues, activity, runs }: Repo): Chronicle {
  return {
    pulls: issues.filter((issue) => issue.type === "PullRequest").map(pullChronicle),
    pushes: activity.map(({ ref, actor, after }) => ({ ref, by: actor.login, sha: after })),
    runs: runs.map((run) => ({
      at: bornAt(run),
      title: run.title,
      conclusions: valuesOf(run, "conclusion"),
    })),
  };
}
