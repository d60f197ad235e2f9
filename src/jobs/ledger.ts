import type { Runtime } from "../reconcile/runtime.ts";
import { type Change, put, remove, requireRow, sortable } from "../storage/store.ts";
import { linkNodes, type Node } from "./graph.ts";
import { laneOf } from "./lanes.ts";
import { jobSettings } from "./settings.ts";
import {
  buildsetIndex,
  type Progress,
  progresses,
  requests,
  runOwners,
  type StoredRequest,
} from "./tables.ts";

/** Another writer came first. The run starts over from what is stored. */
export class Overtaken extends Error {}

interface ImpliedRow {
  table: string;
  id: string;
  value: unknown;
}

/** A buildset's progress during one run, and the only way to store it. */
export class Ledger {
  readonly runtime: Runtime;
  readonly request: StoredRequest;
  readonly progress: Progress;
  readonly nodes: Node[];
  /** Stored with the next save. */
  readonly pending: Change[] = [];
  /** Why executors gave no answer during this run. */
  readonly failures: unknown[] = [];
  #stored: Progress;

  constructor(runtime: Runtime, request: StoredRequest, stored: Progress) {
    this.runtime = runtime;
    this.request = request;
    this.#stored = stored;
    this.progress = structuredClone(stored);
    this.nodes = linkNodes(request.jobs, this.progress.steps);
  }

  async save(): Promise<void> {
    const { runtime, request, progress } = this;
    if (this.pending.length === 0 && JSON.stringify(progress) === JSON.stringify(this.#stored))
      return;
    const isOver = progress.steps.every(({ build, run }) => build.state === "finished" && !run);
    const ttlMs = isOver ? jobSettings(runtime).retentionMs : undefined;
    const changes = [
      requireRow(progresses, request.id, this.#stored),
      put(progresses, request.id, progress, ttlMs),
      ...(isOver ? requestRows(request, ttlMs) : []),
      ...difference(impliedRows(request, this.#stored), impliedRows(request, progress)),
      ...this.pending.splice(0),
    ];
    if (!(await runtime.store.write(changes))) throw new Overtaken();
    this.#stored = structuredClone(progress);
  }
}

/** The request and its index entries. They begin to expire only when nothing of it runs. */
export function requestRows(request: StoredRequest, ttlMs?: number): Change[] {
  const { id, subject, createdAt } = request;
  const position = `${sortable(createdAt)}/${id}`;
  return [
    put(requests, id, request, ttlMs),
    put(buildsetIndex(subject), position, id, ttlMs),
    put(buildsetIndex({ repoId: subject.repoId }), position, id, ttlMs),
  ];
}

/** Slots, places in line and run ids follow from the progress, so none can be left behind. */
function impliedRows(request: StoredRequest, { steps }: Progress): Map<string, ImpliedRow> {
  const buildsetId = request.id;
  const rows: ImpliedRow[] = [];
  request.jobs.forEach((job, index) => {
    const { build, run } = steps[index] ?? {};
    const lane = laneOf(request, job);
    const owner = { buildsetId, repoId: request.refs.repo.id, index };
    if (run) rows.push({ table: runOwners, id: run.id, value: owner });
    if (lane && run) rows.push({ table: lane.slots, id: String(run.slot), value: buildsetId });
    if (lane && build?.state === "queued") {
      rows.push({ table: lane.waiting, id: lane.ticket, value: { buildsetId, limit: lane.limit } });
    }
  });
  return new Map(rows.map((row) => [JSON.stringify([row.table, row.id]), row]));
}

function difference(before: Map<string, ImpliedRow>, after: Map<string, ImpliedRow>): Change[] {
  const changes: Change[] = [];
  for (const [key, { table, id }] of before) if (!after.has(key)) changes.push(remove(table, id));
  for (const [key, { table, id, value }] of after) {
    if (!before.has(key)) changes.push(requireRow(table, id, undefined), put(table, id, value));
  }
  return changes;
}
