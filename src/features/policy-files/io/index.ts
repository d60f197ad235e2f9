import { CONFIG_PATH } from "../../../config/files.ts";
import { changedPaths } from "../../../model/thread.ts";
import { isOwnersFile } from "../../../owners/paths.ts";
import type { FeatureWithIo, LoadContext } from "../../../reconcile/feature-io.ts";
import { type PolicyFiles, policyFiles } from "../policy-files.ts";
import { findUnknownPeople } from "./people.ts";
import { type FileVersion, verifyWithinLimits } from "./verify.ts";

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
    const changed = diff.files.flatMap(({ path, status, blob }): FileVersion[] =>
      (path === CONFIG_PATH || isOwnersFile(path)) && status !== "removed" && blob
        ? [[path, blob]]
        : [],
    );
    const changedFiles = changed.length;
    const verified = await verifyWithinLimits(context, changed);
    if ("passedLimit" in verified)
      return { ...verified, changedFiles, problems: [], warnings: [], isRepair: false };
    const findings = [...verified.values(), await findUnknownPeople(context, verified)];
    const problems = findings.flatMap((found) => found.problems);
    const paths = changedPaths(diff);
    return {
      changedFiles,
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
