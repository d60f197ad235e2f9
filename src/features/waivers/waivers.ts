import { z } from "zod";
import { type Context, DONE, type Feature, type Placed, type Wanted } from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import { changedPaths, hasLabel, type Pull, sameLabel } from "../../model/thread.ts";
import { code, series } from "../../text/markdown.ts";
import { matchesWildcard } from "../../text/wildcard.ts";
import { CHECK_CREATION_TIME } from "../checks/checks.ts";
import { WAIVERS, type Waiver, type Waivers, waiver } from "./types.ts";

/** A push that no webhook or timeline event told of may have been anyone's. */
function isAllTheWorkOf({ author, heads, bases }: Pull, login: Login): boolean {
  const isOwn = heads.every(
    ({ by, isOpening, before }, index) =>
      by === login && (index === 0 ? isOpening : before === heads[index - 1]?.value),
  );
  return author === login && heads.length > 0 && isOwn && bases.length === 1;
}

function isLabelledByWriter({ state, thread, people }: Context<Waivers>, label: string): boolean {
  const { content, target } = thread.revision;
  return state.labelled.some(
    (word) =>
      sameLabel(word.name, label) &&
      word.content === content &&
      word.target === target &&
      word.by !== thread.author &&
      people.can(word.by, "write"),
  );
}

/** Markdown that says why the waiver does not cover a pull request that it is meant for. */
function obstacle(context: Context<Waivers>, waived: Waiver): string | undefined {
  const { thread } = context;
  const { app, user, label = "", paths } = waived;
  const { diff } = thread.revision;
  const robot = app ?? user;
  if (robot && !isAllTheWorkOf(thread, robot)) {
    return `not every push is known to be by ${code(robot)}, or the base was changed`;
  }
  if (!robot && !isLabelledByWriter(context, label)) {
    return `no writer other than the author has added ${code(label)} to this code`;
  }
  if (!diff.isWhole || diff.files.length === 0) return "its changed files are not known";
  const outside = changedPaths(diff).filter(
    (path) => !paths.some((one) => matchesWildcard(one, path) || matchesWildcard(one, `/${path}`)),
  );
  return outside.length > 0 ? `it changes ${series(outside.map(code), "and", 5)}` : undefined;
}

function onEvent({ state, settings }: Context<Waivers>, event: Placed): typeof DONE | undefined {
  if (event.kind !== "label") return undefined;
  const { name, by, present, revision } = event;
  if (!settings.some(({ label }) => label && sameLabel(label, name))) return undefined;
  state.labelled = state.labelled.filter((word) => !sameLabel(word.name, name));
  if (present && revision) {
    state.labelled.push({ name, by, content: revision.content, target: revision.target });
  }
  return DONE;
}

function rule(context: Context<Waivers>): Wanted<Waivers> {
  const { thread, settings, now } = context;
  const meant = settings.filter(
    ({ app, user, label }) =>
      (app ?? user ?? thread.author) === thread.author && (!label || hasLabel(thread, label)),
  );
  const obstacles = meant.map((one) => obstacle(context, one));
  const granted = meant.find((_, index) => !obstacles[index]);
  if (!granted) {
    return { notes: obstacles.slice(0, 1).map((why) => `Review is not waived, because ${why}.`) };
  }
  const reason = `for ${code(granted.app ?? granted.user ?? granted.label ?? "")}`;
  const notes = [`Review is waived ${reason}.`];
  // With no review to wait for, one quick check could pass before a slow one even exists.
  const settledAt = (thread.heads.at(-1)?.learnedAt ?? 0) + CHECK_CREATION_TIME;
  if (now >= settledAt) return { notes, report: { reason } };
  const blocker = {
    kind: "check-missing",
    reason: "This commit is new, and more checks may be about to start.",
    nextStep: "Wait: they get two minutes.",
  };
  return { notes, blockers: [blocker], wakeAt: settledAt, report: { reason } };
}

export const waivers: Feature<Waivers> = {
  ...WAIVERS,
  summary: "Waives approve and lgtm for a robot's pull requests, on the paths that you name.",
  runsOn: "open pull requests",
  settings: z.array(waiver),
  initialState: () => ({ labelled: [] }),
  onEvent,
  rule,
};
