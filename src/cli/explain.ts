import { blockerList } from "../features/gate/gate.ts";
import { type Explanation, explain } from "../reconcile/explain.ts";
import { formatOption, printMarkdown, subcommand } from "./command.ts";
import { findRepo, withReadOnlyRuntime } from "./connect.ts";

const HELP = `It takes the same environment as 'bowsprit serve', and works while the App runs.

Examples:
  bowsprit explain https://github.com/example/operator/pull/12
  bowsprit explain example/operator#12 --format json`;

const PULL = /([\w.-]+)\/([\w.-]+)(?:\/pulls?\/|#)(\d+)/;

export async function run(args: string[]): Promise<void> {
  const command = subcommand("explain", "Decide for a pull request, and write nothing.", HELP)
    .argument("<PR_URL>")
    .addOption(formatOption())
    .parse(args, { from: "user" });
  const [, owner, name, number] = PULL.exec(command.args[0] ?? "") ?? [];
  if (!owner || !name)
    throw new Error("Name the pull request by its URL, or as OWNER/REPO#NUMBER.");
  const explanation = await withReadOnlyRuntime(async (runtime) =>
    explain(runtime, await findRepo(runtime, { owner, name }), Number(number)),
  );
  if (!explanation) throw new Error(`${owner}/${name} has no pull request ${number}.`);
  if (command.opts().format === "json") console.log(JSON.stringify(explanation, null, 2));
  else printMarkdown(describe(explanation));
}

function describe(explanation: Explanation): string {
  const { title, url, state, head, labels, blockers, notes, published, hasHistory } = explanation;
  const heading = `${title}\n${url} at ${head.slice(0, 7)}`;
  if (state !== "open") return `${heading}\n\nIt is ${state}.`;
  const noHistory =
    "The App's store has no record of this PR. Check REDIS_URL and BOWSPRIT_DATA_DIR.";
  if (published) return `${heading}\n\n${noHistory} Its gate check says:\n\n${published}`;
  return [
    `${heading}\nLabels: ${labels.join(", ") || "none"}`,
    blockers.length > 0 ? `It waits for:\n${blockerList(blockers)}` : "Nothing blocks this PR.",
    ...notes,
    explanation.isShadow &&
      "The repository is in shadow mode, so none of this is written to GitHub.",
    !hasHistory && `${noHistory} Earlier approvals by comment are left out.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
