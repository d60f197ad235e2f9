import type { Refs } from "../../model/builds.ts";
import type { FeatureKey, Parts } from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import type { Repo, ThreadRef } from "../../model/thread.ts";

/** A pull request that this one needs, directly or through others. */
export interface Dependency {
  /** Its `installationId` is this pull request's, through which it was read. */
  repo: Repo;
  number: number;
  url: string;
  title: string;
  author: Login;
  state: "open" | "closed" | "merged";
  head: { sha: string; ref: string };
  base: { ref: string; tip: string };
  /** It is open and needs this pull request too, so the two can only merge together. */
  isInCycle: boolean;
  /** Its head needs no `/ok-to-test` on this pull request. */
  isTrusted: boolean;
}

export interface Dependencies {
  /** Each after those that it needs. Merged ones are followed further only from a cycle. */
  all: Dependency[];
  /** Lines that cannot be resolved, and Markdown that says why. */
  unresolved: { line: string; why: string }[];
}

interface SeenHead {
  /** Names the pull request and its head. */
  mark: string;
  base: Dependency["base"];
}

/** What a pull request's own run tells those that depend on it. */
export interface Published {
  head: string;
  mayRun: boolean;
  /** Nothing but its cycle blocks it. */
  isReady: boolean;
  /** Once it has merged: whether it was until then. */
  isInCycle: boolean;
  /** Covers all else that they care about. */
  digest: string;
}

/**
 * Its blockers have the kinds `dependency` (open, and has to merge first), `cycle` (has to merge
 * together with this one, and is not ready) and `bad-dependency`.
 */
export type DependsOn = Parts<{
  state: {
    /** The open dependencies' heads at the last run. */
    seen: SeenHead[];
    /** Those that the `/ok-to-test` with this id covers. */
    vouched?: { by: string; heads: SeenHead[] };
  };
  data: Dependencies & {
    /** Members of the cycle that something else still blocks. */
    unready: Dependency[];
    dependents: ThreadRef[];
    published: Published | undefined;
  };
  report: Dependencies & { mayRun: boolean };
}>;

export const DEPENDS_ON: FeatureKey<DependsOn> = { name: "dependsOn" };

/** The checkouts that hold `own` and the open dependencies, each dependency before its dependent. */
export function withDependencies(
  own: Refs,
  dependencies: readonly Dependency[],
): { refs: Refs; extraRefs: Refs[] } {
  const refs: Refs = { ...own, pulls: [] };
  const checkouts = [refs];
  for (const { repo, base, number, head, author, title, state } of dependencies) {
    if (state !== "open") continue;
    let checkout = checkouts.find(
      (known) => known.repo.id === repo.id && known.base.ref === base.ref,
    );
    if (!checkout)
      checkouts.push((checkout = { repo, base: { ref: base.ref, sha: base.tip }, pulls: [] }));
    checkout.pulls.push({ number, sha: head.sha, author, title, headRef: head.ref });
  }
  refs.pulls.push(...own.pulls);
  return { refs, extraRefs: checkouts.slice(1) };
}
