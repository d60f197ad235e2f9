import type { Blocker, Context, Feature, Parts, Wanted } from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import type { Annotation, CheckReport } from "../../model/writes.ts";
import { plural } from "../../text/markdown.ts";
import type { FileProblem } from "../../text/yaml.ts";
import { bullets, problemLine } from "../wording.ts";

/** What the pull request's own copies of the config and of OWNERS files would do. */
export interface ChangedPolicy {
  checkedFiles: number;
  problems: FileProblem[];
  warnings: FileProblem[];
  /** It changes only files that are broken on the base, and leaves none of them broken. */
  isRepair: boolean;
}

export type PolicyFiles = Parts<{ data: ChangedPolicy }>;

const CHECK_NAME = "bowsprit/policy-files";

function rule({ data, repo, thread }: Context<PolicyFiles>): Wanted<PolicyFiles> {
  if (data.checkedFiles === 0) return {};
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
        : `${plural(data.checkedFiles, "file")} checked`,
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
    }),
  );
  return { checks: [check], blockers };
}

export const policyFiles: Feature<PolicyFiles> = {
  name: "policyFiles",
  summary: "Checks the config and the OWNERS files that a pull request changes.",
  runsOn: "open pull requests",
  settings: section({}),
  rule,
};
