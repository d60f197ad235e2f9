import { type Item, mergeQueues } from "../../merge/tables.ts";
import type { Login } from "../../model/people.ts";
import type { RepoRow } from "../../reconcile/tables.ts";
import type { Veil } from "../veil.ts";
import type { Viewer } from "../viewer.ts";

export interface QueuedPull {
  repo: { owner: string; name: string };
  number: number;
  title: string;
  author: Login;
  base: string;
  readySince: number;
  buildsetId: string | undefined;
}

export interface QueueEntry {
  /** Several if they need each other. */
  pulls: QueuedPull[];
  state: "waiting" | "running" | "passed" | "failed" | "merging";
  /** Those that are running or, after a failure, that failed. */
  jobs: { name: string; buildId: string }[];
  /** Markdown: why its merge is put off. */
  delay: string | undefined;
}

function entryOf({ members, test, delay }: Item, veil: Veil): QueueEntry {
  const shown = members.filter(({ repo }) => veil.shows(repo));
  const isLanding = members.some(({ landing }) => landing);
  return {
    pulls: shown.map(({ repo, pull, base, readySince }) => ({
      repo: { owner: repo.owner, name: repo.name },
      number: pull.number,
      title: pull.title,
      author: pull.author,
      base,
      readySince,
      buildsetId: test?.buildsets.find(
        ({ ref }) => ref.repoId === repo.id && ref.number === pull.number,
      )?.id,
    })),
    state: isLanding ? "merging" : (test?.verdict ?? "waiting"),
    jobs: (test?.jobs ?? [])
      .filter(({ ref }) => veil.shows({ id: ref.repoId }))
      .map(({ name, buildId }) => ({ name, buildId })),
    delay: veil.hidesAnything ? undefined : delay?.reason,
  };
}

/** Front first, as if the repositories that the viewer cannot see did not share it. */
export async function loadQueue(viewer: Viewer, home: RepoRow, key: string): Promise<QueueEntry[]> {
  const items = (await viewer.runtime.store.get(mergeQueues, key))?.items ?? [];
  const veil = await viewer.veil(
    home,
    items.flatMap(({ members }) => members.map(({ repo }) => repo)),
  );
  return items.map((item) => entryOf(item, veil)).filter(({ pulls }) => pulls.length > 0);
}
