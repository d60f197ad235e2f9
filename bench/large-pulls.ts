import type { Files } from "../src/sandbox/people.ts";
import { markdownTable } from "../src/text/markdown.ts";
import { type Cost, type Rig, STORES, withRig } from "./support/rig.ts";

interface Scenario {
  name: string;
  base: Files;
  change: Files;
  comments?: number;
}

function times(count: number, file: (index: number) => [string, string]): Files {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => file(index)));
}

const folder = (index: number): string => `group${index % 40}/part${index % 1000}`;
const ROOT = { OWNERS: "approvers: [ann]\n" };
const MANY_OWNERS = times(1000, (index) => [
  `${folder(index)}/OWNERS`,
  `approvers: [owner${index}]\n`,
]);

const SCENARIOS: Scenario[] = [
  {
    name: "1,000 OWNERS files, 10 changed files",
    base: MANY_OWNERS,
    change: times(10, (index) => [`${folder(index * 97)}/a.go`, "a\n"]),
  },
  {
    name: "2,500 changed files",
    base: {},
    change: times(2500, (index) => [`${folder(index)}/${index}.go`, `// ${index}\n`]),
  },
  {
    name: "2,500 changed files under 1,000 OWNERS files",
    base: MANY_OWNERS,
    change: times(2500, (index) => [`${folder(index)}/${index}.go`, `// ${index}\n`]),
  },
  { name: "1,000 comments", base: {}, change: { "a.go": "a\n" }, comments: 1000 },
];

async function play(
  rig: Rig,
  { base, change, comments = 0 }: Scenario,
  index: number,
): Promise<Cost[]> {
  const repo = await rig.people.createRepo(`bench/large${index}`, {
    members: ["ann", "dev"],
    files: { ...ROOT, ...base },
  });
  const author = repo.as("dev");
  await author.commit(change, { branch: "change" });
  const opened = await rig.measure(() => author.openPull({ branch: "change", fork: false }), 1500);
  const pull = repo.pull(1);
  for (let count = 0; count < comments; count++)
    await pull.comment(`Remark ${count}. ${"words ".repeat(50)}`);
  await rig.quiet();
  const approved = await rig.measure(() => pull.comment("/approve"), 800);
  if (!(await pull.labels()).includes("approved")) throw new Error("The PR was not approved");
  return [opened, approved];
}

export async function run(): Promise<void> {
  const rows: string[][] = [];
  for (const store of STORES) {
    await withRig({ store }, async (rig) => {
      for (const [index, scenario] of SCENARIOS.entries()) {
        const costs = await play(rig, scenario, index);
        rows.push([
          scenario.name,
          store,
          ...costs.map(({ requests, ms }) => `${requests.length} requests, ${ms} ms`),
        ]);
      }
    });
  }
  console.log(markdownTable(["Pull request", "Store", "Opened, caches cold", "`/approve`"], rows));
}
