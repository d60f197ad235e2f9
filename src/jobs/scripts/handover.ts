// The App also serves this file to jobs as it is, so it imports nothing but Node's own modules.
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

const HELP = `Usage: bowsprit handover [--pause] [NAME=VALUE]...

In a job, hands outputs to the jobs that need it, which find them in BOWSPRIT_OUTPUTS.
A job can do this once. With --pause its children start now, and the command returns
when they have all ended. If no job needs this one, it returns at once.

Example:
  bowsprit handover --pause registry=10.0.0.7:5000`;

const REQUEST_TIMEOUT_MS = 30_000;
/** Outlasts a restart of Bowsprit. */
const PATIENCE_MS = 30 * 60_000;
const LONGEST_PAUSE_MS = 15_000;

export async function run(args: string[]): Promise<void> {
  const options = { help: { type: "boolean", short: "h" }, pause: { type: "boolean" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  if (values.help) return console.log(HELP);
  const outputs = Object.fromEntries(positionals.map(toEntry));
  const { BOWSPRIT_CALLBACK_URL: url, BOWSPRIT_TOKEN: token } = process.env;
  if (!url)
    throw new Error("BOWSPRIT_CALLBACK_URL is not set. This runs inside a job, which is given it.");
  if (!token) return console.log("No job needs this one.");

  const body = JSON.stringify({ outputs, pause: values.pause });
  const { status, text, isRepeat } = await call(`${url}/handover`, token, body);
  if (status !== 204 && !(status === 409 && isRepeat)) throw new Error(text.trim());
  if (!values.pause) return;
  console.log("Paused until the jobs that need this one have ended.");
  for (;;) {
    const answer = await call(`${url}/release`, token);
    if (answer.status !== 200) throw new Error(answer.text.trim());
    if (JSON.parse(answer.text).mayEnd) return;
  }
}

function toEntry(argument: string): [string, string] {
  const at = argument.indexOf("=");
  if (at < 1) throw new Error(`Write each output as NAME=VALUE, not as '${argument}'.`);
  return [argument.slice(0, at), argument.slice(at + 1)];
}

async function call(
  url: string,
  token: string,
  body?: string,
): Promise<{ status: number; text: string; isRepeat: boolean }> {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const request = { headers, ...(body && { method: "POST", body }) };
  const deadline = Date.now() + PATIENCE_MS;
  for (let failures = 0; Date.now() < deadline; failures++) {
    try {
      const response = await fetch(url, {
        ...request,
        signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      });
      const { status } = response;
      if (status >= 500) throw new Error(`it answered ${status}`);
      return { status, text: await response.text(), isRepeat: failures > 0 };
    } catch (error) {
      console.error(`Could not reach ${url}: ${(error as Error).message}. Trying again.`);
      await sleep(Math.min(500 * 2 ** failures, LONGEST_PAUSE_MS));
    }
  }
  throw new Error(`Gave up on ${url}.`);
}
