import { CONFIG_PATH } from "../../config/files.ts";
import type { FileText } from "../../github/git-data.ts";
import { changedPaths } from "../../model/thread.ts";
import { isOwnersFile } from "../../owners/paths.ts";
import { type Verification, verifyOwnersFile } from "../../owners/verify.ts";
import type { FeatureWithIo, LoadContext } from "../../reconcile/feature-io.ts";
import { readPolicyFiles } from "../../reconcile/read/policy.ts";
import { type PolicyFiles, policyFiles } from "./policy-files.ts";

type Findings = Pick<Verification, "problems" | "warnings">;

function verify(context: LoadContext<PolicyFiles>, path: string, text: FileText): Findings {
  if (path === CONFIG_PATH) {
    const shared = context.configFiles.filter(({ name }) => name !== CONFIG_PATH);
    const { problems } = context.runtime.configReader.parse([...shared, { name: path, text }]);
    return { problems: problems.filter(({ file }) => file === path), warnings: [] };
  }
  if (typeof text === "string") return verifyOwnersFile(path, text);
  return { problems: [{ file: path, line: 1, cause: text.unreadable }], warnings: [] };
}

function isBrokenOnBase({ config, thread, repo }: LoadContext<PolicyFiles>, path: string): boolean {
  const problems =
    path === CONFIG_PATH && thread.base.ref === repo.defaultBranch
      ? config.problems
      : thread.policy.owners.problemsOf(path);
  return problems.some(({ file }) => file === path);
}

export const policyFilesWithIo: FeatureWithIo<PolicyFiles> = {
  ...policyFiles,
  async load(context) {
    const { diff } = context.thread.revision;
    const changed = diff.files.flatMap(({ path, status, blob }): [string, string][] =>
      (path === CONFIG_PATH || isOwnersFile(path)) && status !== "removed" && blob
        ? [[path, blob]]
        : [],
    );
    const texts = await readPolicyFiles(context, changed);
    const findings = [...texts].map(([path, text]) => verify(context, path, text));
    const problems = findings.flatMap((found) => found.problems);
    const paths = changedPaths(diff);
    return {
      checkedFiles: changed.length,
      problems,
      warnings: findings.flatMap((found) => found.warnings),
      isRepair:
        diff.isWhole &&
        paths.length > 0 &&
        problems.length === 0 &&
        paths.every((path) => isBrokenOnBase(context, path)),
    };
  },
};
