import { readBuildsets } from "../jobs/index.ts";
import { cancellations } from "../jobs/tables.ts";
import type { Build, Buildset } from "../model/builds.ts";
import type { Store } from "../storage/store.ts";

export interface Outcome {
  /** `void`: the App called it off before it was decided. `absent`: it was never started. */
  verdict: "running" | "passed" | "failed" | "void" | "absent";
  /** The builds that are still running or, after a failure, that failed. */
  builds: Build[];
}

export const ABSENT: Outcome = { verdict: "absent", builds: [] };

/** By buildset id. */
export async function readOutcomes(
  store: Store,
  ids: readonly string[],
): Promise<Map<string, Outcome>> {
  const [buildsets, calledOff] = await Promise.all([
    readBuildsets(store, ids),
    store.getMany(cancellations, ids),
  ]);
  return new Map(
    ids.map((id, index) => [id, outcomeOf(buildsets[index], calledOff[index] !== undefined)]),
  );
}

/** A run that someone else cancelled has failed. Repeating it could hold the queue up for ever. */
function outcomeOf(buildset: Buildset | undefined, isCalledOff: boolean): Outcome {
  if (!buildset) return isCalledOff ? { verdict: "void", builds: [] } : ABSENT;
  const open = buildset.builds.filter(({ result }) => result !== "SUCCESS");
  if (open.length === 0) return { verdict: "passed", builds: [] };
  const ended = open.filter(({ result }) => result !== undefined);
  const causes = ended.filter(
    ({ result }) => result !== "SKIPPED" && !(isCalledOff && result === "CANCELED"),
  );
  if (causes.length > 0) return { verdict: "failed", builds: causes };
  if (isCalledOff) return { verdict: "void", builds: [] };
  return ended.length > 0
    ? { verdict: "failed", builds: ended }
    : { verdict: "running", builds: open };
}

/** The id under which this state was tested before, unless that test was called off. */
export async function usableId(store: Store, name: string): Promise<string> {
  for (let round = 0; ; round++) {
    const id = `${name}-${round}`;
    if ((await readOutcomes(store, [id])).get(id)?.verdict !== "void") return id;
  }
}
