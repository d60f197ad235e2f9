import type { PullContext } from "../../model/feature.ts";
import { dashboardPath, pullPath } from "../../model/paths.ts";
import { isApp } from "../../model/people.ts";
import { code, link, markdownTable, plural } from "../../text/markdown.ts";
import { timeTaken } from "../jobs/durations.ts";
import { pagesUrl } from "../pages/links.ts";
import { testCommand } from "../wording.ts";
import type { Row } from "./rows.ts";

/** Keeps the footer and Prow's marker within a comment's length. */
const MAX_ROWS = 100;

export function prowReport(context: PullContext, failures: readonly Row[]): string {
  const { author, head } = context.thread;
  const rows = failures
    .slice(0, MAX_ROWS)
    .map(({ name, url = "", result, isRequired }) => [
      code(name),
      head.sha,
      url ? link("link", url) + (result === "FAILURE" ? "" : ` ${result}`) : String(result),
      String(isRequired),
      testCommand(name),
    ]);
  return withFooter(context, failures, [
    `${isApp(author) ? code(author) : `@${author}`}: ${plural(failures.length, "test")} **failed**. ` +
      "Comment `/retest` to run what failed again, or `/retest-required` for only the required ones.",
    markdownTable(["Test name", "Commit", "Details", "Required", "Rerun command"], rows),
  ]);
}

/** Zuul lists every job. A failure that is being run again keeps the comment, but not its line. */
export function zuulReport(context: PullContext, rows: readonly Row[]): string {
  const failures = rows.filter(({ state }) => state === "failed");
  const heading = failures.some(({ isRequired }) => isRequired)
    ? "Build failed."
    : failures.length > 0
      ? "Only non-voting jobs failed."
      : "The failed jobs are running again.";
  const shown = rows.length > MAX_ROWS ? rows.filter(({ state }) => state !== "passed") : rows;
  return withFooter(context, shown, [
    `${heading} Comment \`recheck\` to run all jobs again, or \`/retest\` for those that failed.`,
    shown.slice(0, MAX_ROWS).map(zuulLine).join("\n"),
  ]);
}

function zuulLine(row: Row): string {
  const { name, url = "", state, result, detail, isRequired } = row;
  const [emoji, word] = !result
    ? ["hourglass", "RUNNING"]
    : result === "SUCCESS"
      ? ["heavy_check_mark", result]
      : result === "SKIPPED" || state === "waived"
        ? ["warning", result]
        : ["x", `**${result}**`];
  const remarks = [
    detail && ` ${code(detail)}`,
    timeTaken(row),
    !isRequired && " (non-voting)",
    state === "waived" && (isRequired ? " (overridden)" : " (skipped)"),
  ];
  return `:${emoji}: ${link(code(name), url)} ${word}${remarks.filter(Boolean).join("")}`;
}

function pageLinks(context: PullContext): string[] {
  const { repo, thread } = context;
  const pages = pagesUrl(context);
  if (!pages) return [];
  const history = link("Full PR test history", pages + pullPath(repo, thread.number));
  return [`${history}. ${link("Your PR dashboard", pages + dashboardPath(thread.author))}.`];
}

function withFooter(context: PullContext, rows: readonly Row[], parts: readonly string[]): string {
  return [
    ...parts,
    ...(rows.length > MAX_ROWS ? [`${rows.length - MAX_ROWS} more are not shown.`] : []),
    ...pageLinks(context),
    "<!-- test report -->",
  ].join("\n\n");
}
