import type { z } from "zod";
import type { CommandLine } from "../commands/parse.ts";
import type { FileProblem } from "../text/yaml.ts";
import type { Stamp, ThreadEvent } from "./events.ts";
import type { Login, People } from "./people.ts";
import type { Pull, Repo, Revision, Thread } from "./thread.ts";
import type { CheckReport, Label, Write } from "./writes.ts";

/** The types that are a feature's own. */
export interface Shape {
  /** What it runs on: `Pull`, or `Thread` for issues too. */
  thread: Thread;
  /** Its section of the config. */
  settings: unknown;
  /** JSON that it keeps per thread, and changes in place while deciding. */
  state: unknown;
  /** What its `io.ts` loads. */
  data: unknown;
  /** JSON that its rule hands to later rules, `explain` and the pages. */
  report: unknown;
  /** JSON that asks its `io.ts` to do something once. */
  effect: unknown;
  /** JSON that its `io.ts` sends back. */
  signal: unknown;
}

interface DefaultShape extends Shape {
  thread: Pull;
  state: undefined;
  data: undefined;
  report: undefined;
  effect: never;
  signal: never;
}

/** Names only the types that a feature uses: `Parts<{ state: Holds }>`. */
export type Parts<Given extends Partial<Shape>> = Given & Omit<DefaultShape, keyof Given>;

export interface Blocker {
  /** A stable name for grouping, such as `hold` or `check-failed`. */
  kind: string;
  /** Markdown: what is wrong. */
  reason: string;
  /** Markdown: who can clear it, and what they type. */
  nextStep: string;
  /** People whose action would clear it. */
  waitsFor?: Login[];
  /** The `do-not-merge/*` label that shows it, which then needs no blocker of its own. */
  label?: string;
}

/** What is wrong with the config on the default branch. */
export interface ConfigHealth {
  problems: FileProblem[];
  /** False when it is broken and no valid one was ever seen. */
  isUsable: boolean;
}

/** What webhooks have told and GitHub's answer does not show yet. */
export type Lag = "none" | "events" | "branch";

export interface FeatureView<Own extends Shape> {
  settings: Own["settings"];
  state: Own["state"];
  data: Own["data"];
}

/** A feature, or just its name and types where importing the feature would make a cycle. */
export interface FeatureKey<Own extends Shape> {
  /** Also its key in the config. */
  name: string;
  /** Never set. It only carries the types. */
  shape?: Own;
}

export interface Context<Own extends Shape> extends FeatureView<Own> {
  now: number;
  repo: Repo;
  /** Its labels follow the commands and rules that have run so far. */
  thread: Own["thread"];
  people: People;
  /** The App's own login. */
  self: Login;
  /** The names of the labels that exist in the repository. */
  repoLabels: readonly string[];
  config: ConfigHealth;
  /** In shadow mode no effect and no write happens, whatever is returned. */
  isShadow: boolean;
  lag: Lag;
  /** The App's address, for links. */
  publicUrl: string;
  /** What the rules before this one found. */
  blockers: readonly Blocker[];
  notes: readonly string[];
  /** Undefined when that feature is off or does not run on this thread. */
  of<Other extends Shape>(feature: FeatureKey<Other>): FeatureView<Other> | undefined;
  /** Undefined only when that feature is off, whatever it runs on. */
  settingsOf<Other extends Shape>(feature: FeatureKey<Other>): Other["settings"] | undefined;
  /** Undefined also until that feature's rule has run. */
  reportOf<Other extends Shape>(feature: FeatureKey<Other>): Other["report"] | undefined;
}

/** Any feature's context on a pull request, for helpers that several features call. */
export type PullContext = Context<Shape & { thread: Pull }>;

/** The context that another feature would get. Undefined when that feature is off. */
export function asFeature<Other extends Shape & { thread: Pull }>(
  context: PullContext,
  feature: FeatureKey<Other>,
): Context<Other> | undefined {
  const view = context.of(feature);
  return view && { ...context, ...view };
}

/** An event, placed among the pull request's pushes. */
export type Placed<Event extends Stamp = ThreadEvent> = Event & {
  /** The code that was proposed when it happened. Undefined when that cannot be proved. */
  revision: Revision | undefined;
  /** From before the App first saw the repository: it may restore state but start nothing. */
  isHistoric: boolean;
};

/** `body` is the whole text that holds the command. */
export type Invocation = Placed<Stamp> & CommandLine & { body: string };

export type LabelWish = Label & { present: boolean };

/** Things to do once. They are stored before they are tried, so none is lost. */
export interface Actions<Own extends Shape> {
  /** Markdown, addressed to whoever acted. */
  reply?: string;
  labels?: LabelWish[];
  writes?: Write[];
  effects?: Own["effect"][];
}

export type Outcome<Own extends Shape> =
  | ({ kind: "done" } & Actions<Own>)
  /** `reason` is Markdown that says why not and who can. */
  | { kind: "refused"; reason: string }
  /** The command is meant for another bot. */
  | { kind: "ignored" };

export interface Command<Own extends Shape> {
  /** Without the slash. */
  names: readonly string[];
  usage: readonly string[];
  description: string;
  who: string;
  /** Set for a command that only ever blocks or unblocks, and so counts even when historic. */
  isStanding?: boolean;
  run(context: Context<Own>, invocation: Invocation): Outcome<Own>;
}

export interface ManagedComment {
  name: string;
  /** Undefined removes the comment. */
  body: string | undefined;
  /** A new edition is posted anew, which notifies people. Otherwise it is edited in place. */
  edition?: string;
}

/** How the thread should look. Only the difference from how it looks is written. */
export interface Wanted<Own extends Shape> {
  /** Kept that way: the App undoes a change by hand. */
  labels?: LabelWish[];
  blockers?: Blocker[];
  /** Markdown for the gate check that blocks nothing. */
  notes?: string[];
  checks?: CheckReport[];
  /** Markdown for the one status comment. */
  status?: string;
  /** Markdown that ends the status comment, if there is one anyway. */
  footer?: string;
  /** For the checks that link nowhere else. */
  detailsUrl?: string;
  comments?: ManagedComment[];
  /** Done each time it is returned, so the rule notes in its state that it asked. */
  once?: Omit<Actions<Own>, "reply">;
  /** Decide again at this time, even if nothing happens. */
  wakeAt?: number;
  report?: Own["report"];
}

/** All of it is pure and synchronous. Loaders and effects live in the feature's `io.ts`. */
export interface Feature<Own extends Shape> extends FeatureKey<Own> {
  summary: string;
  runsOn: "open pull requests" | "pull requests" | "issues and pull requests";
  /** Set if its rule is right even while a read shows an earlier head or base. */
  runsOnStaleBranch?: boolean;
  /** Set if a hold or a withdrawal on a closed pull request has to count once it is reopened. */
  remembersWhileClosed?: boolean;
  settings: z.ZodType<Own["settings"]>;
  initialState?(): Own["state"];
  /** A function where the config decides what the commands are called. Read with `commandsOf`. */
  commands?: readonly Command<Own>[] | ((settings: Own["settings"]) => readonly Command<Own>[]);
  onEvent?(context: Context<Own>, event: Placed): Outcome<Own> | undefined;
  onSignal?(context: Context<Own>, signal: Own["signal"]): Actions<Own> | undefined;
  rule?(context: Context<Own>): Wanted<Own>;
  /** Checks that depend on what all the rules found. */
  summarize?(context: Context<Own>): CheckReport[];
}

// oxlint-disable-next-line typescript/no-explicit-any -- each feature is only handed its own types
export type AnyShape = any;
export type AnyFeature = Feature<AnyShape>;

export function commandsOf(
  { commands = [] }: AnyFeature,
  settings: unknown,
): readonly Command<AnyShape>[] {
  return typeof commands === "function" ? commands(settings) : commands;
}

export const MAX_COMMANDS_PER_COMMENT = 50;

export const DONE = { kind: "done" } as const;

export function refuse(reason: string): { kind: "refused"; reason: string } {
  return { kind: "refused", reason };
}

export const UNPROVEN_ORDER = refuse(
  "I cannot prove which commit you saw, because the branch changed at about the same time. " +
    "Check the latest changes and say it again.",
);

/** `/hold cancel`, `/remove-hold` and `/unhold` are one form, for every command. */
export function isCancel({ name, words }: CommandLine): boolean {
  return /^(remove-|un)/.test(name) || /^cancel\W*$/i.test(words[0] ?? "");
}
