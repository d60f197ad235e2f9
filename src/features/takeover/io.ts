import type { FeatureWithIo } from "../../reconcile/feature-io.ts";
import { put, remove, sortable, type Table, table } from "../../storage/store.ts";
import { DAY } from "../../model/time.ts";
import type { Takeover } from "./carried.ts";
import { findDifferences, type PullDifferences } from "./differences.ts";
import { takeover } from "./takeover.ts";

/** By `sortable(number)`: the open pull requests on which the two bots disagree. */
export function shadowDifferences(repoId: number): Table<PullDifferences> {
  return table("shadow", repoId);
}

export const takeoverWithIo: FeatureWithIo<Takeover> = {
  ...takeover,
  save({ repo, thread, decision, isShadow }) {
    const [rows, id] = [shadowDifferences(repo.id), sortable(thread.number)];
    const found =
      isShadow && thread.state === "open" ? findDifferences(thread, decision) : undefined;
    return {
      changes: [found?.differences.length ? put(rows, id, found, 90 * DAY) : remove(rows, id)],
    };
  },
};
