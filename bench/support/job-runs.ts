import type { RepoHandle } from "../../src/sandbox/people.ts";

/** A job's workflow. GitHub never shows a run's inputs, so it puts them in the run's title. */
export const JOB_FILES = {
  ".github/workflows/unit.yml": [
    "run-name: ${{ inputs.title }} | ${{ inputs.env }} | ${{ inputs.id }}",
    "on: { workflow_dispatch: { inputs: { id: {}, title: {}, env: {}, token: {} } } }",
    "jobs: { job: {} }",
  ].join("\n"),
};

export const JOB_CONFIG = "jobs: [{ name: unit, workflow: unit.yml }]\n";

/** What a run of that workflow was told to check out. */
export interface TestedState {
  subject: number;
  isQueued: boolean;
  base: string;
  pulls: { number: number; sha: string }[];
  /** Pull requests of other repositories, as `NAME#NUMBER`. */
  others: string[];
}

interface Refs {
  repo: string;
  base_sha: string;
  pulls: TestedState["pulls"];
}

export function testedState(title: string): TestedState {
  const [, subject, env = ""] = /#(\d+) \| (.*) \| /.exec(title) ?? [];
  const {
    type,
    refs,
    extra_refs = [],
  } = JSON.parse(JSON.parse(env).JOB_SPEC) as {
    type: string;
    refs: Refs;
    extra_refs?: Refs[];
  };
  return {
    subject: Number(subject),
    isQueued: type === "batch",
    base: refs.base_sha,
    pulls: refs.pulls.map(({ number, sha }) => ({ number, sha })),
    others: extra_refs.flatMap(({ repo, pulls }) => pulls.map(({ number }) => `${repo}#${number}`)),
  };
}

/** Oldest first. */
export async function runningJobs(repo: RepoHandle): Promise<(TestedState & { id: number })[]> {
  const runs = await repo.runs({ event: "workflow_dispatch", status: "in_progress" });
  return runs.reverse().map(({ id, display_title }) => ({ id, ...testedState(display_title) }));
}
