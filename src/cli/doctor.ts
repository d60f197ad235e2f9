import type { Finding } from "../doctor/finding.ts";
import { diagnose } from "../doctor/index.ts";
import { formatOption, printMarkdown, subcommand } from "./command.ts";
import { repoArgument } from "./connect.ts";

const HELP = `It takes the same environment as 'bowsprit serve', works while the App runs, and changes nothing.
Exits 1 if a check fails. Warnings, and what it could not tell, do not count.

Examples:
  bowsprit doctor
  bowsprit doctor example/operator --branch release-1.4 --format json
  BOWSPRIT_ADMIN_TOKEN=$(gh auth token) bowsprit doctor example/operator`;

const LABELS = { ok: "ok", warn: "warning", fail: "FAILED", unknown: "could not tell" };

export async function run(args: string[]): Promise<void> {
  const command = subcommand("doctor", "Check the App's set-up, and say how to mend it.", HELP)
    .argument("[OWNER/REPO]", "also check this repository's branch rules")
    .option("--branch <NAME>", "the branch to check, in place of the default one")
    .addOption(formatOption())
    .parse(args, { from: "user" });
  const { branch, format } = command.opts<{ branch?: string; format: string }>();
  const repo = command.args.length > 0 ? repoArgument(command.args[0]) : undefined;
  if (branch && !repo) command.error("error: --branch needs OWNER/REPO");
  if (process.stderr.isTTY) console.error("Checking...");
  const checks = await diagnose(process.env, repo && { ...repo, branch });
  const isHealthy = checks.every(({ status }) => status !== "fail");
  if (format === "json") console.log(JSON.stringify({ ok: isHealthy, checks }, null, 2));
  else printMarkdown(checks.map(describe).join("\n"));
  if (!isHealthy) process.exitCode = 1;
}

function describe(finding: Finding): string {
  const start = `${finding.check.padEnd(15)}${LABELS[finding.status].padEnd(16)}`;
  const fix = finding.status === "ok" ? "" : `\n${" ".repeat(start.length)}${finding.fix}`;
  return start + finding.detail + fix;
}
