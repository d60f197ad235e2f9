import {
  cancelRun,
  type DispatchedRun,
  dispatchWorkflow,
  listDispatchedRuns,
  readDispatchedRun,
} from "../../github/dispatch.ts";
import { type GitHubError, isRefusal } from "../../github/errors.ts";
import { toLogin } from "../../model/people.ts";
import { DAY, MAX_READ_LAG, MINUTE } from "../../model/time.ts";
import type { Runtime } from "../../reconcile/runtime.ts";
import { put, table } from "../../storage/store.ts";
import { report } from "../reports.ts";
import { runOwners } from "../tables.ts";
import {
  ABSENT,
  type Ended,
  type Executor,
  ended,
  type Run,
  type Running,
  type Sighting,
} from "./executor.ts";

const EXAMPLE = "Bowsprit's config/examples/job-workflow.yml";
const CLOCK_SKEW = 5 * MINUTE;

const ENDINGS = new Map<string | null, Ended>([
  ["success", ended("SUCCESS")],
  ["failure", ended("FAILURE")],
  ["timed_out", ended("TIMED_OUT", "GitHub Actions timed the run out.")],
  // A person, a `concurrency` group and `timeout-minutes` all look the same, so none is retried.
  ["cancelled", ended("CANCELED", "The run was cancelled in GitHub Actions.")],
  ["startup_failure", ended("LOST", "GitHub Actions could not start the run.")],
  ["stale", ended("LOST", "GitHub Actions gave the run up as stale.")],
]);

/** Bowsprit's run ids by GitHub's, for workflows whose `run-name` leaves the id out. */
const runIds = table<string>("job-workflow-runs");

export function actionsExecutor(runtime: Runtime, workflow: string): Executor {
  return {
    lagMs: MAX_READ_LAG,
    pollMs: MINUTE,
    start: (run) => dispatch(runtime, workflow, run),
    async look(run) {
      if (!run.handle) return search(runtime, workflow, run);
      const github = runtime.app.installation(run.repo.installationId);
      const found = await readDispatchedRun(github, run.repo, run.handle);
      if (found) return toSighting(found);
      const isNew = runtime.now() < run.startedAt + MAX_READ_LAG;
      return isNew ? { kind: "running" } : ended("CANCELED", "The run was deleted.");
    },
    async stop(run) {
      const found: Sighting = run.handle
        ? { kind: "running", handle: run.handle }
        : await search(runtime, workflow, run);
      if (found.kind !== "running" || !found.handle) return found;
      const github = runtime.app.installation(run.repo.installationId);
      return (await cancelRun(github, run.repo, found.handle)) ? found : ended("CANCELED");
    },
  };
}

/** Takes in a `workflow_run` webhook. */
export async function noteWorkflowRun(
  runtime: Runtime,
  repoId: number,
  run: DispatchedRun,
): Promise<void> {
  if (run.event !== "workflow_dispatch") return;
  const id = idInTitle(run) ?? (await runtime.store.get(runIds, String(run.id)));
  const owner = id && (await runtime.store.get(runOwners, id));
  if (!owner || owner.repoId !== repoId || !(await isOwn(runtime, run))) return;
  const sighting = toSighting(run);
  await (sighting.kind === "ended"
    ? report(runtime, { ...owner, id }, "end", sighting)
    : report(runtime, { ...owner, id }, "start", sighting));
}

async function dispatch(runtime: Runtime, workflow: string, run: Run): Promise<Running | Ended> {
  const { repo } = run;
  const inputs = {
    id: run.id,
    title: `${run.job} for #${run.pullNumber}`,
    env: JSON.stringify(run.env),
    ...(run.handoverToken && { token: run.handoverToken }),
  };
  try {
    const github = runtime.app.installation(repo.installationId);
    const started = await dispatchWorkflow(github, repo, {
      workflow,
      ref: repo.defaultBranch,
      inputs,
    });
    if (!started) return { kind: "running" };
    const handle = String(started.id);
    await runtime.store.write([put(runIds, handle, run.id, run.timeoutMs + DAY)]);
    return { kind: "running", handle, logUrl: started.url };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return ended("ERROR", explainRefusal(error, workflow, repo.defaultBranch));
  }
}

function explainRefusal(
  { status, message }: GitHubError,
  workflow: string,
  branch: string,
): string {
  const path = `.github/workflows/${workflow}`;
  if (status === 404) return `${path} is not on ${branch}. Copy ${EXAMPLE} there and merge it.`;
  const refusal = `GitHub would not start ${path}: ${message.replace(/\.?$/, ".")}`;
  if (status === 403)
    return `${refusal} Check that Actions is on and that the App may write to it.`;
  if (/too large/i.test(message))
    return `${refusal} Shorten the job's env or its parents' outputs.`;
  if (!/input|workflow_dispatch/i.test(message) || /disabled/i.test(message)) return refusal;
  return `${refusal} On ${branch}, give it the on: and run-name: sections of ${EXAMPLE}.`;
}

async function search(runtime: Runtime, workflow: string, run: Run): Promise<Sighting> {
  const github = runtime.app.installation(run.repo.installationId);
  const since = run.startedAt - CLOCK_SKEW;
  const nameless: DispatchedRun[] = [];
  for await (const found of listDispatchedRuns(github, run.repo, workflow, since)) {
    if (!(await isOwn(runtime, found))) continue;
    const id = idInTitle(found);
    if (id === run.id) return toSighting(found);
    if (!id) nameless.push(found);
  }
  if (nameless.length === 0) return ABSENT;
  // A run that is still queued may not have its name yet.
  if (nameless.some(({ status }) => status === "queued")) return { kind: "running" };
  return ended(
    "ERROR",
    `The run cannot be found, because ${workflow} does not put the id input in its run-name. Copy that line from ${EXAMPLE}.`,
  );
}

function idInTitle({ display_title = "" }: DispatchedRun): string | undefined {
  return display_title.match(/[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g)?.at(-1);
}

/** Anyone with write access can dispatch a run with the same title. */
async function isOwn({ app }: Runtime, { actor }: DispatchedRun): Promise<boolean> {
  return toLogin(actor) === (await app.login());
}

function toSighting({ id, status, conclusion, html_url: logUrl }: DispatchedRun): Running | Ended {
  if (status !== "completed") return { kind: "running", handle: String(id), logUrl };
  const untested = ended("ERROR", `The run ended as ${conclusion}, so it tested nothing.`);
  return { ...(ENDINGS.get(conclusion) ?? untested), logUrl };
}
