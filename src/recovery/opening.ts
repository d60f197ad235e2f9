import { readLatestPush } from "../github/pushes.ts";
import { post } from "../reconcile/inbox.ts";
import type { Situation } from "../reconcile/read/snapshot.ts";
import type { Runtime } from "../reconcile/runtime.ts";

const ID = "opening";

/**
 * Stands in for the lost webhook of an opening, which catching up can be slow to find: a branch
 * that was last pushed to before then has had one head all along. It asks GitHub once.
 */
export async function recoverOpening(
  runtime: Runtime,
  { read: { repo, thread }, record, stored }: Situation,
): Promise<void> {
  if (thread.kind !== "pull" || thread.head.isFork || record.heads.length !== 1) return;
  if (record.deliveries.includes(ID) || stored.inbox.some(({ id }) => id === ID)) return;
  const { head, base, author, createdAt: at } = thread;
  const push = await readLatestPush(runtime.app.installation(repo.installationId), repo, head.ref);
  if (push?.sha !== head.sha || push.at > at) return post(runtime, stored.ref, [], { id: ID });
  // A push in the second of the opening may have come after it.
  const isOpening = push.at < at;
  const move = { id: ID, source: "timeline", value: head.sha, at, isOpening } as const;
  await post(runtime, stored.ref, [{ kind: "head", move, base: base.ref, author }], { id: ID });
}
