import type { Check } from "../../model/checks.ts";
import type { Blocker, Parts } from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import type { Pull } from "../../model/thread.ts";
import type { ApprovalReport } from "../approve/types.ts";
import type { Dependency } from "../depends-on/types.ts";
import type { JobStatus } from "../jobs/types.ts";
import type { Semver } from "../semver/types.ts";

/** Another repository that a stored text or list may name. Each view checks who may see it. */
export interface Mention {
  id?: number;
  owner: string;
  name: string;
  isPrivate: boolean;
}

/** A pull request as lists show it. */
export interface PullLine
  extends Pick<Pull, "number" | "title" | "author" | "state" | "isDraft" | "labels" | "createdAt"> {
  blockers: Blocker[];
  requestedReviewers: Login[];
  /** The key of the merge queue that it is in. */
  queue?: string;
  mentions: Mention[];
}

/** What other CI systems reported on one head, earlier attempts included. */
export interface TestedCommit {
  sha: string;
  seenAt: number;
  checks: Pick<Check, "id" | "name" | "state" | "url" | "at">[];
}

/** The rest of a pull request's own page. */
export interface PullDetails extends Pick<Pull, "url" | "head" | "size" | "merged"> {
  base: string;
  isShadow: boolean;
  notes: string[];
  approval?: ApprovalReport;
  lgtmBy: Login[];
  semver: Semver["report"];
  dependencies: Dependency[];
  jobs: Pick<JobStatus, "name" | "state" | "isRequired" | "buildId" | "isFlaky" | "overriddenBy">[];
  /** Oldest first. */
  commits: TestedCommit[];
}

export interface PullPage {
  line: PullLine;
  details: PullDetails;
}

export type Pages = Parts<{
  /** As the last run left it. */
  data: PullPage | undefined;
  report: PullPage;
}>;

export const PAGES = "pages";

/** Stands for a blocker's kind where nothing blocks. */
export const READY = "ready";

export function kindsOf({ blockers }: Pick<PullLine, "blockers">): string[] {
  return blockers.length > 0 ? [...new Set(blockers.map(({ kind }) => kind))] : [READY];
}

/** Everyone but the author who has something to do. A draft waits only for those it has asked. */
export function awaited(
  line: Pick<PullLine, "author" | "isDraft" | "blockers" | "requestedReviewers">,
): Login[] {
  const named = line.isDraft ? [] : line.blockers.flatMap(({ waitsFor = [] }) => waitsFor);
  return [...new Set([...line.requestedReviewers, ...named])].filter((one) => one !== line.author);
}
