import { createHmac } from "node:crypto";
import { MINUTE, SECOND } from "../../model/time.ts";
import type { Runtime } from "../../reconcile/runtime.ts";
import { MAX_BODY_BYTES, resultBody, startBody } from "../callbacks.ts";
import { callbackUrl, runToken } from "../reports.ts";
import type { Endpoint } from "../settings.ts";
import { ABSENT, type Executor, ended, type Run, type Running } from "./executor.ts";

const REQUEST_TIMEOUT = 15 * SECOND;

interface Answer {
  status: number;
  isOk: boolean;
  /** Undefined unless it is JSON of a sane size. */
  body: unknown;
}

export function httpExecutor(runtime: Runtime, endpoint: Endpoint): Executor {
  const send = (url: string, action: string, run: Run, fields = {}): Promise<Answer> =>
    sendSigned(runtime, endpoint, url, { action, id: run.id, ...fields });
  return {
    lagMs: 0,
    pollMs: MINUTE,
    async start(run) {
      const { status, isOk, body } = await send(endpoint.url, "start", run, describe(runtime, run));
      // A conflict is how some servers answer an idempotency key that they know.
      if (isOk || status === 409) return running(run, body);
      const hint = status < 400 ? "Redirects are not followed. " : "";
      return ended(
        "ERROR",
        `The endpoint ${endpoint.name} answered ${status}. ${hint}Ask Bowsprit's operator to check its URL and secret.`,
      );
    },
    async look(run) {
      if (!endpoint.statusUrl) return run.handle ? { kind: "running" } : ABSENT;
      const { status, isOk, body } = await send(endpoint.statusUrl, "status", run);
      if (status === 404 && !run.handle) return ABSENT;
      if (status === 410) return ended("LOST", `The endpoint ${endpoint.name} lost the run.`);
      if (!isOk) throw unanswered(endpoint, status);
      return resultBody.safeParse(body).data ?? running(run, body);
    },
    async stop(run) {
      if (!endpoint.cancelUrl) return ended("CANCELED");
      const { status } = await send(endpoint.cancelUrl, "cancel", run);
      return status === 404 ? ABSENT : ended("CANCELED");
    },
  };
}

function running({ id }: Run, body: unknown): Running {
  return { kind: "running", handle: id, logUrl: startBody.safeParse(body).data?.logUrl };
}

function describe(runtime: Runtime, run: Run): object {
  const { id, job, attempt, repo, env, handoverToken } = run;
  return {
    job,
    attempt,
    repository: `${repo.owner}/${repo.name}`,
    timeoutSeconds: Math.ceil(run.timeoutMs / SECOND),
    env: { ...env, ...(handoverToken && { BOWSPRIT_TOKEN: handoverToken }) },
    callback: { url: callbackUrl(runtime, id), token: runToken(runtime, id, "result") },
  };
}

/** Signs as GitHub signs webhooks, which Jenkins and Tekton can already check. */
async function sendSigned(
  { settings, now }: Runtime,
  endpoint: Endpoint,
  url: string,
  message: { action: string; id: string },
): Promise<Answer> {
  const body = JSON.stringify({ ...message, sentAt: new Date(now()).toISOString() });
  const secret = settings.env[endpoint.secretEnv] ?? "";
  const response = await fetch(url, {
    method: "POST",
    body,
    redirect: "manual",
    signal: AbortSignal.timeout(REQUEST_TIMEOUT),
    headers: {
      "content-type": "application/json",
      "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
      ...(message.action !== "status" && { "idempotency-key": `${message.action}-${message.id}` }),
    },
  }).catch((error: Error & { cause?: { code?: string } }) => {
    // The message reaches the pull request, so it must not hold the URL.
    throw unanswered(endpoint, error.cause?.code ?? error.name);
  });
  const { status, ok: isOk } = response;
  const answer = { status, isOk, body: await readJson(response).catch(() => undefined) };
  if (status >= 500 || status === 408 || status === 429) throw unanswered(endpoint, status);
  return answer;
}

function unanswered({ name }: Endpoint, cause: string | number): Error {
  return new Error(`The endpoint ${name} failed with ${cause}.`);
}

async function readJson({ body }: Response): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return JSON.parse(Buffer.concat(chunks).toString());
}
