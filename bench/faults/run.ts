import { setTimeout as sleep } from "node:timers/promises";
import type { Chronicle } from "../../src/sandbox/control/chronicle.ts";
import type { People, RepoHandle } from "../../src/sandbox/people.ts";
import { type Rig, type StoreKind, withRig } from "../support/rig.ts";
import { Crowd, type CrowdOptions, runJobs } from "./crowd.ts";
import { Fleet } from "./fleet.ts";
import { judge, type Verdict } from "./oracle/index.ts";
import { createProject } from "./project.ts";
import { misbehave, raiseLimits, type Weather } from "./weather.ts";

const LOOK_EVERY_MS = 3000;
/** The App's slowest safety net is a sweep every five minutes. */
const PATIENCE_MS = 7 * 60_000;

export interface Plan extends CrowdOptions {
  repos: number;
  /** The pauses of one round of kills add up to about this. */
  roundMs: number;
  /** How long the App has to write nothing, with all in order, to count as settled. */
  quietMs: number;
}

export interface Outcome extends Verdict, Weather {
  /** Commands that had no answer yet when the faults ended. */
  backlog: number;
  kills: number;
  redisRestarts: number;
  faultSeconds: number;
  /** From the end of the faults until the App's last write. */
  settleSeconds: number;
  chronicles: Map<string, Chronicle>;
}

export function faultRun(store: StoreKind, plan: Plan): Promise<Outcome> {
  const env = { LOG_LEVEL: process.env.LOG_LEVEL ?? "fatal" };
  return withRig({ store, latencyMs: 0, env }, async (rig) => {
    const fleet = new Fleet(rig);
    try {
      await fleet.start();
      return await play(rig, fleet, plan);
    } finally {
      await fleet.stop();
    }
  });
}

async function play({ people }: Rig, fleet: Fleet, plan: Plan): Promise<Outcome> {
  await raiseLimits(people);
  const repos: RepoHandle[] = [];
  while (repos.length < plan.repos) repos.push(await createProject(people, repos.length));
  await people.settled();

  const [faults, runners] = [new AbortController(), new AbortController()];
  const stormAndCalm = async (): Promise<Outcome> => {
    const startedAt = Date.now();
    const [weather] = await Promise.all([
      misbehave(people, { ...plan, signal: faults.signal }),
      fleet.killInTurn({ ...plan, signal: faults.signal }),
      new Crowd(repos, plan).work().finally(() => faults.abort()),
    ]);
    const faultSeconds = Math.round((Date.now() - startedAt) / 1000);
    const { unanswered: backlog } = judge(await chroniclesOf(repos));
    const settled = await settle(people, repos, plan.quietMs);
    settled.violations.push(...fleet.crashes.map((status) => `crash: exit status ${status}`));
    const { kills, redisRestarts } = fleet;
    return { ...settled, ...weather, backlog, kills, redisRestarts, faultSeconds };
  };
  const [outcome] = await Promise.all([
    stormAndCalm().finally(() => runners.abort()),
    runJobs(people, repos, { ...plan, signal: runners.signal }),
  ]);
  return outcome;
}

async function chroniclesOf(repos: readonly RepoHandle[]): Promise<Map<string, Chronicle>> {
  const entries = repos.map(async (repo) => [repo.fullName, await repo.chronicle()] as const);
  return new Map(await Promise.all(entries));
}

/** Only watches: no comment, redelivery or restart helps the App along. */
async function settle(
  people: People,
  repos: readonly RepoHandle[],
  quietMs: number,
): Promise<Verdict & Pick<Outcome, "settleSeconds" | "chronicles">> {
  const calmSince = Date.now();
  for (; ; await sleep(LOOK_EVERY_MS)) {
    const lastWrite = (await people.requests()).findLast(({ write }) => write)?.at ?? 0;
    const busyUntil = Math.max(lastWrite, calmSince);
    const isOverdue = Date.now() - calmSince > PATIENCE_MS;
    const isQuiet = Date.now() - busyUntil >= quietMs;
    if (!isQuiet && !isOverdue) continue;
    const chronicles = await chroniclesOf(repos);
    const verdict = judge(chronicles);
    if (!isQuiet) verdict.violations.push("unsettled: the App is still writing");
    if (isOverdue || verdict.violations.every(isForGood))
      return { ...verdict, chronicles, settleSeconds: Math.round((busyUntil - calmSince) / 1000) };
  }
}

/** What no amount of waiting will put right. */
function isForGood(violation: string): boolean {
  return /^(doubled|wrongly|wrong merge)|without a cause/.test(violation);
}
