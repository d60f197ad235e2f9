import { MAX_CHECK_SUMMARY } from "../../../model/writes.ts";
import {
  compareCrds,
  diffDigest,
  type Policy,
  renderMarkdown,
  type SourceFile,
} from "../../../semver/index.ts";
import { buildReport, type Report } from "../../../semver/report.ts";
import type { FileProblem } from "../../../text/yaml.ts";
import type { Assessment } from "../types.ts";

export interface Job {
  base: SourceFile[];
  head: SourceFile[];
  unchanged: SourceFile[];
  unreadable: FileProblem[];
  policy: Policy;
}

export type Result = Assessment & Pick<Report, "wantsContext">;

/** GitHub takes this many annotations with a check. */
const MAX_CHANGES_KEPT = 50;
const ROOM_FOR_OVERRIDE = 2000;

export default function analyse({ base, head, unchanged, unreadable, policy }: Job): Result {
  const { touched, changes, problems, wantsContext } = compareCrds(
    base,
    head,
    undefined,
    unchanged,
  );
  const report = buildReport(
    {
      touched: touched || unreadable.length > 0,
      changes,
      problems: [...unreadable, ...problems],
      wantsContext,
    },
    policy,
  );
  return {
    ...report,
    changes: report.changes.slice(0, MAX_CHANGES_KEPT),
    problems: report.problems.slice(0, MAX_CHANGES_KEPT),
    changeCount: report.changes.length,
    markdown: renderMarkdown(report, { maxLength: MAX_CHECK_SUMMARY - ROOM_FOR_OVERRIDE }),
    digest: diffDigest(report),
  };
}
