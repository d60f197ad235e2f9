import type { Dependency } from "../../features/depends-on/types.ts";
import { readPage } from "../../features/pages/io/index.ts";
import type { PullDetails } from "../../features/pages/types.ts";
import type { AuditEntry } from "../../model/record.ts";
import { fullName } from "../../model/thread.ts";
import { auditTrail } from "../../reconcile/tables.ts";
import { found, type Viewer } from "../viewer.ts";
import { type BuildsetItem, buildsetsOf } from "./builds.ts";
import { type PullItem, pullItem } from "./lists.ts";
import { loadQueue, type QueueEntry } from "./queue.ts";
import { newestFirst, type Paged, type Parameters, repoOf } from "./shared.ts";

export interface DependencyView
  extends Pick<Dependency, "number" | "url" | "title" | "author" | "state" | "isInCycle"> {
  repo: string;
}

export interface PullView extends PullItem, Omit<PullDetails, "dependencies"> {
  dependencies: DependencyView[];
  place: (QueueEntry & { position: number }) | undefined;
  buildsets: Paged<BuildsetItem>;
  audit: Paged<AuditEntry>;
}

function dependencyView(dependency: Dependency): DependencyView {
  const { repo, number, url, title, author, state, isInCycle } = dependency;
  return { repo: fullName(repo), number, url, title, author, state, isInCycle };
}

export async function loadPull(viewer: Viewer, parameters: Parameters): Promise<PullView> {
  const { store } = viewer.runtime;
  const repo = await repoOf(viewer, parameters);
  const ref = { repoId: repo.id, number: Number(parameters.number) };
  const { line, details } = found(await readPage(store, ref));
  const [veil, buildsets, audit, queue] = await Promise.all([
    viewer.veil(repo, line.mentions),
    buildsetsOf(viewer, ref, parameters.buildsets),
    newestFirst(store, auditTrail(ref), parameters.audit),
    line.queue ? loadQueue(viewer, repo, line.queue) : [],
  ]);
  const ahead = queue.findIndex(({ pulls }) =>
    pulls.some((pull) => pull.number === ref.number && fullName(pull.repo) === fullName(repo)),
  );
  const entry = queue[ahead];
  const entries = audit.items.map((item) => ({
    ...item,
    detail: item.detail && veil.markdown(item.detail),
  }));
  return {
    ...pullItem(repo, line, veil),
    ...details,
    notes: details.notes.map((note) => veil.markdown(note)),
    dependencies: details.dependencies.filter((one) => veil.shows(one.repo)).map(dependencyView),
    place: entry && { ...entry, position: ahead + 1 },
    buildsets,
    audit: { ...audit, items: entries },
  };
}
