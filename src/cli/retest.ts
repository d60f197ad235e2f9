import { sameCheck } from "../features/checks/results.ts";
import { type TestCommands, testCommands } from "../features/test-commands/test-commands.ts";
import { chunks } from "../github/graphql.ts";
import type { PullSummary } from "../model/decision.ts";
import type { Fact } from "../model/inbox.ts";
import { fullName } from "../model/thread.ts";
import { post } from "../reconcile/inbox.ts";
import { isInShadow, storedConfig } from "../reconcile/read/repo.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { openPulls, records, repos, threadKey } from "../reconcile/tables.ts";
import { plural } from "../text/markdown.ts";
import { formatOption, printMarkdown, subcommand } from "./command.ts";
import { findRepo, repoArgument, withRuntime } from "./connect.ts";

const HELP = `JOB is a declared job or a workflow's job. Outside code still waits for /ok-to-test.
It takes the same environment as 'bowsprit serve', and works while the App runs.

Examples:
  bowsprit retest example/operator e2e --dry-run
  bowsprit retest example/operator e2e`;

const RECORDS_PER_READ = 100;

interface Order {
  owner: string;
  name: string;
  job: string;
  isDryRun: boolean;
}

export async function run(args: string[]): Promise<void> {
  const command = subcommand("retest", "Run a job again on every open PR where it failed.", HELP)
    .argument("<OWNER/REPO>")
    .argument("<JOB>")
    .option("--dry-run", "only list the pull requests")
    .addOption(formatOption())
    .parse(args, { from: "user" });
  const [repo, job = ""] = command.args;
  const { dryRun: isDryRun = false, format } = command.opts();
  const order = { ...repoArgument(repo), job, isDryRun };
  const found = await withRuntime((runtime) => retest(runtime, order));
  const pulls = found.map(({ number, title, head }) => ({ number, title, head }));
  if (format === "json") return console.log(JSON.stringify({ job, isDryRun, pulls }, null, 2));
  const lines = pulls.map(({ number, title }) => `#${number} ${title}`);
  const verb = isDryRun ? "Would ask" : "Asked";
  const total = `${verb} for ${job} on ${plural(pulls.length, "pull request")}.`;
  printMarkdown(
    pulls.length > 0 ? [...lines, total].join("\n") : `${job} has failed on no open pull request.`,
  );
}

/** Returns the pull requests that it asked, or in a dry run would ask. */
export async function retest(
  runtime: Runtime,
  { job, isDryRun, ...name }: Order,
): Promise<PullSummary[]> {
  const { id: repoId } = await findRepo(runtime, name);
  const row = await runtime.store.get(repos, String(repoId));
  if (!row) throw new Error(`The App's store has no record of ${fullName(name)}.`);
  if (!isDryRun && isInShadow(runtime, row, storedConfig(runtime, row))) {
    throw new Error(`${fullName(name)} is in shadow mode, where nothing is started.`);
  }
  const pulls = await whereFailed(runtime, repoId, job);
  const signal: TestCommands["signal"] = { retest: job };
  const facts: Fact[] = [
    { kind: "signal", feature: testCommands.name, signal },
    { kind: "refresh" },
  ];
  for (const { number } of isDryRun ? [] : pulls) {
    await post(runtime, { repoId, number }, facts, { background: true });
  }
  return pulls;
}

async function whereFailed(
  { store }: Runtime,
  repoId: number,
  job: string,
): Promise<PullSummary[]> {
  const open = (await store.list(openPulls(repoId))).map(({ value }) => value);
  const found: PullSummary[] = [];
  for (const pulls of chunks(open, RECORDS_PER_READ)) {
    const stored = await store.getMany(
      records,
      pulls.map(({ number }) => threadKey({ repoId, number })),
    );
    found.push(
      ...pulls.filter((_, index) => {
        const state = stored[index]?.features[testCommands.name] as
          | TestCommands["state"]
          | undefined;
        return state?.failed.some((name) => sameCheck(name, job));
      }),
    );
  }
  return found;
}
