import type { Blocker, Context } from "../../model/feature.ts";
import { changedPaths, MAX_PATH } from "../../model/thread.ts";
import { code, plural, series } from "../../text/markdown.ts";
import { describeProblem } from "../../text/yaml.ts";
import { named, problemLine } from "../wording.ts";
import type { ApprovalReport, Approve } from "./types.ts";

const ISSUE_REFERENCE = /#\d+|\/issues\/\d+/;

export function approvalBlockers(context: Context<Approve>, report: ApprovalReport): Blocker[] {
  const { thread, settings, state } = context;
  if (report.isRepair) return [];
  if (report.waived || report.carriedFrom) return brokenFiles(context);
  if (thread.revision.diff.hasOverlongPath) {
    const reason = `A changed path has over ${plural(MAX_PATH.characters, "character")} or ${MAX_PATH.folders} folders.`;
    return [{ kind: "too-large", reason, nextStep: "Shorten it." }];
  }
  if (!thread.revision.diff.isWhole) {
    const reason = `This PR changes ${plural(thread.size.files, "file")}, and GitHub does not list them all.`;
    return [
      { kind: "too-large", reason, nextStep: "Split it into PRs of fewer than 3,000 files." },
    ];
  }
  if (report.areas.length === 0) {
    return [{ kind: "approval", reason: "This PR changes no files.", nextStep: "Push a change." }];
  }
  const isIssueMissing =
    settings.issueRequired &&
    !ISSUE_REFERENCE.test(thread.body) &&
    !state.words.some(({ grant }) => grant?.waivesIssue);
  const issue: Blocker = {
    kind: "issue",
    reason: "The description names no issue.",
    nextStep: "Add one as `#N`, or ask an approver for `/approve no-issue`.",
  };
  return [
    ...brokenFiles(context),
    ...missingApproval(context, report),
    ...(isIssueMissing ? [issue] : []),
  ];
}

function brokenFiles({ thread, repo }: Context<Approve>): Blocker[] {
  const problems = changedPaths(thread.revision.diff).flatMap((path) =>
    thread.policy.owners.problemsOf(path),
  );
  const distinct = new Map(problems.map((problem) => [describeProblem(problem), problem]));
  return [...distinct.values()].slice(0, 20).map((problem) => ({
    kind: "broken-owners",
    reason: `Nobody can approve what a broken file governs. ${problemLine(repo, thread.base.ref, problem)}`,
    nextStep: "Repair it in a PR that changes nothing else. An admin's `/approve` passes that one.",
  }));
}

function missingApproval(
  { thread }: Context<Approve>,
  { areas, suggested }: ApprovalReport,
): Blocker[] {
  const open = areas.filter(({ uncovered }) => uncovered > 0);
  if (open.length === 0) return [];
  if (!thread.policy.hasOwners) {
    const nextStep = "Anyone with write access can comment `/approve`.";
    return [{ kind: "approval", reason: "Not approved.", nextStep }];
  }
  const { owners } = thread.policy;
  const unowned = changedPaths(thread.revision.diff).filter(
    (path) => owners.approversOf(path).length + owners.problemsOf(path).length === 0,
  );
  const askable = open.flatMap(({ ownersFile, canApprove }) =>
    ownersFile && canApprove.length > 0 ? [ownersFile] : [],
  );
  const blockers: Blocker[] = [];
  if (askable.length > 0) {
    blockers.push({
      kind: "approval",
      reason: `Not approved for ${series(askable.map(code))}.`,
      nextStep: `Ask ${named(suggested) || "an approver"} to comment \`/approve\`.`,
      waitsFor: suggested,
    });
  }
  if (unowned.length > 0) {
    blockers.push({
      kind: "unowned",
      reason: `No OWNERS file names an approver for ${series(unowned.map(code), "and", 5)}.`,
      nextStep: `Add approvers for them on ${code(thread.base.ref)}.`,
    });
  }
  return blockers;
}
