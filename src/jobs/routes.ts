import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import type { Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { timingSafeEqual } from "hono/utils/buffer";
import { z } from "zod";
import { SECOND } from "../model/time.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { handoverBody, MAX_BODY_BYTES, resultBody, startBody } from "./callbacks.ts";
import { RUNS_PATH, readReports, report, runToken, type TokenScope } from "./reports.ts";
import { jobSettings } from "./settings.ts";
import { progresses, type RunOwner, runOwners, type Step } from "./tables.ts";

/** Short enough for any proxy, and for a shutdown to wait for. */
const LONG_POLL = 10 * SECOND;
const LONG_POLL_STEP = SECOND / 2;

const RUN_SCRIPT = `
await run(process.argv.slice(2)).catch((error) => {
  console.error("bowsprit: " + error.message);
  process.exit(2);
});
`;

type Caller = RunOwner & { id: string };

/** The endpoints that running jobs and their CI systems call. */
export function mountJobs(routes: Hono, runtime: Runtime): void {
  jobSettings(runtime);
  const onError = (context: Context): Response =>
    context.text(`A callback can have ${MAX_BODY_BYTES} bytes.\n`, 413, { connection: "close" });
  routes.use(`${RUNS_PATH}/*`, bodyLimit({ maxSize: MAX_BODY_BYTES, onError }));

  routes.post(`${RUNS_PATH}/:id/start`, async (context) => {
    const run = await authorize(runtime, context, "result");
    const { logUrl } = await parseBody(context, startBody);
    return once(report(runtime, run, "start", { kind: "running", handle: run.id, logUrl }));
  });
  routes.post(`${RUNS_PATH}/:id/result`, async (context) => {
    const run = await authorize(runtime, context, "result");
    return once(report(runtime, run, "end", await parseBody(context, resultBody)));
  });
  routes.post(`${RUNS_PATH}/:id/handover`, async (context) => {
    const run = await authorize(runtime, context, "handover");
    return once(report(runtime, run, "handover", await parseBody(context, handoverBody)));
  });
  routes.get(`${RUNS_PATH}/:id/release`, async (context) => {
    const run = await authorize(runtime, context, "handover");
    return context.json({ mayEnd: await awaitRelease(runtime, run, context.req.raw.signal) });
  });
  routes.get("/jobs/:script{(?:checkout|handover)\\.mjs}", async (context) => {
    const name = context.req.param("script").replace(".mjs", ".js");
    const path = createRequire(import.meta.url).resolve(`#built/jobs/scripts/${name}`);
    return context.text((await readFile(path, "utf8")) + RUN_SCRIPT);
  });
}

function refuse(status: HTTPException["status"], message: string): never {
  throw new HTTPException(status, { message: `${message}\n` });
}

async function authorize(runtime: Runtime, { req }: Context, scope: TokenScope): Promise<Caller> {
  const id = req.param("id") ?? "";
  const token = req.header("authorization")?.replace(/^bearer +/i, "") ?? "";
  if (!(await timingSafeEqual(token, runToken(runtime, id, scope)))) {
    refuse(401, `This needs the run's ${scope} token as a Bearer token.`);
  }
  const owner = await runtime.store.get(runOwners, id);
  if (!owner || !(await activeStep(runtime, { ...owner, id }))) refuse(410, "This run is over.");
  return { ...owner, id };
}

async function activeStep({ store }: Runtime, run: Caller): Promise<Step | undefined> {
  const step = (await store.get(progresses, run.buildsetId))?.steps[run.index];
  return step?.run?.id === run.id && !step.run.stopBy ? step : undefined;
}

async function parseBody<Body>({ req }: Context, schema: z.ZodType<Body>): Promise<Body> {
  const json = await req.json().catch(() => refuse(400, "The body must be a JSON object."));
  const { data, error } = schema.safeParse(json);
  return error ? refuse(400, z.prettifyError(error)) : data;
}

async function once(isFirst: Promise<boolean>): Promise<Response> {
  if (!(await isFirst)) refuse(409, "This run has already reported that.");
  return new Response(null, { status: 204 });
}

/** Reads the store, because another process may be the one that ends the pause. */
async function awaitRelease(runtime: Runtime, run: Caller, signal: AbortSignal): Promise<boolean> {
  const { handover } = await readReports(runtime.store, run.id);
  if (!handover?.pause) return true;
  for (let waited = 0; waited < LONG_POLL && !signal.aborted; waited += LONG_POLL_STEP) {
    const step = await activeStep(runtime, run);
    if (!step || (step.run?.pausedAt && step.build.state !== "paused")) return true;
    await sleep(LONG_POLL_STEP);
  }
  return false;
}
