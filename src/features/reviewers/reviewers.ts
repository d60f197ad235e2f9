import { parseCommands } from "../../commands/parse.ts";
import {
  type Context,
  type Feature,
  type FeatureView,
  type Invocation,
  type Outcome,
  refuse,
  type Wanted,
} from "../../model/feature.ts";
import { isApp, type Login } from "../../model/people.ts";
import { changedPaths, type Pull } from "../../model/thread.ts";
import type { Write } from "../../model/writes.ts";
import { AUTHOR_OR_TRUSTED, isAuthorOrTrusted, onlyAuthorOrTrusted } from "../participants.ts";
import { saysWip } from "../wip/wip.ts";
import { pick, poolOf } from "./pick.ts";
import { MAX_REVIEWERS, type Reviewers, settings } from "./types.ts";

type View = Omit<FeatureView<Reviewers>, "data"> & { thread: Pull; isShadow: boolean };

export const AUTO_CC = "auto-cc";

/** Whether it is time for the one automatic request. */
export function isDue({ thread, state, settings: { ignoreAuthors }, isShadow }: View): boolean {
  const isReady = thread.state === "open" && !thread.isDraft && !saysWip(thread.title);
  if (thread.isUntouched) return false;
  if (!isReady || state.hasAsked || isShadow || ignoreAuthors.includes(thread.author)) return false;
  // A broken OWNERS file names nobody, so the request waits for its repair.
  return changedPaths(thread.revision.diff).every(
    (path) => thread.policy.owners.problemsOf(path).length === 0,
  );
}

function involved({ thread, state }: View): Login[] {
  return [...new Set([...thread.requestedReviewers, ...thread.reviewedBy, ...state.unseen])];
}

function request(
  context: Context<Reviewers>,
  present: readonly Login[],
  wanted = context.settings,
): Write[] {
  const { thread, state, data = [] } = context;
  const taken = involved(context);
  const candidates = data.filter(({ login }) => !taken.includes(login));
  const room = Math.max(MAX_REVIEWERS - thread.requestedReviewers.length - state.unseen.length, 0);
  const picked = pick(poolOf(thread, wanted), candidates, present, wanted).slice(0, room);
  if (!context.isShadow) {
    state.hasAsked = true;
    state.unseen.push(...picked.map(({ login }) => login));
  }
  const userIds = picked.map(({ nodeId }) => nodeId);
  return userIds.length > 0
    ? [{ kind: "request-reviews", threadId: thread.nodeId, userIds, teamIds: [] }]
    : [];
}

function autoCc(context: Context<Reviewers>, { by }: Invocation): Outcome<Reviewers> {
  if (!isAuthorOrTrusted(context, by)) return refuse(onlyAuthorOrTrusted("ask for reviewers"));
  if (context.thread.state !== "open") return refuse("It works only on open pull requests.");
  const writes = request(context, []);
  return writes.length > 0
    ? { kind: "done", writes }
    : refuse("OWNERS names no other collaborator who could review these files.");
}

/** An author who names reviewers in the description gets only the required ones besides. */
function automaticRequest(context: Context<Reviewers>): Write[] {
  const hasChosen = parseCommands(context.thread.body).some(({ name }) => name === "cc");
  const present = involved(context).filter((login) => !isApp(login));
  return request(context, present, { ...context.settings, ...(hasChosen && { maxCount: 0 }) });
}

function rule(context: Context<Reviewers>): Wanted<Reviewers> {
  const { thread, state } = context;
  const writes = isDue(context) ? automaticRequest(context) : [];
  const shown = [...thread.requestedReviewers, ...thread.reviewedBy];
  state.unseen = state.unseen.filter((login) => !shown.includes(login));
  const before = state.counted;
  state.counted = thread.state === "open" ? [...thread.requestedReviewers, ...state.unseen] : [];
  return {
    once: { writes },
    report: {
      added: state.counted.filter((login) => !before.includes(login)),
      removed: before.filter((login) => !state.counted.includes(login)),
    },
  };
}

export const reviewers: Feature<Reviewers> = {
  name: "reviewers",
  summary: "Requests reviews from OWNERS once, when a pull request is ready.",
  runsOn: "pull requests",
  settings,
  initialState: () => ({ hasAsked: false, unseen: [], counted: [] }),
  commands: [
    {
      names: [AUTO_CC],
      usage: ["/auto-cc"],
      description:
        "Requests reviews from more people in OWNERS, preferring those with fewer open reviews.",
      who: AUTHOR_OR_TRUSTED,
      run: autoCc,
    },
  ],
  rule,
};
