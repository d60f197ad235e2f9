import { posix } from "node:path";
import type { Context, Probot } from "probot";
import {
  type Check,
  type CheckResults,
  checkRunState,
  statusState,
  workflowRunState,
} from "../src/model/checks.ts";
import type { Fact } from "../src/model/inbox.ts";
import { toLogin } from "../src/model/people.ts";
import type { Runtime } from "../src/reconcile/runtime.ts";
import { pullsWithHead } from "../src/reconcile/tables.ts";
import { deliver, type Webhook } from "./delivery.ts";

export function handleCi(probot: Probot, runtime: Runtime): void {
  /** For a fork's commit the payload names no pull request, so the index by head finds them. */
  async function tell(webhook: Webhook, sha: string, fact: Fact): Promise<void> {
    const pulls = await runtime.store.list(pullsWithHead(webhook.payload.repository.id, sha));
    await Promise.all(pulls.map(({ value: number }) => deliver(runtime, webhook, number, [fact])));
  }
  const report = (webhook: Webhook, sha: string, results: Partial<CheckResults>): Promise<void> =>
    tell(webhook, sha, { kind: "results", results: { checks: [], workflowRuns: [], ...results } });
  function pressButton(webhook: Webhook, sha: string, checkName?: string): Promise<void> {
    const by = toLogin(webhook.payload.sender);
    const stamp = { id: `button:${webhook.id}`, by, at: runtime.now() };
    const event = { kind: "rerun-button", ...stamp, checkName, sha } as const;
    return tell(webhook, sha, { kind: "event", event });
  }

  probot.on("check_run", async (context) => {
    const { action, check_run: run } = context.payload;
    if (run.app?.id !== runtime.app.id) {
      await report(context, run.head_sha, { checks: [toCheck(run)] });
    } else if (action === "rerequested") {
      await pressButton(context, run.head_sha, run.name);
    }
  });

  probot.on("check_suite.rerequested", async (context) => {
    const { app, head_sha: sha } = context.payload.check_suite;
    if (app.id === runtime.app.id) await pressButton(context, sha);
  });

  probot.on("status", async (context) => {
    const { id, sha, context: name, state, target_url, created_at, sender } = context.payload;
    const check: Check = {
      id: `status:${name.toLowerCase()}`,
      name,
      sha,
      state: statusState(state),
      url: target_url ?? undefined,
      by: toLogin(sender),
      at: Date.parse(created_at),
      serial: Number(id),
    };
    await report(context, sha, { checks: [check] });
  });

  probot.on("workflow_run", async (context) => {
    const { workflow_run: run, workflow } = context.payload;
    const workflowRun = {
      id: run.id,
      suiteId: run.check_suite_id,
      sha: run.head_sha,
      name: workflow?.name ?? run.name ?? run.path,
      file: posix.basename(run.path),
      event: run.event,
      attempt: run.run_attempt,
      state: workflowRunState(run.status, run.conclusion),
      url: run.html_url,
      at: Date.parse(run.created_at),
    };
    await report(context, run.head_sha, { workflowRuns: [workflowRun] });
  });
}

function toCheck(run: Context<"check_run">["payload"]["check_run"]): Check {
  return {
    id: `check:${run.id}`,
    name: run.name,
    sha: run.head_sha,
    state: checkRunState(run.status, run.conclusion),
    url: run.details_url || undefined,
    by: `${run.app?.slug}[bot]`,
    at: Date.parse(run.started_at) || 0,
    completedAt: run.completed_at ? Date.parse(run.completed_at) : undefined,
    checkRun: { id: run.id, appId: run.app?.id ?? 0, suiteId: run.check_suite.id ?? 0 },
  };
}
