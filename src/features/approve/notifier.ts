import type { Blocker, Context } from "../../model/feature.ts";
import { fileUrl } from "../../model/thread.ts";
import { code, link, plural, series } from "../../text/markdown.ts";
import { bullets, named } from "../wording.ts";
import type { ApprovalReport, Approve, AreaReport } from "./types.ts";

const MAX_AREAS_SHOWN = 60;

/** The opening of the status comment. Its first line and `META` are Prow's, for scripts. */
export function notifier(
  context: Context<Approve>,
  report: ApprovalReport,
  blockers: readonly Blocker[],
): string {
  const approvers = report.approvers.map(({ login, isAuthor, url }) => {
    const name = url ? link(code(login), url) : code(login);
    return isAuthor ? `${name} (the author)` : name;
  });
  const areas = report.areas.toSorted(
    (one, other) => Math.sign(other.uncovered) - Math.sign(one.uncovered),
  );
  const covered = areas.filter(({ uncovered }) => uncovered === 0).length;
  return [
    `[APPROVALNOTIFIER] This PR is **${report.isApproved ? "" : "NOT "}APPROVED**`,
    approvers.length > 0 &&
      `Approved by ${series(approvers, "and", 30)}${report.isRepair ? ", as the repair of a broken file" : ""}.`,
    report.waived && `Approval is waived ${report.waived}.`,
    report.carriedFrom &&
      `The approval of this commit is carried over from ${code(report.carriedFrom)}.`,
    ...blockers.map(({ reason, nextStep }) => `${reason} ${nextStep}`),
    areas.length > 0 &&
      !report.waived &&
      !report.carriedFrom &&
      context.thread.revision.diff.isWhole &&
      `<details${report.isApproved ? "" : " open"}><summary>${covered} of ${plural(areas.length, "area")} approved</summary>\n\n` +
        `${bullets(
          areas.map((area) => areaLine(context, area)),
          MAX_AREAS_SHOWN,
        )}\n\n` +
        "Approvers comment `/approve`, and `/approve cancel` to take it back.\n</details>",
    `<!-- META=${JSON.stringify({ approvers: report.suggested })} -->`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function areaLine({ repo, thread }: Context<Approve>, area: AreaReport): string {
  const { ownersFile, files, uncovered, coveredBy, canApprove } = area;
  const name = ownersFile
    ? link(
        /^[a-z\d./-]+$/i.test(ownersFile) ? ownersFile : code(ownersFile),
        fileUrl(repo, thread.base.ref, ownersFile),
      )
    : thread.policy.hasOwners
      ? "Files without an approver"
      : "The whole repository, which has no OWNERS file";
  if (uncovered === 0) return `~~${name}~~ [${coveredBy.map(code).join(", ")}]`;
  const partly =
    coveredBy.length > 0 ? `${files - uncovered} approved by ${named(coveredBy)}, ` : "";
  const who = canApprove.length > 0 ? ` for ${named(canApprove, "or")}` : "";
  return `**${name}**: ${partly}${plural(uncovered, "file")} waiting${who}`;
}
