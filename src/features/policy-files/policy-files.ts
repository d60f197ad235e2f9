import { CONFIG_PATH } from "../../config/files.ts";
import {
  type Blocker,
  type Context,
  DONE,
  type Feature,
  type Parts,
  type Wanted,
} from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import type { Annotation, CheckReport, Label } from "../../model/writes.ts";
import { plural } from "../../text/markdown.ts";
import type { FileProblem } from "../../text/yaml.ts";
import { type BlockerLabelState, blockerLabel } from "../blocker-label.ts";
import { bullets, problemLine } from "../wording.ts";

/** What the pull request's own copies of the config and of OWNERS files would do. */
export interface ChangedPolicy {
  changedFiles: number;
  /** The limit that the files pass together, such as `3,000 filters`. None is checked then. */
  passedLimit?: string;
  problems: FileProblem[];
  warnings: FileProblem[];
  /** It changes only files that are broken on the base, and leaves none of them broken. */
  isRepair: boolean;
}

export type PolicyFiles = Parts<{ state: BlockerLabelState; data: ChangedPolicy }>;

export const VERIFY_OWNERS = "verify-owners";

const CHECK_NAME = "bowsprit/policy-files";

const INVALID_OWNERS: Label = {
  name: "do-not-merge/invalid-owners-file",
  color: "e11d21",
  description: "A changed OWNERS file has a problem.",
};

function tooMuch({ data, thread }: Context<PolicyFiles>): Wanted<PolicyFiles> {
  const reason = `The OWNERS and config files that it changes hold over ${data.passedLimit} together, which is too much to check.`;
  const nextStep = "The author can split it.";
  return {
    checks: [
      {
        name: CHECK_NAME,
        state: "failure",
        title: "Too much to check",
        summary: `${reason} ${nextStep}`,
      },
    ],
    blockers: [{ kind: "breaks-policy", reason, nextStep, waitsFor: [thread.author] }],
  };
}

function findings({ data, repo, thread }: Context<PolicyFiles>): Wanted<PolicyFiles> {
  if (data.changedFiles === 0) return {};
  const { problems, warnings } = data;
  const describe = (problem: FileProblem): string => problemLine(repo, thread.head.sha, problem);
  const annotate = (found: FileProblem[], level: Annotation["level"]): Annotation[] =>
    found.map(({ file, line, cause }) => ({ path: file, line, level, message: cause }));
  const check: CheckReport = {
    name: CHECK_NAME,
    state: problems.length > 0 ? "failure" : "success",
    title:
      problems.length > 0
        ? plural(problems.length, "problem")
        : `${plural(data.changedFiles, "file")} checked`,
    summary:
      bullets([...problems, ...warnings].map(describe)) ||
      "The changed config and OWNERS files are valid.",
    annotations: [...annotate(problems, "failure"), ...annotate(warnings, "warning")],
  };
  const blockers = problems.slice(0, 10).map(
    (problem): Blocker => ({
      kind: "breaks-policy",
      reason: `This PR would leave a file broken. ${describe(problem)}`,
      nextStep: "The author can push a fix.",
      waitsFor: [thread.author],
      label: INVALID_OWNERS.name,
    }),
  );
  return { checks: [check], blockers };
}

function rule(context: Context<PolicyFiles>): Wanted<PolicyFiles> {
  const { problems, passedLimit } = context.data;
  return {
    ...(passedLimit ? tooMuch(context) : findings(context)),
    ...blockerLabel(
      context,
      INVALID_OWNERS,
      problems.some(({ file }) => file !== CONFIG_PATH),
    ),
  };
}

export const policyFiles: Feature<PolicyFiles> = {
  name: "policyFiles",
  summary: "Checks the config and the OWNERS files that a pull request changes.",
  runsOn: "open pull requests",
  settings: section({}),
  initialState: () => ({}),
  commands: [
    {
      names: [VERIFY_OWNERS],
      usage: ["/verify-owners"],
      description: "Checks the changed OWNERS files again, and looks up their new people afresh.",
      who: "Anyone",
      run: () => DONE,
    },
  ],
  rule,
};
