import { createHmac, randomUUID } from "node:crypto";
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { GitHubApp } from "../src/github/app.ts";
import type { LoggedRequest } from "../src/sandbox/gateway/gate.ts";
import type { PullHandle } from "../src/sandbox/people.ts";
import { readSettings } from "../src/service/settings.ts";
import { markdownTable } from "../src/text/markdown.ts";
import { residentMegabytes, spawnServe, until } from "./support/processes.ts";
import { median, type Rig, STORES, withRig } from "./support/rig.ts";

const PULLS = 200;
const WEBHOOKS = 5000;
const WEBHOOKS_AT_ONCE = 32;
const BACKLOG = 2000;

/** They end approved and held, without an lgtm. */
const MIXED = [
  "/hold",
  "/lgtm",
  "/approve",
  "/hold cancel",
  "/approve cancel",
  "/lgtm cancel",
  "/lgtm",
  "/approve",
  "/hold",
  "/lgtm cancel",
];

async function openPulls(rig: Rig): Promise<PullHandle[]> {
  const repo = await rig.people.createRepo("bench/load", {
    members: ["ann", "dev"],
    files: { OWNERS: "approvers: [ann]\n" },
  });
  const numbers = Array.from({ length: PULLS + 1 }, (_, index) => index);
  const pulls = await pLimit(4).map(numbers, (index) =>
    repo.as("dev").openPull({ files: { [`${index}.go`]: "x\n" }, fork: false }),
  );
  await rig.quiet(1000);
  return pulls.map((pull) => pull.as("ann"));
}

async function approveAll(rig: Rig, pulls: PullHandle[]): Promise<string> {
  const { requests, ms } = await rig.measure(
    () => Promise.all(pulls.map((pull) => pull.comment("/approve"))),
    4000,
  );
  for (const pull of pulls) {
    if (!(await pull.labels()).includes("approved"))
      throw new Error(`#${pull.number} was not approved`);
  }
  return `${requests.length} requests, ${ms} ms`;
}

async function mixedComments(rig: Rig, pull: PullHandle): Promise<string> {
  const { requests, ms } = await rig.measure(async () => {
    for (const body of MIXED) await Promise.all([pull.comment(body), sleep(5)]);
  });
  const labels = (await pull.labels()).filter((name) => !name.startsWith("size/"));
  const isRight = labels.join() === "approved,do-not-merge/hold";
  return `${requests.length} requests, ${ms} ms, ${isRight ? "right" : "WRONG"}`;
}

/** Signs a comment webhook of the real size for each number. Sending gives each answer's time. */
async function commentWebhooks(
  { env, appUrl }: Rig,
  pull: PullHandle,
  numbers: number[],
): Promise<(rounds: number) => Promise<number[]>> {
  const [repository, issue, comment] = await Promise.all([
    pull.repo.rest<object>("GET "),
    pull.repo.issue(pull.number).get(),
    pull.comment("A remark."),
  ]);
  const installation = await installationOf(env);
  const deliveries = numbers.map((number) => {
    const body = JSON.stringify({
      action: "created",
      repository,
      issue: { ...issue, number },
      comment,
      sender: comment.user,
      installation,
    });
    return {
      body,
      signature: `sha256=${createHmac("sha256", env.WEBHOOK_SECRET ?? "")
        .update(body)
        .digest("hex")}`,
    };
  });
  const agent = new Agent({ keepAlive: true });
  const send = ({ body, signature }: (typeof deliveries)[number]): Promise<number> =>
    new Promise((resolve, reject) => {
      const sentAt = performance.now();
      const headers = {
        "content-type": "application/json",
        "x-github-event": "issue_comment",
        "x-github-delivery": randomUUID(),
        "x-hub-signature-256": signature,
      };
      request(`${appUrl}/api/github/webhooks`, { method: "POST", agent, headers }, (answer) => {
        if (answer.statusCode !== 200) reject(new Error(`A webhook got ${answer.statusCode}`));
        answer.resume().on("end", () => resolve(performance.now() - sentAt));
      })
        .on("error", reject)
        .end(body);
    });
  return (rounds) =>
    pLimit(WEBHOOKS_AT_ONCE)
      .map(Array.from({ length: rounds }, () => deliveries).flat(), send)
      .finally(() => agent.destroy());
}

/** Over all the pull requests, while the workers run. */
async function storeWebhooks(rig: Rig, pulls: PullHandle[]): Promise<string> {
  const numbers = pulls.map(({ number }) => number);
  const send = await commentWebhooks(rig, pulls[0] as PullHandle, numbers);
  const startedAt = performance.now();
  const times = (await send(WEBHOOKS / pulls.length)).sort((one, other) => one - other);
  const perSecond = (1000 * times.length) / (performance.now() - startedAt);
  return `${perSecond.toFixed(0)} a second, 99% in ${times[Math.floor(times.length * 0.99)]?.toFixed(0)} ms`;
}

/** The same for `serve --role web`, whose workers would be on other cores. */
async function storeWebhooksAlone(rig: Rig, pulls: PullHandle[]): Promise<string> {
  await rig.app.stop();
  rig.app = await spawnServe(rig.env, ["--role", "web"]);
  return storeWebhooks(rig, pulls);
}

/** Five commands, each timed by its own installation's requests. */
async function timeCommands({ people }: Rig, pull: PullHandle): Promise<string> {
  const times: number[] = [];
  for (const body of ["/hold", "/hold cancel", "/hold", "/hold cancel", "/hold"]) {
    const startedAt = Date.now();
    await pull.comment(body);
    const write = async (): Promise<LoggedRequest | undefined> =>
      (await people.requests("other")).find((one) => one.write && one.at > startedAt);
    await until(write, "the other installation's command");
    times.push(((await write())?.at ?? Number.NaN) - startedAt);
  }
  await pull.comment("/hold cancel");
  await sleep(1000);
  return `${median(times)} ms, slowest ${Math.max(...times)}`;
}

/** A command in one installation while another is quiet, has a backlog, and is out of budget. */
async function commandsBesideBacklog(rig: Rig): Promise<string[]> {
  const { people } = rig;
  const open = async (name: string): Promise<PullHandle> => {
    const repo = await people.createRepo(name, { members: ["dev"], files: { "a.go": "x\n" } });
    return repo.as("dev").openPull({ files: { "b.go": "x\n" }, fork: false });
  };
  const [busy, other] = [await open("bench/load"), await open("other/load")];
  await people.setLimits({ graphql: 1_000_000 });
  const issues = await pLimit(4).map(Array.from({ length: BACKLOG }), () =>
    busy.repo.openIssue({ title: "It breaks" }),
  );
  const numbers = issues.map(({ number }) => number);
  const flood = await commentWebhooks(rig, busy, numbers);
  await rig.quiet(2000);
  const alone = await timeCommands(rig, other);
  await flood(1);
  const beside = await timeCommands(rig, other);
  await people.setLimits({ graphql: 0 }, "bench");
  await flood(1);
  return [alone, beside, await timeCommands(rig, other)];
}

async function installationOf(env: Rig["env"]): Promise<{ id: number }> {
  const app = new GitHubApp(readSettings(env), { now: Date.now });
  return { id: (await app.findRepo({ owner: "bench", name: "load" })).installationId };
}

export async function run(): Promise<void> {
  const columns: string[][] = [];
  for (const store of STORES) {
    await withRig({ store }, async (rig) => {
      await sleep(15_000);
      const idle = `${residentMegabytes(rig.app)} MB`;
      const [single, ...pulls] = (await openPulls(rig)) as [PullHandle, ...PullHandle[]];
      columns.push([
        await approveAll(rig, pulls),
        await mixedComments(rig, single),
        await storeWebhooks(rig, pulls),
        store === "Redis" ? await storeWebhooksAlone(rig, pulls) : "",
        idle,
      ]);
    });
    columns.at(-1)?.push(...(await withRig({ store }, commandsBesideBacklog)));
  }
  const names = [
    `${PULLS} PRs approved at once`,
    "10 mixed comments on one PR",
    "Webhooks stored, while the same process acts on them",
    "Webhooks stored by a web role alone",
    "Memory when idle",
    "A command",
    `The same, behind ${BACKLOG} threads of another installation`,
    "The same, with that one rate-limited",
  ];
  const rows = names.map((name, row) => [name, ...columns.map((column) => column[row] ?? "")]);
  console.log(markdownTable(["Work", ...STORES], rows));
}
