import { z } from "zod";
import type { Stamp } from "../../model/events.ts";
import type { Parts } from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import { section } from "../../model/settings.ts";

export const settings = section({
  survivesPush: z
    .enum(["areas", "always", "never"])
    .default("areas")
    .describe(
      "`areas` keeps an approval for the OWNERS areas that the PR touched when it was given.",
    ),
  authorApproves: z.boolean().default(true).describe("An author who is an approver counts as one."),
  issueRequired: z
    .boolean()
    .default(false)
    .describe("The description must name an issue, unless an approver says `/approve no-issue`."),
});

/** What an approval was given for. */
export interface Grant {
  sha: string;
  target: string;
  content: string;
  areas: string[];
  waivesIssue: boolean;
}

/** Approvers who turned out not to be collaborators. It only steers whom to suggest. */
export interface Outsiders {
  logins: Login[];
  candidatesDigest: string;
  at: number;
}

export interface AreaReport {
  /** Undefined where no OWNERS file is in charge. */
  ownersFile: string | undefined;
  files: number;
  uncovered: number;
  coveredBy: Login[];
  /** The nearest approvers of the uncovered files. */
  canApprove: Login[];
}

export interface ApprovalReport {
  isApproved: boolean;
  /** An admin approved a change that only repairs a broken file. */
  isRepair: boolean;
  /** Markdown that reads on from "waived", if the config spares this PR an approval. */
  waived?: string;
  /** The earlier bot whose approval of this head still counts. */
  carriedFrom?: Login;
  approvers: { login: Login; isAuthor: boolean; url?: string }[];
  areas: AreaReport[];
  /** The fewest people who could cover the rest. */
  suggested: Login[];
}

export type Approve = Parts<{
  settings: z.infer<typeof settings>;
  /** Each person's latest word. One without a grant is a withdrawal. */
  state: { words: (Stamp & { grant?: Grant })[]; outsiders?: Outsiders };
  data: Outsiders;
  report: ApprovalReport;
}>;
