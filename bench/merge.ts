import { setTimeout as sleep } from "node:timers/promises";
import type { PullHandle, RepoHandle } from "../src/sandbox/people.ts";
import { markdownTable } from "../src/text/markdown.ts";
import { JOB_CONFIG, JOB_FILES, runningJobs } from "./support/job-runs.ts";
import { median, type Rig, STORES, withRig } from "./support/rig.ts";

const ROUNDS = 9;
const PULLS = 20;
/** Real jobs take minutes. A short one makes the App's own overhead count for more. */
const JOB_MS = Number(process.env.BENCH_JOB_SECONDS ?? 20) * 1000;

function createRepo({ people }: Rig, name: string, config: string): Promise<RepoHandle> {
  return people.createRepo(`${name}/widgets`, {
    members: ["root", "dev"],
    files: { ...JOB_FILES, OWNERS: "approvers: [root]\n", ".github/bowsprit.yml": config },
    rules: [{ requiredChecks: ["bowsprit/gate"] }],
  });
}

function open(repo: RepoHandle, index: number): Promise<PullHandle> {
  return repo.as("dev").openPull({ files: { [`file${index}.txt`]: "text\n" } });
}

/** From just before `/unhold` is posted until GitHub has answered the merge call. */
async function lastBlocker(rig: Rig): Promise<string[]> {
  const repo = await createRepo(rig, "direct", "merge: { mode: direct }");
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const pull = await open(repo, round);
    await rig.quiet();
    await repo.setStatus(await pull.head(), "ci", "success");
    await pull.as("root").comment("/hold\n/approve\n/lgtm");
    await rig.quiet();
    const { startedAt, requests } = await rig.measure(() => pull.as("root").comment("/unhold"));
    const merge = requests.find(({ path, status }) => path.endsWith("/merge") && status === 200);
    if (!merge) throw new Error(`#${pull.number} was not merged`);
    times.push(merge.at - startedAt);
  }
  const result = `${median(times)} ms (slowest of ${ROUNDS}: ${Math.max(...times)} ms)`;
  return ["`direct`: last blocker cleared to merged", result, "500 ms"];
}

/** Pull requests that have passed alone on an earlier base, and wait only for a review. */
async function preparePulls(rig: Rig, repo: RepoHandle): Promise<PullHandle[]> {
  const pulls: PullHandle[] = [];
  for (let index = 0; index < PULLS; index++) pulls.push(await open(repo, index));
  await rig.quiet(1000);
  for (const job of await runningJobs(repo)) await rig.people.concludeRun(job, "success");
  await repo.configure({ rules: [] });
  await repo.commit({ "moved.txt": "The base has moved.\n" });
  await repo.configure({ rules: [{ requiredChecks: ["bowsprit/gate"] }] });
  await rig.quiet(2000);
  return pulls;
}

/** From just before the first review until the last good one has merged. */
async function queue(rig: Rig, bad: number[], target: number): Promise<string[]> {
  const repo = await createRepo(rig, `gate${bad.length}`, `${JOB_CONFIG}merge: { mode: gate }`);
  const pulls = await preparePulls(rig, repo);
  const before = (await rig.people.requests()).length;
  const startedAt = Date.now();
  for (const pull of pulls) await pull.as("root").comment("/approve\n/lgtm");
  const jobStarts = new Map<number, number>();
  const stillOpen = async (): Promise<number[]> =>
    (await repo.list<{ number: number }>("/pulls")).map(({ number }) => number);
  while ((await stillOpen()).some((number) => !bad.includes(number))) {
    if (Date.now() - startedAt > 20 * JOB_MS) throw new Error("The queue is stuck");
    for (const job of await runningJobs(repo)) {
      const since = jobStarts.get(job.id) ?? Date.now();
      jobStarts.set(job.id, since);
      if (Date.now() - since < JOB_MS) continue;
      const fails = job.pulls.some(({ number }) => bad.includes(number));
      // The App may have just cancelled it.
      await rig.people.concludeRun(job, fails ? "failure" : "success").catch(() => undefined);
    }
    await sleep(200);
  }
  const durations = (Date.now() - startedAt) / JOB_MS;
  if ((await stillOpen()).length !== bad.length) throw new Error("A bad pull request has merged");
  const requests = (await rig.quiet()).length - before;
  return [
    `\`gate\`: ${PULLS} ready PRs, ${bad.length} of them bad`,
    `${durations.toFixed(2)} job durations (${jobStarts.size} jobs, ${requests} requests)`,
    `${target} job durations`,
  ];
}

export async function run(): Promise<void> {
  const rows: string[][] = [];
  for (const store of STORES) {
    await withRig({ store }, async (rig) => {
      const results = [
        await lastBlocker(rig),
        await queue(rig, [], 2),
        await queue(rig, [2, 5], 4),
      ];
      rows.push(...results.map((result) => [store, ...result]));
    });
  }
  console.log(`GitHub answers after 50 ms, and a job takes ${JOB_MS / 1000} s.\n`);
  console.log(markdownTable(["Store", "Case", "Result", "Target"], rows));
}
