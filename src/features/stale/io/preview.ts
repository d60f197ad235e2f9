import type { RepoRef } from "../../../model/thread.ts";
import type { Runtime } from "../../../reconcile/runtime.ts";
import { repos } from "../../../reconcile/tables.ts";
import { type Chore, idleDays } from "../stale.ts";
import { candidates, examine, isShadowed, presentConfig, staleSettings } from "./survey.ts";

export interface Preview {
  isEnabled: boolean;
  isShadow: boolean;
  chores: { number: number; title: string; chore: Chore; idleDays: number }[];
  /** Those that may be due and were not read in full, because of the limit. */
  unexamined: number[];
}

/** What a sweep would do now, whether or not the feature is on. It writes nothing to GitHub. */
export async function preview(
  runtime: Runtime,
  ref: RepoRef,
  maxFullReads: number,
): Promise<Preview> {
  const repo = {
    firstSeenAt: runtime.now(),
    ...(await runtime.store.get(repos, String(ref.id))),
    ...ref,
  };
  const config = await presentConfig(runtime, repo);
  const problems = config.problems.map(({ file, line, cause }) => `${file}:${line}: ${cause}`);
  if (problems.length > 0)
    throw new Error(`The config is broken, so nothing is swept.\n${problems.join("\n")}`);
  const scope = { runtime, repo, settings: staleSettings(config) };
  const isShadow = await isShadowed(runtime, repo, config);
  const result: Preview = {
    isEnabled: scope.settings.enabled,
    isShadow,
    chores: [],
    unexamined: [],
  };
  let fullReads = 0;
  for await (const findings of candidates(scope)) {
    for (const listed of findings) {
      const { number, title, isWhole } = listed.thread;
      if (!isWhole && fullReads++ >= maxFullReads) {
        result.unexamined.push(number);
        continue;
      }
      const { chore, clock } = (isWhole ? listed : await examine(scope, number)) ?? {};
      if (chore && clock)
        result.chores.push({ number, title, chore, idleDays: idleDays(clock, runtime.now()) });
    }
  }
  return result;
}
