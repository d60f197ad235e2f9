import { parseCommands } from "../../commands/parse.ts";
import {
  type Actions,
  type Blocker,
  type Context,
  DONE,
  type Feature,
  type Invocation,
  type Outcome,
  type Placed,
  refuse,
  type Wanted,
} from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import { HOUR, MAX_READ_LAG, MINUTE } from "../../model/time.ts";
import { digest } from "../../text/digest.ts";
import { code, link, series } from "../../text/markdown.ts";
import type { RerunSignal } from "../jobs/types.ts";
import { TRUSTED } from "../wording.ts";
import { recordBypass } from "./bypass.ts";
import { partnersOf, requiredJobs, toCandidate } from "./candidate.ts";
import { mergeBlockers, type Outdated, outdatedResults } from "./conditions.ts";
import { type Mode, queueKey, settings } from "./settings.ts";
import { type Attempt, MERGE, type Merge, type QueueSignal } from "./types.ts";

const LANDED = "Bowsprit has merged this commit. GitHub has yet to close the PR.";

/** A push or a new base branch starts afresh, outside any queue. */
function currentAttempt({ state, thread, now }: Context<Merge>): Attempt {
  const proposal = `${thread.head.sha} ${thread.revision.target}`;
  if (state.attempt?.proposal !== proposal) {
    const isFresh = [thread.heads, thread.bases].some(
      (history) => now - (history.at(-1)?.at ?? 0) < MAX_READ_LAG,
    );
    // The checks that a push starts can be a little older than the App's first sight of it.
    const since = isFresh ? now - 2 * MAX_READ_LAG : now;
    state.attempt = { proposal, tip: { sha: thread.base.tip, since }, requeues: 0 };
    delete state.enrolment;
  }
  if (state.attempt.tip.sha !== thread.base.tip) {
    state.attempt.tip = { sha: thread.base.tip, since: now };
  }
  return state.attempt;
}

/** A fast-forward lands the tested commit on the tested branch, whatever the PR has become. */
function onLanded(
  context: Context<Merge>,
  { sha, base, announcement }: QueueSignal,
): Actions<Merge> {
  const { thread, state } = context;
  const isSame = sha === thread.head.sha && base === thread.base.ref;
  if (isSame) currentAttempt(context).isLanded = true;
  delete state.enrolment;
  if (isSame || thread.merged) return { reply: announcement };
  const surprise = `This PR changed while it was being merged. Its earlier commit ${sha} has landed on ${code(base)}, and nothing else has.`;
  return { reply: [announcement, surprise].filter(Boolean).join("\n\n") };
}

function onSignal(context: Context<Merge>, signal: QueueSignal): Actions<Merge> {
  if (signal.kind === "landed") return onLanded(context, signal);
  const { state, now } = context;
  const attempt = currentAttempt(context);
  if (!state.enrolment || signal.ticket !== state.tickets) {
    return { reply: signal.kind === "failed" ? undefined : signal.announcement };
  }
  if (signal.kind === "place") state.enrolment.note = signal.note;
  else delete state.enrolment;
  if (signal.kind === "failed") attempt.failure = signal.reason;
  if (signal.kind === "refused") {
    const count = (attempt.refusal?.count ?? 0) + 1;
    const retryAt = now + Math.min(MINUTE * 2 ** (count - 1), HOUR);
    attempt.refusal = { reason: signal.reason, count, retryAt };
  }
  return { reply: signal.announcement };
}

function mayRequeue({ people, thread }: Context<Merge>, login: Login): boolean {
  return login === thread.author || people.isTrusted(login);
}

function tryAgain(context: Context<Merge>): void {
  const attempt = currentAttempt(context);
  if (attempt.failure) attempt.requeues++;
  if (attempt.refusal) attempt.refusal.retryAt = 0;
  delete attempt.failure;
}

function requeue(context: Context<Merge>, { by }: Invocation): Outcome<Merge> {
  if (!mayRequeue(context, by)) {
    return refuse(`Only ${TRUSTED.toLowerCase()}, and the author, can requeue a PR.`);
  }
  const { failure, refusal } = currentAttempt(context);
  if (!failure && !refusal) return refuse("This commit has not dropped out of a merge queue.");
  tryAgain(context);
  return DONE;
}

function promote(context: Context<Merge>, { by }: Invocation): Outcome<Merge> {
  if (!context.people.can(by, "admin")) return refuse("Only admins can promote a PR.");
  if (context.settings.mode !== "gate") return refuse("It needs the merge mode `gate`.");
  if (context.thread.state !== "open") return refuse("It works only on open pull requests.");
  currentAttempt(context).promotedAt = context.now;
  const isQueued = context.state.enrolment !== undefined;
  return { ...DONE, reply: isQueued ? undefined : "This commit goes first once it is ready." };
}

/** Zuul's users ask for another try with `recheck`. A review may be what GitHub was missing. */
function onEvent(context: Context<Merge>, event: Placed): undefined {
  if (!context.state.attempt || !("body" in event) || event.isHistoric) return;
  if (!mayRequeue(context, event.by)) return;
  const { refusal } = currentAttempt(context);
  if (refusal && event.verdict === "approve") refusal.retryAt = 0;
  if (parseCommands(event.body).some(({ name }) => name === "recheck")) tryAgain(context);
}

function rerunOf(
  { thread }: Context<Merge>,
  attempt: Attempt,
  { checks, jobs }: Outdated,
  blockers: readonly Blocker[],
): RerunSignal | undefined {
  const isAllThatBlocks = blockers.every(({ kind }) => /^(result-outdated|cycle)$/.test(kind));
  if (jobs.length === 0 || checks.length > 0 || !isAllThatBlocks) return undefined;
  if (attempt.rerunAsked === digest(jobs)) return undefined;
  attempt.rerunAsked = digest(jobs);
  return { rerun: jobs.map(({ name }) => name), sha: thread.head.sha, cause: "the base moved" };
}

function firstNote(context: Context<Merge>, mode: Mode): string {
  const partners = partnersOf(context).map(({ url, number }) => link(`#${number}`, url));
  if (partners.length > 0) {
    return `It merges together with ${series(partners)}, once Bowsprit is set to merge each of them.`;
  }
  return mode === "direct" ? "Bowsprit merges it now." : "It is entering the merge queue.";
}

function enrol(context: Context<Merge>, mode: Mode, attempt: Attempt): Wanted<Merge> {
  const { state, repo, thread, settings: own, now } = context;
  const queue = queueKey(repo, thread.base.ref, { mode, queue: own.queue });
  if (state.enrolment?.queue !== queue) {
    state.tickets++;
    state.enrolment = { queue, since: now };
  }
  return {
    notes: [state.enrolment.note ?? firstNote(context, mode)],
    report: { candidate: toCandidate(context, mode, attempt, state.enrolment) },
  };
}

function followMode(context: Context<Merge>): Wanted<Merge> {
  const { state, thread, data, now } = context;
  const { mode } = context.settings;
  if (thread.state !== "open" || mode === "off" || !data.isMerging) {
    delete state.enrolment;
    return recordBypass(context);
  }
  const attempt = currentAttempt(context);
  const outdated = outdatedResults(context, attempt);
  const blockers = mergeBlockers(context, attempt, outdated);
  const all = [...context.blockers, ...blockers];
  const { refusal } = attempt;
  const status =
    refusal &&
    `**Not merged.** ${refusal.reason} Bowsprit tries again later, or at once on \`/requeue\`.`;
  const isPaused = refusal !== undefined && now < refusal.retryAt;
  // A read that lags for a moment does not cost a place in the queue, which reads again anyway.
  const isReady = all.every(({ kind }) => kind === "lag" && state.enrolment);
  const isMuted = context.isShadow || context.repo.isArchived;
  if (isReady && !isPaused && !attempt.isLanded && !isMuted) {
    return { blockers, status, ...enrol(context, mode, attempt) };
  }
  delete state.enrolment;
  return {
    blockers,
    status,
    notes: attempt.isLanded ? [LANDED] : isPaused && status ? [status] : [],
    wakeAt: isPaused ? refusal.retryAt : undefined,
    report: { rerun: isMuted ? undefined : rerunOf(context, attempt, outdated, all) },
  };
}

function rule(context: Context<Merge>): Wanted<Merge> {
  const wanted = followMode(context);
  return { ...wanted, report: { ...wanted.report, groupJobs: requiredJobs(context) } };
}

export const merge: Feature<Merge> = {
  ...MERGE,
  summary: "Merges pull requests that pass the gate, at once or through a queue.",
  runsOn: "pull requests",
  settings,
  initialState: () => ({ tickets: 0 }),
  commands: [
    {
      names: ["requeue"],
      usage: ["/requeue"],
      description:
        "Tries again after a failure in the merge queue, or after GitHub refused the merge. " +
        "`recheck` does that too.",
      who: `${TRUSTED}, and the author`,
      run: requeue,
    },
    {
      names: ["promote"],
      usage: ["/promote"],
      description:
        "Moves the PR to the front of the merge queue. Those it passes are tested again.",
      who: "Admins",
      run: promote,
    },
  ],
  onEvent,
  onSignal,
  rule,
};
