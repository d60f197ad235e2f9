import { setTimeout as sleep } from "node:timers/promises";
import type { PullHandle } from "../src/sandbox/people.ts";
import { markdownTable } from "../src/text/markdown.ts";
import { spawnServe, until } from "./support/processes.ts";
import { type Rig, STORES, withRig } from "./support/rig.ts";

type Outage = (rig: Rig, pull: PullHandle) => Promise<void>;

const files = { OWNERS: "approvers: [ann]\n" };

/** A comment is provably about a push only from the next second on. */
async function pushAndApprove(pull: PullHandle): Promise<void> {
  await pull.push({ "main.go": "two" });
  await sleep(1100);
  await pull.as("ann").comment("/approve");
}

/** Each returns when the App is ready, or when the command was typed. */
const outages: Record<string, Outage> = {
  async "A push and `/approve` while the App is down"(rig, pull) {
    await rig.app.stop("SIGKILL");
    await pushAndApprove(pull);
    rig.app = await spawnServe(rig.env);
  },
  async "Killed in the middle of `/approve`"(rig, pull) {
    await pull.as("ann").comment("/approve");
    await rig.people.settled();
    await sleep(20);
    await rig.app.stop("SIGKILL");
    rig.app = await spawnServe(rig.env);
  },
  async "Both webhooks dropped, and no restart"({ people }, pull) {
    await people.setFaults({ dropWebhooks: true });
    await pushAndApprove(pull);
  },
};

async function secondsToApproval(rig: Rig, outage: Outage): Promise<string> {
  const repo = await rig.people.createRepo("bench/outage", { members: ["dev", "ann"], files });
  const pull = await repo.openPull({ files: { "main.go": "one" } });
  await rig.quiet(1500);
  await outage(rig, pull);
  const startedAt = Date.now();
  await until(async () => (await pull.labels()).includes("approved"), "the approval");
  return ((Date.now() - startedAt) / 1000).toFixed(1);
}

export async function run(): Promise<void> {
  const rows: string[][] = [];
  for (const [name, outage] of Object.entries(outages)) {
    const row = [name];
    for (const store of STORES)
      row.push(await withRig({ store }, (rig) => secondsToApproval(rig, outage)));
    rows.push(row);
  }
  console.log(markdownTable(["Seconds until it takes effect", ...STORES], rows));
}
