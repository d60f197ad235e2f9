import type { Candidate } from "../features/merge/types.ts";
import { isInShadow, storedConfig } from "../reconcile/read/repo.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { repos, threadKey } from "../reconcile/tables.ts";
import { digest } from "../text/digest.ts";
import type { QueueRun } from "./run.ts";
import { branchKey, candidates, enrolled, type Item, MERGE_QUEUE, type Member } from "./tables.ts";

/** By thread key. */
export type Ready = ReadonlyMap<string, Candidate>;

/** Once a merge may have happened, only its landing takes an item out of the line. */
export function hasBegun({ members }: Item): boolean {
  return members.some(({ landing }) => landing?.calledAt !== undefined);
}

export function isCycleUnderWay(item: Item): boolean {
  return item.members.length > 1 && hasBegun(item);
}

export function earlierOnBranch({ members }: Item, member: Member): Member[] {
  const earlier = members.slice(0, members.indexOf(member));
  return earlier.filter((other) => branchKey(other) === branchKey(member));
}

/** Brings the line up to date with who is ready, and returns those and their partners. */
export async function lineUp(run: QueueRun): Promise<Ready> {
  const { runtime, row, key } = run;
  const ready = await readReady(runtime, key);
  const groups = completeGroups(ready);
  const otherOwners = new Set(groups.map(ownerOf).filter((owner) => owner !== key));
  await Promise.all([...otherOwners].map((owner) => runtime.queue(MERGE_QUEUE).wake(owner)));

  const own = groups.filter((group) => ownerOf(group) === key);
  const items = arranged(row.items, own.map(toItem));
  for (const item of row.items.filter(({ id }) => !items.some((kept) => kept.id === id))) {
    await run.stopTest(item, "It left the merge queue");
  }
  row.items = items;
  return ready;
}

async function readReady(runtime: Runtime, queue: string): Promise<Ready> {
  const { store } = runtime;
  const read = async (ids: string[]): Promise<Candidate[]> =>
    ids.length > 0 ? (await store.getMany(candidates, ids)).flatMap((found) => found ?? []) : [];
  const own = await read((await store.list(enrolled(queue))).map(({ id }) => id));
  const all = [...own, ...(await read(own.flatMap(({ cycle }) => cycle.map(threadKey))))];
  // The operator can turn shadow mode on between two runs, and no webhook tells of that.
  const rows = await store.getMany(repos, [...new Set(all.map(({ repo }) => String(repo.id)))]);
  const live = rows.flatMap((repo) =>
    repo && !isInShadow(runtime, repo, storedConfig(runtime, repo)) ? repo.id : [],
  );
  return new Map(
    all.filter(({ repo }) => live.includes(repo.id)).map((one) => [threadKey(one.ref), one]),
  );
}

/** Names a candidate's whole cycle, itself included, with each head. */
export function cycleOf({ ref, pull, cycle }: Member): string[] {
  return [{ ...ref, sha: pull.sha }, ...cycle].map((one) => `${threadKey(one)} ${one.sha}`).sort();
}

/** Single candidates, and cycles whose members are all ready and agree on who they are. */
function completeGroups(ready: Ready): Candidate[][] {
  const inOrder = [...ready.values()].sort(
    (one, other) => one.ref.repoId - other.ref.repoId || one.ref.number - other.ref.number,
  );
  const groups = Map.groupBy(inOrder, (candidate) => cycleOf(candidate).join());
  return [...groups.values()].filter((group) => group[0]?.cycle.length === group.length - 1);
}

/** A cycle that spans queues goes through the one whose key sorts last: `gate` before `direct`. */
function ownerOf(group: readonly Candidate[]): string {
  return group.reduce((owner, { queue }) => (queue > owner ? queue : owner), "");
}

function toItem(group: readonly Candidate[]): Item {
  return {
    id: digest(group.map(({ ref, ticket }) => [ref, ticket])),
    members: group.map(({ jobs: _jobs, ...member }) => member),
    promotedAt: Math.max(...group.map(({ promotedAt }) => promotedAt)),
  };
}

/** Begun (a cycle first), newly promoted, being tested, and then the others by urgency and time. */
function arranged(line: readonly Item[], wanted: readonly Item[]): Item[] {
  const begun = line
    .filter(hasBegun)
    .sort((one, other) => other.members.length - one.members.length);
  const isTaken = ({ ref }: Member): boolean =>
    begun.some(({ members }) => members.some((other) => threadKey(other.ref) === threadKey(ref)));
  const ranked = wanted
    .filter(({ members }) => !members.some(isTaken))
    .map((fresh) => {
      const place = line.findIndex(({ id }) => id === fresh.id);
      const known = line[place];
      const members = fresh.members.map((member, index) => ({
        ...member,
        // A merge commit that was built earlier is no use for a squash.
        landing: member.method === "merge" ? known?.members[index]?.landing : undefined,
      }));
      const priority = Math.min(...members.map((member) => member.priority));
      const since = Math.max(...members.map(({ readySince }) => readySince));
      const [tier, order] =
        fresh.promotedAt > (known?.promotedAt ?? 0)
          ? [-2, -fresh.promotedAt]
          : known && (known.test || known.promotedAt)
            ? [-1, place]
            : [priority, since];
      return { item: { ...known, ...fresh, members }, tier, order };
    })
    .sort((one, other) => one.tier - other.tier || one.order - other.order);
  return [...begun, ...ranked.map(({ item }) => item)];
}
