import { STALE_QUEUE } from "../src/features/stale/io/index.ts";
import type { PullSummary } from "../src/model/decision.ts";
import { HOUR } from "../src/model/time.ts";
import type { Runtime } from "../src/reconcile/runtime.ts";
import { openPulls, repos } from "../src/reconcile/tables.ts";
import { INSTALLATION_QUEUE, milestones } from "../src/recovery/tables.ts";
import { SHORTEST_GAP, SWEEP_EVERY } from "../src/recovery/timer.ts";
import { createLog, createRuntime } from "../src/service/runtime.ts";
import { readSettings } from "../src/service/settings.ts";
import { openStorage } from "../src/storage/index.ts";
import { put, sortable } from "../src/storage/store.ts";
import { markdownTable } from "../src/text/markdown.ts";
import { until } from "./support/processes.ts";
import { type Rig, withRig } from "./support/rig.ts";

const REPOS = 1000;
const PULLS_PER_REPO = 10;
/** The least that GitHub gives an installation, for each of its two APIs. */
const HOURLY_BUDGET = 5000;

/** The worst case for a sweep is a pull request that waits for a check. */
function waitingPull(number: number): PullSummary {
  return {
    number,
    title: "Idle",
    author: "dev",
    head: String(number).padStart(40, "0"),
    base: "main",
    mergeability: "clean",
    blockers: [{ kind: "check-pending", reason: "CI is running.", nextStep: "Wait for it." }],
    policyDigest: "",
    configDigest: "",
  };
}

/**
 * The pull requests exist only in the App's store. GitHub prices a query as if every page were
 * full, and an idle pull request is never read, so real ones would cost the same.
 */
async function seed({ people }: Rig, { store, queue }: Runtime): Promise<number> {
  for (let count = 0; count < REPOS; count++)
    await people.createRepo(`bench/repo${count}`, { members: ["root"] });
  // The App's own first round must be over, or it would be counted too.
  await until(() => store.get(milestones, "discovered"), "the timer");
  await queue(INSTALLATION_QUEUE).wake("discover");
  await until(async () => (await store.count(repos)) === REPOS, "the repositories");
  const rows = await store.list(repos);
  for (const { value: repo } of rows) {
    const pulls = Array.from({ length: PULLS_PER_REPO }, (_, index) => waitingPull(index + 1));
    await store.write(pulls.map((pull) => put(openPulls(repo.id), sortable(pull.number), pull)));
  }
  return rows[0]?.value.installationId ?? 0;
}

async function measureTasks(rig: Rig, runtime: Runtime): Promise<string[][]> {
  const id = await seed(rig, runtime);
  const pointsUsed = async (): Promise<number> => {
    const github = runtime.app.installation(id);
    return (await github.query<{ rateLimit: { used: number } }>("{ rateLimit { used } }")).rateLimit
      .used;
  };
  const tasks = [
    ["Sweep", HOUR / SWEEP_EVERY, INSTALLATION_QUEUE, `sweep/${id}`],
    ["List the repositories", 1, INSTALLATION_QUEUE, `sync/${id}`],
    ["Stale sweep, in an hour that has one", 1, STALE_QUEUE, "all"],
  ] as const;
  const rows: [string, number, number, number][] = [];
  await rig.quiet(5000);
  for (const [name, times, queue, key] of tasks) {
    const before = await pointsUsed();
    const { requests } = await rig.measure(() => runtime.queue(queue).wake(key), 5000);
    const rest = requests.filter(({ path }) => !/\/graphql$|\/app\//.test(path)).length;
    rows.push([name, times, rest * times, ((await pointsUsed()) - before - 1) * times]);
  }
  const share = (column: 2 | 3): string => {
    const total = rows.reduce((sum, row) => sum + row[column], 0);
    return `${total} (${((100 * total) / HOURLY_BUDGET).toFixed(1)}%)`;
  };
  return [
    ...rows.map((row) => row.map(String)),
    ["Look for failed deliveries, as the App", `${HOUR / SHORTEST_GAP}`, "0", "0"],
    [`All, for ${REPOS} repositories and ${REPOS * PULLS_PER_REPO} PRs`, "", share(2), share(3)],
  ];
}

export async function run(): Promise<void> {
  const rows = await withRig({ store: "Redis", latencyMs: 0 }, async (rig) => {
    const [settings, log] = [readSettings(rig.env), createLog("error")];
    const storage = await openStorage({ ...settings, log });
    try {
      return await measureTasks(rig, createRuntime(settings, storage, log));
    } finally {
      await storage.close();
    }
  });
  console.log(
    markdownTable(
      ["Idle work", "Times an hour", "REST requests an hour", "GraphQL points an hour"],
      rows,
    ),
  );
}
