import type { Fact, InboxEntry } from "../../model/inbox.ts";
import { emptyRecord, type ThreadRecord } from "../../model/record.ts";
import type { ThreadRef } from "../../model/thread.ts";
import { milestones } from "../../recovery/tables.ts";
import type { Store } from "../../storage/store.ts";
import { inbox, records, type RepoRow, repos, threadKey, versions } from "../tables.ts";

export interface Delivery extends InboxEntry {
  id: string;
}

export interface Stored {
  ref: ThreadRef;
  repo: RepoRow;
  record: ThreadRecord;
  /** Undefined until the thread's first run. */
  version: string | undefined;
  /** Oldest first. One that was delivered before has no facts. */
  inbox: Delivery[];
  /** Failed deliveries from before then are in the inbox. Undefined until the first catch-up. */
  caughtUpAt?: number;
  /** When the store was filled from a backup. */
  restoredAt?: number;
}

/** Undefined for a repository that the App does not serve. */
export async function readStored(store: Store, ref: ThreadRef): Promise<Stored | undefined> {
  // The version comes first: if the record is newer than it, the run's write is turned down.
  const [version, record = emptyRecord(), repo, [caughtUpAt, restoredAt], rows] = await Promise.all(
    [
      store.get(versions, threadKey(ref)),
      store.get(records, threadKey(ref)),
      store.get(repos, String(ref.repoId)),
      store.getMany(milestones, ["caught-up", "restored"]),
      store.list(inbox(ref)),
    ],
  );
  const deliveries = rows
    .map(({ id, value }) => ({
      ...value,
      id,
      facts: record.deliveries.includes(id) ? [] : value.facts,
    }))
    .sort((one, other) => one.receivedAt - other.receivedAt);
  return repo && { ref, repo, record, version, inbox: deliveries, caughtUpAt, restoredAt };
}

export function factsOf<Kind extends Fact["kind"]>(
  deliveries: readonly Delivery[],
  kind: Kind,
): Extract<Fact, { kind: Kind }>[] {
  return deliveries
    .flatMap(({ facts }) => facts)
    .filter((fact): fact is Extract<Fact, { kind: Kind }> => fact.kind === kind);
}
