import { type Exit, MERGE, type QueueSignal } from "../features/merge/types.ts";
import type { GitHub } from "../github/client.ts";
import { cancelBuildset } from "../jobs/index.ts";
import { MINUTE, SECOND } from "../model/time.ts";
import { type PostOptions, post } from "../reconcile/inbox.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { type Change, put, requireRow } from "../storage/store.ts";
import { type Item, type Member, mergeQueues, type QueueRow, withdrawal } from "./tables.ts";

/** How long a merge is put off before the pull request makes way for others. */
export const PATIENCE = 5 * MINUTE;

/** One run of one queue. It changes `row` in place. */
export class QueueRun {
  readonly runtime: Runtime;
  readonly key: string;
  readonly row: QueueRow;
  /** When to run again, if nothing wakes the queue before. */
  againInMs = Infinity;
  #stored: QueueRow | undefined;

  constructor(runtime: Runtime, key: string, stored: QueueRow | undefined) {
    this.runtime = runtime;
    this.key = key;
    this.row = structuredClone(stored) ?? { items: [], tips: [], groups: [] };
    this.#stored = stored;
  }

  github({ repo }: { repo: { installationId: number } }): GitHub {
    return this.runtime.app.installation(repo.installationId);
  }

  comeBackIn(ms: number): void {
    this.againInMs = Math.min(this.againInMs, ms);
  }

  /** Throws if another run has written since, so a run that lost its lock merges nothing. */
  async save(...others: Change[]): Promise<void> {
    if (others.length === 0 && JSON.stringify(this.row) === JSON.stringify(this.#stored)) return;
    const row = structuredClone(this.row);
    const isStored = await this.runtime.store.write([
      requireRow(mergeQueues, this.key, this.#stored),
      put(mergeQueues, this.key, row),
      ...others,
    ]);
    if (!isStored) throw new Error("Another run of this merge queue came first");
    this.#stored = row;
  }

  /** Puts the item off. Returns false once it has waited too long. */
  delay(item: Item, reason: string): boolean {
    const now = this.runtime.now();
    item.delay = { since: item.delay?.since ?? now, reason };
    const waited = now - item.delay.since;
    this.comeBackIn(Math.min(Math.max(waited / 2, 100), 5 * SECOND));
    return waited < PATIENCE;
  }

  async stopTest(item: Item, reason: string): Promise<void> {
    const buildsets = item.test?.verdict === "passed" ? [] : (item.test?.buildsets ?? []);
    await Promise.all(buildsets.map(({ id }) => cancelBuildset(this.runtime, id, reason)));
  }

  /** Tells each member why it is out, and then takes the item out. Safe to repeat after a crash. */
  async dismiss(
    item: Item,
    exitOf: (member: Member) => Exit & { announcement?: string },
  ): Promise<void> {
    await Promise.all(
      item.members.map((member) => {
        const exit = exitOf(member);
        return this.#tell(member, exit, {
          id: `merge-${member.ticket}-${exit.kind}`,
          changes: withdrawal(member.queue, member.ref),
        });
      }),
    );
    await this.stopTest(item, "It left the merge queue");
    this.row.items = this.row.items.filter((other) => other !== item);
    await this.save();
  }

  async showPlace(item: Item, note: string): Promise<void> {
    if (item.note === note) return;
    await Promise.all(item.members.map((member) => this.#tell(member, { kind: "place", note })));
    item.note = note;
  }

  #tell(
    { ref, ticket, pull, base }: Member,
    news: Exit | { kind: "place"; note: string },
    options?: PostOptions,
  ): Promise<void> {
    const signal: QueueSignal = { ...news, ticket, sha: pull.sha, base };
    const told = { kind: "signal", feature: MERGE.name, signal } as const;
    const facts = news.kind === "place" ? [told] : [told, { kind: "refresh" } as const];
    return post(this.runtime, ref, facts, options);
  }
}
