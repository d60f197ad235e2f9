import { z } from "zod";
import type { Parts } from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import { section, userLogin } from "../../model/settings.ts";
import type { Account } from "../../model/writes.ts";

/** GitHub's limit on a pull request's reviewers. */
export const MAX_REVIEWERS = 15;

const count = z.int().min(0).max(MAX_REVIEWERS);

export const settings = section({
  count: count.default(2).describe("How many reviewers a PR should have at least."),
  maxCount: count
    .default(10)
    .describe(
      "The most to pick when a PR spans many OWNERS files. Required reviewers come on top.",
    ),
  useApprovers: z.boolean().default(true).describe("Pick approvers when reviewers run out."),
  skipBusy: z
    .boolean()
    .default(false)
    .describe("Pass over people whose GitHub status says busy. It costs one request per PR."),
  ignoreAuthors: z
    .array(userLogin)
    .default([])
    .describe("Authors whose PRs get no automatic request, such as `renovate[bot]`."),
});

export type ReviewersSettings = z.infer<typeof settings>;

/** A collaborator whom OWNERS names. */
export interface Candidate extends Account {
  openReviews: number;
  isBusy: boolean;
}

export type Reviewers = Parts<{
  settings: ReviewersSettings;
  state: {
    hasAsked: boolean;
    /** Asked by the App, and not shown by a read yet. */
    unseen: Login[];
    /** Those whose count of open reviews includes this pull request. */
    counted: Login[];
  };
  /** Undefined unless reviewers are about to be picked. */
  data: Candidate[] | undefined;
  report: { added: Login[]; removed: Login[] };
}>;
