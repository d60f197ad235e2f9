import type { Config, Decision, Snapshot } from "../../model/decision.ts";
import { MAX_COMMENT_LENGTH } from "../../model/writes.ts";
import { Draft } from "./draft.ts";
import { foldEvent } from "./events.ts";

/** Folds new signals and events into the features' states, then asks each feature's rule. */
export function decide(snapshot: Snapshot, config: Config): Decision {
  const draft = new Draft(snapshot, config);
  for (const { feature: name, signal } of snapshot.signals) {
    const feature = draft.features.find((candidate) => candidate.name === name);
    const actions = feature?.onSignal?.(draft.contextFor(feature), signal);
    if (feature && actions) draft.take(feature, actions);
    if (actions?.reply) draft.replies.set(actions.reply, undefined);
  }
  for (const event of snapshot.events) foldEvent(draft, event);
  const [first, ...others] = new Set(draft.replies.values());
  const toOutsider =
    first && others.length === 0 && !snapshot.people.isTrusted(first) ? first : undefined;
  for (const body of packReplies(draft.replies.keys())) {
    draft.decision.work.push({ kind: "reply", body, toOutsider });
  }
  runRules(draft);
  return draft.decision;
}

function runRules(draft: Draft): void {
  const { decision, thread } = draft;
  const sections: string[] = [];
  const footers: string[] = [];
  let detailsUrl: string | undefined;
  for (const feature of draft.features) {
    const wanted = feature.rule?.(draft.contextFor(feature)) ?? {};
    const { labels = [], blockers = [], checks = [], comments = [], status, wakeAt } = wanted;
    for (const { name, present } of labels) draft.setLabel(name, present);
    decision.labels.push(...labels);
    decision.blockers.push(...blockers);
    decision.notes.push(...(wanted.notes ?? []));
    decision.checks.push(...checks);
    decision.comments.push(...comments);
    decision.reports[feature.name] = wanted.report;
    draft.take(feature, wanted.once ?? {});
    if (wakeAt !== undefined) decision.wakeAt = Math.min(wakeAt, decision.wakeAt ?? wakeAt);
    // Scripts know the status comment by its first words, which are Prow's.
    if (status?.startsWith("[APPROVALNOTIFIER]")) sections.unshift(status);
    else if (status) sections.push(status);
    if (wanted.footer) footers.push(wanted.footer);
    detailsUrl ??= wanted.detailsUrl;
  }
  for (const feature of draft.features) {
    decision.checks.unshift(...(feature.summarize?.(draft.contextFor(feature)) ?? []));
  }
  for (const check of decision.checks) check.detailsUrl ??= detailsUrl;
  if (sections.length > 0) sections.push(...footers);
  const isLive =
    thread.kind === "pull" &&
    thread.state === "open" &&
    (!thread.isUntouched || draft.snapshot.hasStatusComment);
  if (isLive && draft.snapshot.lag !== "branch") {
    decision.comments.unshift({ name: "status", body: sections.join("\n\n") || undefined });
  }
}

/** As few comments as will hold the replies. */
function packReplies(replies: Iterable<string>): string[] {
  const bodies: string[] = [];
  for (const reply of replies) {
    const last = bodies.at(-1);
    if (last && last.length + reply.length < MAX_COMMENT_LENGTH / 2) {
      bodies[bodies.length - 1] = `${last}\n\n${reply}`;
    } else bodies.push(reply);
  }
  return bodies;
}
