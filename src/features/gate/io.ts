import type { FeatureWithIo } from "../../reconcile/feature-io.ts";
import { openPulls, pullsWithHead } from "../../reconcile/tables.ts";
import { sortable } from "../../storage/store.ts";
import { type Gate, gate, type Twin } from "./gate.ts";

export const gateWithIo: FeatureWithIo<Gate> = {
  ...gate,
  async load({ runtime: { store }, repo, thread }) {
    const indexed = await store.list(pullsWithHead(repo.id, thread.head.sha));
    const numbers = [...new Set([...indexed.map(({ value }) => value), ...thread.twins])].filter(
      (number) => number !== thread.number,
    );
    if (numbers.length === 0) return [];
    const summaries = await store.getMany(openPulls(repo.id), numbers.map(sortable));
    return numbers.flatMap((number, index): Twin[] => {
      const summary = summaries[index];
      if (summary?.head === thread.head.sha) return [{ number, blockers: summary.blockers }];
      // One that the store knows by another head has moved on, unless GitHub says otherwise.
      return summary && !thread.twins.includes(number) ? [] : [{ number }];
    });
  },
};
