import type { Context } from "../../model/feature.ts";
import { fullName } from "../../model/thread.ts";
import { approve } from "../approve/approve.ts";
import { DEPENDS_ON } from "../depends-on/types.ts";
import { JOBS } from "../jobs/types.ts";
import { lgtm } from "../lgtm/lgtm.ts";
import { MERGE } from "../merge/types.ts";
import { semver } from "../semver/semver.ts";
import type { Mention, Pages, PullDetails, PullPage, TestedCommit } from "./types.ts";

const COMMITS_KEPT = 10;
const CHECKS_KEPT = 200;
const MENTIONS_KEPT = 200;

type Findings = Pick<PullDetails, "approval" | "lgtmBy" | "semver" | "jobs">;

function findingsOf(context: Context<Pages>): Findings {
  const jobs = context.reportOf(JOBS)?.jobs ?? [];
  return {
    approval: context.reportOf(approve),
    lgtmBy: context.reportOf(lgtm)?.by ?? [],
    semver: context.reportOf(semver),
    jobs: jobs.map(({ name, state, isRequired, buildId, isFlaky, overriddenBy }) => ({
      name,
      state,
      isRequired,
      buildId,
      isFlaky,
      overriddenBy,
    })),
  };
}

/** GitHub's read holds only the head's latest attempts, so the earlier ones are carried along. */
function testedCommits({ thread, data, now }: Context<Pages>): TestedCommit[] {
  const { sha } = thread.head;
  const earlier = data?.details.commits ?? [];
  const { seenAt = now, checks = [] } = earlier.find((commit) => commit.sha === sha) ?? {};
  const latest = thread.checks.map(({ id, name, state, url, at }) => ({
    id,
    name,
    state,
    url,
    at,
  }));
  const replaced = checks.filter(
    ({ id, state }) => state !== "pending" && !latest.some((check) => check.id === id),
  );
  return [
    ...earlier.filter((commit) => commit.sha !== sha),
    { sha, seenAt, checks: [...replaced, ...latest].slice(-CHECKS_KEPT) },
  ].slice(-COMMITS_KEPT);
}

/** Earlier ones stay, since the audit trail goes on naming them. */
function mentionsOf({ repo, blockers, data }: Context<Pages>, details: PullDetails): Mention[] {
  const needed = details.dependencies.flatMap(({ repo: { id, owner, name, isPrivate } }) =>
    id === repo.id ? [] : { id, owner, name, isPrivate },
  );
  const quotesShared = JSON.stringify([blockers, details.notes]).includes(`${repo.owner}/.github:`);
  // A public repository's blockers never quote a private file.
  const shared = { owner: repo.owner, name: ".github", isPrivate: repo.isPrivate };
  const all: Mention[] = [
    ...(data?.line.mentions ?? []),
    ...needed,
    ...(quotesShared ? [shared] : []),
  ];
  const distinct = new Map(all.map((one) => [`${one.id} ${fullName(one)}`, one]));
  return [...distinct.values()].slice(-MENTIONS_KEPT);
}

/** What the rules found. A closed pull request keeps what they found while it was open. */
export function recordPage(context: Context<Pages>): PullPage {
  const { thread, data, isShadow } = context;
  const { number, title, author, state, isDraft, labels, createdAt } = thread;
  const enrolment = context.of(MERGE)?.state.enrolment;
  const isQueued = enrolment !== undefined;
  const details: PullDetails = {
    ...((state !== "open" && data?.details) || findingsOf(context)),
    url: thread.url,
    head: thread.head,
    base: thread.base.ref,
    size: thread.size,
    merged: thread.merged,
    isShadow,
    // The queue's note, which comes last, counts other repositories' pull requests too.
    notes: context.notes.slice(0, isQueued ? -1 : undefined),
    dependencies: context.reportOf(DEPENDS_ON)?.all ?? [],
    commits: testedCommits(context),
  };
  const line = {
    number,
    title,
    author,
    state,
    isDraft,
    labels,
    createdAt,
    blockers: state === "open" ? [...context.blockers] : [],
    requestedReviewers: thread.requestedReviewers,
    queue: enrolment?.queue,
    mentions: mentionsOf(context, details),
  };
  return { line, details };
}
