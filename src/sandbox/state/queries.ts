import picomatch from "picomatch";
import { type Commit, readCommit } from "../git/commits.ts";
import { ApiError } from "./errors.ts";
import { present, type View } from "./history.ts";
import type {
  BranchRule,
  CheckRun,
  CheckSuite,
  Issue,
  Label,
  Progress,
  Pull,
  Repo,
  Status,
} from "./types.ts";

export const BRANCHES = "refs/heads/";
export const MAX_PULL_FILES = 3000;
export const MAX_PULL_COMMITS = 250;

export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

export function branchTip(repo: Repo, branch: string, view = present): string | undefined {
  return view.see(repo.refs.get(BRANCHES + branch))?.oid;
}

/** Takes an object id, `HEAD`, or a ref under any of its short names. */
export function resolveName(repo: Repo, name: string, view = present): string {
  if (name === "HEAD") return branchTip(repo, repo.defaultBranch, view) ?? name;
  const refs = ["", "refs/", BRANCHES, "refs/tags/"].map((prefix) =>
    view.see(repo.refs.get(prefix + name)),
  );
  return refs.find(Boolean)?.oid ?? name;
}

export async function findCommit(
  repo: Repo,
  name: string,
  view = present,
): Promise<Commit | undefined> {
  const oid = resolveName(repo, name, view);
  const object = await repo.git.read(oid);
  if (object?.type === "tag") return findCommit(repo, object.data.toString("latin1", 7, 47));
  return object?.type === "commit" ? readCommit(repo.git, oid) : undefined;
}

export async function requireCommit(repo: Repo, name: string, view = present): Promise<Commit> {
  const commit = await findCommit(repo, name, view);
  if (!commit) throw new ApiError(422, `No commit found for SHA: ${name}`);
  return commit;
}

export function pullsOf(repo: Repo, view = present): Pull[] {
  return view.all(repo.issues.filter((issue) => issue.type === "PullRequest"));
}

export function openPulls(repo: Repo, view = present): Pull[] {
  return pullsOf(repo, view).filter(({ state }) => state === "open");
}

export function findIssue(repo: Repo, number: number, view: View): Issue | Pull | undefined {
  return view.see(repo.issues[number - 1]);
}

export function findLabel(repo: Repo, name: string, view = present): Label | undefined {
  return view.all(repo.labels).find((label) => sameName(label.name, name));
}

export function rulesFor(repo: Repo, branch: string): BranchRule[] {
  return repo.rules.filter((rule) => picomatch.isMatch(branch, rule.branch));
}

export function suitesOn(repo: Repo, oid: string, view = present): CheckSuite[] {
  return view.all(repo.suites.get(oid) ?? []);
}

export function latestRuns(suite: CheckSuite, view = present): CheckRun[] {
  return [...new Map(view.all(suite.runs).map((run) => [run.name, run])).values()];
}

export function latestStatuses(repo: Repo, oid: string, view = present): Status[] {
  const statuses = view.all(repo.statuses.get(oid) ?? []);
  return [...new Map(statuses.map((status) => [status.context.toLowerCase(), status])).values()];
}

/** What a pull request shows for its head. Dispatched runs are left out, as on GitHub. */
export function rollup(repo: Repo, oid: string, view = present): (CheckRun | Status)[] {
  const runs = suitesOn(repo, oid, view)
    .filter((suite) => suite.workflowRun?.event !== "workflow_dispatch")
    .flatMap((suite) => latestRuns(suite, view));
  return [...runs, ...latestStatuses(repo, oid, view)];
}

export function passed({ conclusion }: Progress): boolean {
  return conclusion === "success" || conclusion === "neutral" || conclusion === "skipped";
}

export function combinedState(results: (CheckRun | Status)[]): "failure" | "pending" | "success" {
  const states = results.map((result) => {
    if (result.type === "StatusContext") return result.state;
    if (!result.conclusion) return "pending";
    return passed(result) ? "success" : "failure";
  });
  if (states.includes("failure") || states.includes("error")) return "failure";
  return states.length === 0 || states.includes("pending") ? "pending" : "success";
}

export function combinedProgress(runs: readonly CheckRun[]): Progress {
  if (runs.every(({ status }) => status === "queued"))
    return { status: "queued", conclusion: null };
  if (runs.some(({ conclusion }) => !conclusion))
    return { status: "in_progress", conclusion: null };
  const worst =
    runs.find((run) => run.conclusion === "failure") ?? runs.find((run) => !passed(run));
  const best = runs.find((run) => run.conclusion === "success") ?? runs[0];
  return { status: "completed", conclusion: (worst ?? best)?.conclusion ?? null };
}

export function suiteProgress(suite: CheckSuite, view = present): Progress {
  const { status, conclusion } =
    view.see(suite.workflowRun) ?? combinedProgress(latestRuns(suite, view));
  return { status, conclusion };
}
