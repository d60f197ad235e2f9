import type { Login } from "../../model/people.ts";
import { changedPaths, type Pull } from "../../model/thread.ts";
import { digest } from "../../text/digest.ts";
import type { Candidate, ReviewersSettings } from "./types.ts";

export interface Pool {
  required: Login[];
  /** Each distinct set of nearest reviewers, the one with the most changed files first. */
  areas: Login[][];
  /** Where to fill up from, in order. */
  tiers: Login[][];
}

export function poolOf(
  { revision, policy: { owners } }: Pull,
  { useApprovers }: ReviewersSettings,
): Pool {
  const paths = changedPaths(revision.diff);
  const across = (list: (path: string) => Login[]): Login[] => [...new Set(paths.flatMap(list))];
  const areas = new Map<string, { people: Login[]; files: number }>();
  for (const path of paths) {
    const people = owners.leafReviewersOf(path);
    areas.set(people.join(), { people, files: (areas.get(people.join())?.files ?? 0) + 1 });
  }
  const reviewers = [
    across((path) => owners.leafReviewersOf(path)),
    across((path) => owners.reviewersOf(path)),
  ];
  const approvers = [
    across((path) => owners.leafApproversOf(path)),
    across((path) => owners.approversOf(path)),
  ];
  return {
    required: across((path) => owners.requiredReviewersOf(path)),
    areas: [...areas.values()]
      .sort((one, other) => other.files - one.files)
      .map(({ people }) => people),
    tiers: useApprovers ? [...reviewers, ...approvers] : reviewers,
  };
}

/** An order that is fixed for one pull request and differs between them. */
export function shuffled(logins: readonly Login[], { nodeId }: Pull): Login[] {
  return logins
    .map((login) => ({ login, rank: digest([nodeId, login]) }))
    .sort((one, other) => (one.rank < other.rank ? -1 : 1))
    .map(({ login }) => login);
}

/** One for each area that has nobody, then more up to `count`. `present` already review it. */
export function pick(
  pool: Pool,
  candidates: readonly Candidate[],
  present: readonly Login[],
  { count, maxCount }: ReviewersSettings,
): Candidate[] {
  const free = candidates
    .filter(({ isBusy }) => !isBusy)
    .sort((one, other) => one.openReviews - other.openReviews);
  const chosen = new Set(present);
  const among = (people: readonly Login[]): Login[] =>
    free.map(({ login }) => login).filter((login) => people.includes(login));
  for (const area of pool.areas) {
    const [best] = among(area);
    if (best && chosen.size < maxCount && !area.some((login) => chosen.has(login)))
      chosen.add(best);
  }
  for (const login of pool.tiers.flatMap(among)) {
    if (chosen.size < Math.min(count, maxCount)) chosen.add(login);
  }
  return [
    ...candidates.filter(({ login }) => pool.required.includes(login)),
    ...free.filter(({ login }) => chosen.has(login) && !pool.required.includes(login)),
  ];
}
