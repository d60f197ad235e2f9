import type { Login } from "../../../model/people.ts";
import type { ThreadRef } from "../../../model/thread.ts";
import { sortable, type Table, table } from "../../../storage/store.ts";
import type { PullDetails, PullLine } from "../types.ts";

/** These two are by thread key. */
export const pullLines = table<PullLine>("pull-lines");
export const pullDetails = table<PullDetails>("pull-details");

/** Open pull requests by `position`, which keeps each repository's together. */
export type PullIndex = Table<ThreadRef>;

export function position({ repoId, number }: ThreadRef): string {
  return `${sortable(repoId)}/${sortable(number)}`;
}

export function pullsIn(repoId: number): PullIndex {
  return table("pulls-in", repoId);
}

export function pullsBlockedBy(repoId: number, kind: string): PullIndex {
  return table("pulls-blocked-by", repoId, kind);
}

export function pullsBy(login: Login): PullIndex {
  return table("pulls-by", login);
}

export function pullsWaitingFor(login: Login): PullIndex {
  return table("pulls-waiting-for", login);
}

/** Every kind of blocker that a repository has had, by itself. */
export function blockerKinds(repoId: number): Table<string> {
  return table("blocker-kinds", repoId);
}

/** The keys of the merge queues that a repository has used, by themselves. */
export function queuesOf(repoId: number): Table<string> {
  return table("queues-of", repoId);
}

/** Builds that passed on the code that their job had failed on, oldest first. */
export function flakes(repoId: number): Table<{ job: string; buildId: string }> {
  return table("flakes", repoId);
}
