import type { People, RepoHandle } from "../../src/sandbox/people.ts";
import { JOB_FILES } from "../support/job-runs.ts";

export const APP = "bowsprit[bot]";
export const AUTHOR = "dev";
export const APPROVERS = ["ann", "bob"];
export const REVIEWERS = [...APPROVERS, "cat"];
export const MEMBERS = [...REVIEWERS, AUTHOR];
export const STRANGER = "eve";
export const KINDS = ["bug", "feature"];
export const ORGANIZATIONS = ["north", "south", "west"];

/** `unit` runs on every push and blocks. `soak` does neither, and is named once at most. */
const CONFIG = `merge: { mode: direct }
jobs:
  - { name: unit, workflow: unit.yml }
  - { name: soak, workflow: unit.yml, manual: true, optional: true }
`;

export async function createProject(people: People, index: number): Promise<RepoHandle> {
  const owner = ORGANIZATIONS[index % ORGANIZATIONS.length];
  const repo = await people.createRepo(`${owner}/project-${index}`, {
    members: ["admin", ...MEMBERS],
    files: {
      ...JOB_FILES,
      OWNERS: `approvers: [${APPROVERS.join(", ")}]\n`,
      ".github/bowsprit.yml": CONFIG,
    },
  });
  for (const kind of KINDS) await repo.createLabel(`kind/${kind}`);
  return repo.as(AUTHOR);
}
