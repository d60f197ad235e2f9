import type { Probot } from "probot";
import { noteWorkflowRun } from "../src/jobs/executors/actions.ts";
import type { Runtime } from "../src/reconcile/runtime.ts";

/** A dispatched run belongs to the default branch's commit, so only its id leads to its build. */
export function handleBuilds(probot: Probot, runtime: Runtime): void {
  probot.on(["workflow_run.in_progress", "workflow_run.completed"], ({ payload }) =>
    noteWorkflowRun(runtime, payload.repository.id, payload.workflow_run),
  );
}
