import pLimit from "p-limit";
import { GATE_CHECK } from "../features/gate/gate.ts";
import { findDifferences, type PullDifferences } from "../features/takeover/differences.ts";
import { listOpenPulls } from "../github/open-pulls.ts";
import { sendWrites } from "../github/writes.ts";
import type { Pull, RepoRef } from "../model/thread.ts";
import type { Write } from "../model/writes.ts";
import { judgeAside } from "./explain.ts";
import { refresh, registerRepo } from "./inbox.ts";
import type { Judgement } from "./run.ts";
import type { Runtime } from "./runtime.ts";

export type Progress = (done: number, total: number) => void;

const PULLS_AT_ONCE = 5;

async function eachOpenPull<Result>(
  runtime: Runtime,
  repo: RepoRef,
  onProgress: Progress,
  use: (pull: Pull, judgement: Judgement) => Result | Promise<Result>,
): Promise<Result[]> {
  const listed = await listOpenPulls(
    runtime.app.installation(repo.installationId),
    repo,
    undefined,
  );
  let done = 0;
  const results = await pLimit(PULLS_AT_ONCE).map(listed, async ({ number }) => {
    const judgement = await judgeAside(runtime, repo, number);
    const thread = judgement?.situation.snapshot.thread;
    const result = judgement && thread?.kind === "pull" ? [await use(thread, judgement)] : [];
    onProgress(++done, listed.length);
    return result;
  });
  return results.flat();
}

/** Decides for every open pull request, and sets that beside what the present bot has done. */
export function compareWithPresentBot(
  runtime: Runtime,
  repo: RepoRef,
  onProgress: Progress,
): Promise<PullDifferences[]> {
  return eachOpenPull(runtime, repo, onProgress, (pull, { decision }) =>
    findDifferences(pull, decision),
  );
}

/** Has the App look at every open pull request, in the background. Returns how many there are. */
export async function refreshOpenPulls(runtime: Runtime, repo: RepoRef): Promise<number> {
  await registerRepo(runtime, repo);
  const pulls = await listOpenPulls(runtime.app.installation(repo.installationId), repo, undefined);
  for (const { number } of pulls)
    await refresh(runtime, { repoId: repo.id, number }, { background: true });
  return pulls.length;
}

/** Tide waits for every unfinished or failed check, so those that Bowsprit leaves behind go neutral. */
export async function stepAside(
  runtime: Runtime,
  repo: RepoRef,
  onProgress: Progress,
): Promise<number> {
  const counts = await eachOpenPull(
    runtime,
    repo,
    onProgress,
    async (pull, { situation: { snapshot, read } }) => {
      if (!snapshot.isShadow)
        throw new Error("Set 'shadow: true' in the config first, or the App would undo this.");
      const names = new Set(
        read.ownChecks.filter(({ isPassing }) => !isPassing).map(({ name }) => name),
      );
      // GitHub takes a neutral check for a pass.
      const required = pull.requiredChecks.find(
        ({ name }) => name === GATE_CHECK || names.has(name),
      );
      if (required)
        throw new Error(
          `Remove ${required.name} from the required checks of ${pull.base.ref} first.`,
        );
      const writes = [...names].map(
        (name): Write => ({
          kind: "create-check",
          repoId: read.repo.nodeId,
          sha: pull.head.sha,
          report: {
            name,
            state: "neutral",
            title: "Not in use",
            summary: "Bowsprit is in shadow mode here.",
          },
        }),
      );
      const results = await sendWrites(runtime.app.installation(repo.installationId), writes);
      if (results.some(({ kind }) => kind !== "done"))
        throw new Error(`GitHub did not take the checks of #${pull.number}. Run this again.`);
      return Math.min(writes.length, 1);
    },
  );
  return counts.reduce((sum, count) => sum + count, 0);
}
