import { z } from "zod";
import type { Context, Feature, Parts, Wanted } from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import { digest } from "../../text/digest.ts";
import { prowReport, zuulReport } from "./render.ts";
import { jobResults, type Row, workflowResults } from "./rows.ts";

const settings = section({
  format: z
    .enum(["prow", "zuul"])
    .default("prow")
    .describe("Prow's table of failures, or Zuul's line for each job with its duration."),
});

interface ReportState {
  /** Unset until the first look. */
  sha?: string;
  /** Each stays while its job runs again, until there is a new result. */
  failures: Row[];
  /** Unset while there is no comment. */
  edition?: string;
}

type TestReport = Parts<{ settings: z.infer<typeof settings>; state: ReportState }>;

function rule(context: Context<TestReport>): Wanted<TestReport> {
  const { state, thread } = context;
  const rows = [...jobResults(context), ...workflowResults(context)];
  const earlier = state.sha === thread.head.sha ? state.failures : [];
  const failures = rows.flatMap((row) => {
    if (row.state === "failed") return [row];
    return earlier.find(({ name }) => name === row.name && row.state === "running") ?? [];
  });
  const news = failures.filter(({ id }) => !earlier.some((known) => known.id === id));
  // Failures that were there before the first look are old news, as on installing the App.
  if (news.length > 0 && state.sha !== undefined) state.edition = digest(news.map(({ id }) => id));
  if (failures.length === 0 || context.isShadow) state.edition = undefined;
  state.sha = thread.head.sha;
  state.failures = failures;

  const { edition } = state;
  if (!edition) return { comments: [{ name: "test-report", body: undefined }] };
  const body =
    context.settings.format === "zuul" ? zuulReport(context, rows) : prowReport(context, failures);
  return { comments: [{ name: "test-report", body, edition }] };
}

export const testReport: Feature<TestReport> = {
  name: "testReport",
  summary:
    "Keeps one comment about failed jobs. A new failure posts it anew, and it goes when all have passed.",
  runsOn: "open pull requests",
  settings,
  initialState: () => ({ failures: [] }),
  rule,
};
