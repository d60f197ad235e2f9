import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE, SECOND } from "../src/model/time.ts";
import type { RepoHandle } from "../src/sandbox/people.ts";
import { markdownTable } from "../src/text/markdown.ts";
import { residentMegabytes } from "./support/processes.ts";
import { type Rig, STORES, withRig } from "./support/rig.ts";

const MINUTES = 30;
const SAMPLE_EVERY = 5;
const STEP = SECOND;

async function live(repo: RepoHandle, round: number): Promise<void> {
  const pull = await repo.as("dev").openPull({ files: { [`${round}.go`]: "one\n" }, fork: false });
  const steps = [
    () => pull.comment("/hold"),
    () => pull.push({ [`${round}.go`]: "two\n" }),
    () => pull.comment("A remark."),
    () => pull.as("ann").comment("/approve\n/lgtm"),
    () => pull.comment("/hold cancel"),
    () => pull.close(),
  ];
  for (const step of steps) await Promise.all([sleep(STEP), step()]);
}

/** The least resident memory in each stretch, which leaves out garbage that is yet to be collected. */
async function soak({ people, app }: Rig): Promise<number[]> {
  const repo = await people.createRepo("bench/soak", {
    members: ["ann", "dev"],
    files: { OWNERS: "approvers: [ann]\n" },
  });
  await people.setLimits({ graphql: 1_000_000 });
  const stretches: number[] = [];
  for (let round = 0; stretches.length < MINUTES / SAMPLE_EVERY;) {
    const samples: number[] = [];
    for (const end = Date.now() + SAMPLE_EVERY * MINUTE; Date.now() < end; round++) {
      await live(repo, round);
      samples.push(residentMegabytes(app));
    }
    stretches.push(Math.min(...samples));
  }
  return stretches;
}

export async function run(): Promise<void> {
  const results = await Promise.all(STORES.map((store) => withRig({ store }, soak)));
  const header = (results[0] ?? []).map((_, index) => `To minute ${(index + 1) * SAMPLE_EVERY}`);
  const rows = STORES.map((store, index) => [
    store,
    ...(results[index] ?? []).map((size) => `${size} MB`),
  ]);
  console.log(markdownTable(["Store", ...header], rows));
}
