import type { Files, PullHandle, RepoHandle } from "../src/sandbox/people.ts";
import { markdownTable } from "../src/text/markdown.ts";
import { type Cost, median, type Rig, STORES, withRig } from "./support/rig.ts";

const ROUNDS = 5;
const STARTS_A_JOB = /\/(rerun|rerun-failed-jobs|dispatches)$/;

const PROJECT = {
  OWNERS: "approvers: [root]\nreviewers: [cy]\n",
  "api/OWNERS": "approvers: [ann]\nreviewers: [cy]\nlabels: [area/api]\n",
  "docs/OWNERS": "approvers: [bob]\nreviewers: [cy]\n",
  "pkg/OWNERS": "approvers: [bob]\nreviewers: [ann]\n",
  ".github/workflows/ci.yml":
    "name: CI\non: pull_request\njobs:\n  unit: { runs-on: ubuntu-latest, steps: [{ run: make }] }\n",
};

function tenFiles(text: string): Files {
  const path = (index: number): string => `${["api", "docs", "pkg"][index % 3]}/file${index}.go`;
  return Object.fromEntries(
    Array.from({ length: 10 }, (_, index) => [path(index), `// ${text}\n`]),
  );
}

/** One pull request's life. Making commits and ending CI runs happen between the steps. */
async function play(rig: Rig, repo: RepoHandle, round: number): Promise<Map<string, Cost>> {
  const costs = new Map<string, Cost>();
  const step = async (name: string, action: () => Promise<unknown>): Promise<void> => {
    costs.set(name, await rig.measure(action));
  };
  const author = repo.as("dev");
  const branch = `round-${round}`;
  await author.commit(tenFiles(branch), { branch });
  const next = await author.commit(tenFiles(`${branch}, again`), {
    branch: `${branch}-next`,
    from: branch,
  });
  const pull = author.pull(round + 1);
  const say = (login: string, body: string, name = body): Promise<void> =>
    step(name, () => pull.as(login).comment(body));

  await step("opened", () => author.openPull({ branch, fork: false }));
  await say("dev", "/hold");
  await concludeRun(rig, pull, "success");
  await say("dev", "/test unit");
  await step("push", () => author.rest(`PATCH /git/refs/heads/${branch}`, { sha: next }));
  await concludeRun(rig, pull, "failure");
  await say("dev", "/retest");
  await say("cy", "/lgtm");
  await say("ann", "/approve");
  await say("bob", "/approve", "second /approve");
  await say("dev", "/hold cancel");

  await concludeRun(rig, pull, "success");
  const gate = await pull.checkRun("bowsprit/gate");
  if (gate?.conclusion !== "success") throw new Error(`The gate is shut: ${gate?.output.summary}`);
  return costs;
}

async function concludeRun(
  rig: Rig,
  pull: PullHandle,
  conclusion: "success" | "failure",
): Promise<void> {
  for (const run of await pull.runs()) await rig.people.concludeRun(run, conclusion);
  await rig.quiet();
}

function requestCount(cost: Cost | undefined): number {
  return cost?.requests.filter(({ path }) => !STARTS_A_JOB.test(path)).length ?? 0;
}

export async function run(): Promise<void> {
  const rounds: Map<string, Cost>[][] = [];
  for (const store of STORES) {
    await withRig({ store }, async (rig) => {
      const repo = await rig.people.createRepo("bench/nine", {
        members: ["root", "ann", "bob", "cy", "dev"],
        files: PROJECT,
      });
      const played = [];
      for (let round = 0; round <= ROUNDS; round++) played.push(await play(rig, repo, round));
      rounds.push(played);
    });
  }
  const steps = [...(rounds[0]?.[0]?.keys() ?? [])];
  const row = (
    label: string,
    names: string[],
    pick: (played: Map<string, Cost>[]) => Map<string, Cost>[],
  ): string[] => {
    const total = (costs: Map<string, Cost>, of: (cost?: Cost) => number): number =>
      names.reduce((sum, name) => sum + of(costs.get(name)), 0);
    const medians = (of: (cost?: Cost) => number): number[] =>
      rounds.map((played) => median(pick(played).map((costs) => total(costs, of))));
    return [
      label,
      String(Math.max(...medians(requestCount))),
      ...medians((cost) => cost?.ms ?? 0).map(String),
    ];
  };
  const warm = <Round>(played: Round[]): Round[] => played.slice(1);
  console.log(
    markdownTable(
      ["Step", "Requests", ...STORES.map((store) => `ms, ${store}`)],
      [
        ...steps.map((name) => row(name, [name], warm)),
        row("**Total**", steps, warm),
        row("Total for a repository's first PR, caches cold", steps, (played) =>
          played.slice(0, 1),
        ),
      ],
    ),
  );
}
