import pLimit from "p-limit";
import { STALE_QUEUE } from "../src/features/stale/io/index.ts";
import { createLog } from "../src/service/runtime.ts";
import { openStorage } from "../src/storage/index.ts";
import { markdownTable } from "../src/text/markdown.ts";
import { type Cost, type Rig, withRig } from "./support/rig.ts";

const ISSUES = 5000;
const CONFIG = "stale: { enabled: true, issues: { daysUntilStale: 30 } }";

/** Issues with a comment each, of which the App has heard nothing. */
async function seed({ people }: Rig): Promise<void> {
  const files = { ".github/bowsprit.yml": CONFIG };
  const repo = await people.createRepo("bench/backlog", { members: ["root"], files });
  await people.settled();
  await people.setFaults({ dropWebhooks: true });
  const limit = pLimit(16);
  const issues = await limit.map(Array(ISSUES).keys(), (count) =>
    repo.openIssue({ title: `Issue ${count}` }),
  );
  await limit.map(issues, (issue) => issue.comment("It still happens."));
}

/** Wakes the key that the schedule wakes, as another process of the App would. */
async function sweep(rig: Rig): Promise<Cost> {
  const storage = await openStorage({
    redisUrl: rig.redis?.url,
    dataDir: "",
    log: createLog("error"),
  });
  try {
    return await rig.measure(() => storage.queue(STALE_QUEUE).wake("all"), 4000);
  } finally {
    await storage.close();
  }
}

export async function run(): Promise<void> {
  const { requests, startedAt } = await withRig({ store: "Redis" }, async (rig) => {
    await seed(rig);
    return sweep(rig);
  });
  const seconds = ((requests.at(-1)?.at ?? startedAt) - startedAt) / 1000;
  const writes = requests.filter(({ write }) => write).length;
  console.log(
    markdownTable(
      ["Sweep", "Requests", "Writes", "Seconds"],
      [[`${ISSUES} open issues, none due`, `${requests.length}`, `${writes}`, seconds.toFixed(1)]],
    ),
  );
}
