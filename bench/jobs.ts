import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { PullHandle, RepoHandle } from "../src/sandbox/people.ts";
import { markdownTable } from "../src/text/markdown.ts";
import { type Cost, median, type Rig, STORES, withRig } from "./support/rig.ts";

const ROUNDS = 9;
const BACKLOG_JOBS = 50;
/** The first one's jobs run, and the other ten's 500 wait for them. */
const BACKLOG_PULLS = 11;

const backlog = Array.from({ length: BACKLOG_JOBS }, (_, index) => ({
  name: `soak-${index}`,
  workflow: "job.yml",
  runIfChanged: "^soak/",
  concurrency: 1,
}));
const jobs = [
  ...backlog,
  { name: "build", workflow: "job.yml", manual: true, concurrency: 2 },
  { name: "e2e", workflow: "job.yml", manual: true, needs: ["build"] },
];

function untilDispatch({ startedAt, requests }: Cost): number {
  const dispatch = requests.find(({ path }) => path.endsWith("/dispatches"));
  if (!dispatch) throw new Error("No job was started");
  return dispatch.at - startedAt;
}

async function fillQueue(rig: Rig): Promise<RepoHandle> {
  const example = createRequire(import.meta.url).resolve("#root/config/examples/job-workflow.yml");
  const repo = await rig.people.createRepo("bench/jobs", {
    members: ["root", "dev"],
    files: {
      OWNERS: "approvers: [root]\n",
      ".github/bowsprit.yml": JSON.stringify({ jobs }),
      ".github/workflows/job.yml": readFileSync(example, "utf8"),
    },
  });
  for (let count = 0; count < BACKLOG_PULLS; count++) {
    await repo.as("dev").openPull({ files: { [`soak/${count}`]: "soak\n" } });
  }
  await rig.quiet(2000);
  const started = (await repo.runs({ event: "workflow_dispatch" })).length;
  if (started !== BACKLOG_JOBS) throw new Error(`${started} capped jobs run, not ${BACKLOG_JOBS}`);
  return repo;
}

/** Milliseconds until GitHub has answered the dispatch: after a command, and after a parent's end. */
async function play(rig: Rig, repo: RepoHandle, pull: PullHandle): Promise<number[]> {
  const endNewest = async (): Promise<Cost> => {
    const [newest] = await repo.runs({ event: "workflow_dispatch" });
    return rig.measure(async () => newest && rig.people.concludeRun(newest, "success"));
  };
  const command = await rig.measure(() => pull.comment("/test e2e"));
  const parentEnd = await endNewest();
  await endNewest();
  return [command, parentEnd].map(untilDispatch);
}

export async function run(): Promise<void> {
  const rounds: number[][][] = [];
  for (const store of STORES) {
    await withRig({ store }, async (rig) => {
      const repo = await fillQueue(rig);
      const pull = await repo.as("dev").openPull({ files: { "main.go": "package main\n" } });
      const played = [];
      for (let round = 0; round < ROUNDS; round++) played.push(await play(rig, repo, pull));
      rounds.push(played);
    });
  }
  const rows = ["Command to job start", "A job's end to its child's start"].map((name, index) => [
    name,
    ...rounds.map((played) => {
      const times = played.map((round) => round[index] ?? Number.NaN);
      return `${median(times)} (${Math.max(...times)})`;
    }),
  ]);
  const columns = STORES.map((store) => `Median (slowest) ms, ${store}`);
  const queued = BACKLOG_JOBS * (BACKLOG_PULLS - 1);
  console.log(markdownTable([`With ${queued} jobs queued`, ...columns], rows));
}
