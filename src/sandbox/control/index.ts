import type { Context, Hono } from "hono";
import { z } from "zod";
import { deleteRepo, moveRepo } from "../behaviour/lifecycle.ts";
import { describePush, pushRef } from "../behaviour/pushes.ts";
import { concludeJob, concludeRun, latestJobs } from "../behaviour/runs.ts";
import { Faults, faultsSchema } from "../gateway/faults.ts";
import { json, readJson, type Services } from "../gateway/gate.ts";
import { limitsSchema } from "../gateway/limits.ts";
import { rebase } from "../git/merge.ts";
import { jobJson, workflowRunJson } from "../json/checks.ts";
import { signatureOf } from "../json/git.ts";
import { fullRepoJson } from "../json/repos.ts";
import { ApiError, found } from "../state/errors.ts";
import { BRANCHES, requireCommit } from "../state/queries.ts";
import type { CheckRun, Repo, WorkflowRun } from "../state/types.ts";
import { nodeId } from "../state/world.ts";
import { chronicleOf } from "./chronicle.ts";
import {
  jobConclusion,
  newRepo,
  orgSettings,
  repoName,
  repoSettings,
  runConclusion,
} from "./schemas.ts";
import { configureOrg, configureRepo, createRepo } from "./setup.ts";

type Control = (context: Context, services: Services) => unknown;

async function body<T>(context: Context, schema: z.ZodType<T>): Promise<T> {
  return schema.parse(await readJson(context));
}

function scopeOf({ req }: Context): string {
  return req.query("scope")?.toLowerCase() ?? "";
}

function repoOf({ req }: Context, { world }: Services): Repo {
  return found(world.findRepo(`${req.param("owner")}/${req.param("repo")}`));
}

function runOf({ req }: Context, { world }: Services): WorkflowRun {
  return found(world.nodes.get(nodeId("WorkflowRun", req.param("id") ?? ""))) as WorkflowRun;
}

const conclude: Control = async (context, services) => {
  const run = runOf(context, services);
  const { conclusion, jobs } = await body(context, runConclusion);
  const singled = Object.entries(jobs).map(([name, result]) => ({
    job: found(
      latestJobs(run).find((job) => job.name === name),
      `The run has no job '${name}'`,
    ),
    result,
  }));
  for (const { job, result } of singled) concludeJob(run, job, result);
  if (singled.length === 0 || !run.conclusion) concludeRun(run, conclusion);
  return workflowRunJson(run);
};

/** What a person would do in a clone: rebase a branch and force-push it. */
const rebaseBranch: Control = async (context, services) => {
  const repo = repoOf(context, services);
  const { caller } = services.tokens.identify(context.req.header("authorization"));
  const { branch, onto } = await body(
    context,
    z.strictObject({ branch: z.string(), onto: z.string() }),
  );
  return repo.git.exclusive(async () => {
    const [head, base] = [
      await requireCommit(repo, BRANCHES + branch),
      await requireCommit(repo, onto),
    ];
    const sha = await rebase(repo.git, head.oid, base.oid, signatureOf(caller.account));
    if (!sha) throw new ApiError(409, "The rebase has conflicts");
    await pushRef(caller, await describePush(repo, BRANCHES + branch, sha));
    return { sha };
  });
};

const controls: Record<string, Control> = {
  "POST /repos": async (context, { world }) =>
    json(fullRepoJson(createRepo(world, await body(context, newRepo))), 201),
  "PATCH /repos/:owner/:repo": async (context, services) =>
    configureRepo(repoOf(context, services), await body(context, repoSettings)),
  "POST /repos/:owner/:repo/move": async (context, services) =>
    moveRepo(repoOf(context, services), (await body(context, repoName)).full_name),
  "DELETE /repos/:owner/:repo": (context, services) => deleteRepo(repoOf(context, services)),
  "POST /repos/:owner/:repo/rebase": rebaseBranch,
  "GET /repos/:owner/:repo/chronicle": (context, services) =>
    chronicleOf(repoOf(context, services)),
  "PATCH /orgs/:org": async (context, { world }) =>
    configureOrg(
      found(world.findAccount(context.req.param("org") ?? "")),
      await body(context, orgSettings),
    ),
  "GET /runs/:id": (context, services) => ({ inputs: runOf(context, services).inputs }),
  "POST /runs/:id": conclude,
  "POST /jobs/:id": async (context, { world }) => {
    const job = found(
      world.nodes.get(nodeId("CheckRun", context.req.param("id") ?? "")),
    ) as CheckRun;
    const run = found(job.suite.workflowRun);
    concludeJob(run, job, (await body(context, jobConclusion)).conclusion);
    return jobJson(run, job);
  },
  "GET /requests": (context, { requests }) => {
    const scope = scopeOf(context);
    return requests.filter(({ owner, repo }) => ["", owner, repo].includes(scope));
  },
  "PUT /faults": async (context, { faults }) => {
    const given = await body(context, z.looseObject({}));
    const replaced = faults.get(scopeOf(context));
    if (Object.keys(given).length === 0) faults.delete(scopeOf(context));
    else faults.set(scopeOf(context), new Faults(faultsSchema.parse(given)));
    return replaced?.strikes;
  },
  "PUT /limits": async (context, { limits }) =>
    limits.set(scopeOf(context), await body(context, limitsSchema)),
  "POST /clock": async (context, { world: { clock } }) => {
    clock.advance(
      (await body(context, z.strictObject({ advanceMs: z.number().min(0) }))).advanceMs,
    );
    return { now: clock.now() };
  },
  "DELETE /tokens": (_, { tokens }) => tokens.expireAll(),
  "GET /settled": (_, { world }) => world.deliveries.settled(),
};

/** The calls that GitHub does not have, under /_sandbox. */
export function mountControl(app: Hono, services: Services): void {
  for (const [signature, control] of Object.entries(controls)) {
    const [method = "", path] = signature.split(" ");
    app.on(method, `/_sandbox${path}`, async (context) => {
      const answer = await control(context, services);
      return answer instanceof Response ? answer : json(answer ?? {});
    });
  }
}
