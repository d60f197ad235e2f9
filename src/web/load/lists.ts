import {
  type PullIndex,
  position,
  pullLines,
  pullsBy,
  pullsWaitingFor,
} from "../../features/pages/io/tables.ts";
import { awaited, type PullLine } from "../../features/pages/types.ts";
import type { Login } from "../../model/people.ts";
import type { ThreadRef } from "../../model/thread.ts";
import { type RepoRow, threadKey } from "../../reconcile/tables.ts";
import { type Row, sortable } from "../../storage/store.ts";
import type { Veil } from "../veil.ts";
import { found, type Viewer } from "../viewer.ts";
import {
  PAGE_SIZE,
  type Paged,
  type Parameters,
  type RepoView,
  repoView,
  toPage,
} from "./shared.ts";

export interface PullItem extends Omit<PullLine, "mentions" | "queue"> {
  repo: RepoView;
  isQueued: boolean;
}

export interface Dashboard {
  login: Login;
  own: Paged<PullItem>;
  waiting: Paged<PullItem>;
}

export function pullItem(repo: RepoRow, line: PullLine, veil: Veil): PullItem {
  const { mentions: _mentions, queue, blockers, ...plain } = line;
  return {
    ...plain,
    repo: repoView(repo),
    blockers: blockers.map((blocker) => veil.blocker(blocker)),
    isQueued: queue !== undefined,
  };
}

async function itemsOf(
  viewer: Viewer,
  repo: RepoRow,
  rows: readonly Row<ThreadRef>[],
): Promise<Row<PullItem>[]> {
  const keys = rows.flatMap(({ value }) => (value.repoId === repo.id ? threadKey(value) : []));
  const lines = (await viewer.runtime.store.getMany(pullLines, keys)).flatMap((line) => line ?? []);
  const veil = await viewer.veil(
    repo,
    lines.flatMap(({ mentions }) => mentions),
  );
  return lines.map((line) => ({
    id: position({ repoId: repo.id, number: line.number }),
    value: pullItem(repo, line, veil),
  }));
}

/** A hidden repository is passed over in one step, and leaves no trace in a page or a cursor. */
export async function listPulls(
  viewer: Viewer,
  index: PullIndex,
  cursor: string | undefined,
  keeps: (item: PullItem) => boolean = () => true,
): Promise<Paged<PullItem>> {
  const kept: Row<PullItem>[] = [];
  const limit = PAGE_SIZE + 1;
  for (let below = cursor; kept.length < limit;) {
    const rows = await viewer.runtime.store.list(index, { below, limit, reverse: true });
    const visible = await viewer.repos(rows.map(({ value }) => value.repoId));
    const groups = await Promise.all(
      [...visible.values()].map((repo) => itemsOf(viewer, repo, rows)),
    );
    kept.push(...groups.flat().filter(({ value }) => keeps(value)));
    const last = rows[limit - 1];
    if (!last) break;
    below = visible.has(last.value.repoId) ? last.id : sortable(last.value.repoId);
  }
  return toPage(kept);
}

export async function loadDashboard(viewer: Viewer, parameters: Parameters): Promise<Dashboard> {
  const login = found(/^[\w-]{1,100}(\[bot\])?$/.exec(parameters.login ?? "")?.[0]).toLowerCase();
  const [own, waiting] = await Promise.all([
    listPulls(viewer, pullsBy(login), parameters.own),
    // It may wait for them only through a dependency that the viewer cannot see.
    listPulls(viewer, pullsWaitingFor(login), parameters.waiting, (item) =>
      awaited(item).includes(login),
    ),
  ]);
  return { login, own, waiting };
}
