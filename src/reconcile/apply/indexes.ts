import { activeFeatures, type Decision, type PullSummary } from "../../model/decision.ts";
import type { AnyShape } from "../../model/feature.ts";
import { DAY } from "../../model/time.ts";
import { type Change, put, remove, sortable } from "../../storage/store.ts";
import type { FeatureWithIo, Saved } from "../feature-io.ts";
import { ioContext, type Situation } from "../read/snapshot.ts";
import { factsOf } from "../read/stored.ts";
import type { Runtime } from "../runtime.ts";
import { auditTrail, inbox, openPulls, pullsWithBase, pullsWithHead } from "../tables.ts";

export const AUDIT_RETENTION = 365 * DAY;

/** Everything that is stored beside the record, and who has to hear of it. */
export async function collectSaved(
  runtime: Runtime,
  situation: Situation,
  decision: Decision,
): Promise<Required<Saved>> {
  const { stored, intake, snapshot, config, record } = situation;
  const features: FeatureWithIo<AnyShape>[] =
    snapshot.lag === "branch" ? [] : activeFeatures(config, snapshot.thread, snapshot.lag);
  const parts = features.map(
    (feature) =>
      feature.save?.({
        ...ioContext(runtime, situation, feature),
        data: snapshot.data[feature.name],
        report: decision.reports[feature.name],
        decision,
      }) ?? {},
  );
  parts.push(await indexPull(runtime, situation, decision));
  const audit = decision.audit.map((entry, index) => {
    const handled = record.handled.length + (record.forgotten?.count ?? 0);
    const id = `${sortable(handled)}.${sortable(index)}`;
    return put(auditTrail(stored.ref), id, entry, AUDIT_RETENTION);
  });
  return {
    changes: [
      ...intake.consumed.map(({ id }) => remove(inbox(stored.ref), id)),
      ...audit,
      ...parts.flatMap(({ changes = [] }) => changes),
    ],
    notify: parts.flatMap(({ notify = [] }) => notify),
    wakes: parts.flatMap(({ wakes = [] }) => wakes),
  };
}

/** Keeps the summary and the indexes by head and base, and tells twins when it changes. */
async function indexPull(
  { store }: Runtime,
  { stored, intake, snapshot, config }: Situation,
  decision: Decision,
): Promise<Saved> {
  const { thread: pull } = snapshot;
  if (pull.kind !== "pull" || snapshot.lag === "branch") return {};
  const { repoId, number } = stored.ref;
  const id = sortable(number);
  const [before, sameHead] = await Promise.all([
    store.get(openPulls(repoId), id),
    store.list(pullsWithHead(repoId, pull.head.sha)),
  ]);
  const summary: PullSummary = {
    number,
    title: pull.title,
    author: pull.author,
    head: pull.head.sha,
    base: pull.base.ref,
    mergeability: pull.mergeability,
    blockers: decision.blockers.filter(({ kind }) => kind !== "twin"),
    policyDigest: pull.policy.digest,
    configDigest: config.digest,
  };
  const isOpen = pull.state === "open";
  const changes: Change[] = [before ?? summary, summary].flatMap(({ head, base }) => [
    remove(pullsWithHead(repoId, head), id),
    remove(pullsWithBase(repoId, base), id),
  ]);
  const passed = factsOf(intake.consumed, "head").map(({ move }) => move.value);
  changes.push(
    ...passed.map((head) => remove(pullsWithHead(repoId, head), id)),
    ...(isOpen
      ? [
          put(openPulls(repoId), id, summary),
          put(pullsWithHead(repoId, summary.head), id, number),
          put(pullsWithBase(repoId, summary.base), id, number),
        ]
      : [remove(openPulls(repoId), id)]),
  );

  const verdict = (of?: PullSummary): string => JSON.stringify([of?.head, of?.blockers]);
  if (verdict(before) === verdict(isOpen ? summary : undefined)) return { changes };
  const leftBehind =
    before && before.head !== summary.head
      ? await store.list(pullsWithHead(repoId, before.head))
      : [];
  const twins = new Set([...sameHead, ...leftBehind].map(({ value }) => value).concat(pull.twins));
  twins.delete(number);
  return {
    changes,
    notify: [...twins].map((twin) => ({
      ref: { repoId, number: twin },
      fact: { kind: "twin-changed" },
    })),
  };
}
