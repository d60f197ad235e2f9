import type {
  AnyFeature,
  Blocker,
  ConfigHealth,
  Lag,
  LabelWish,
  ManagedComment,
  Placed,
} from "./feature.ts";
import type { Login, People } from "./people.ts";
import type { AuditEntry, Work } from "./record.ts";
import type { Pull, Repo, Thread } from "./thread.ts";
import type { CheckReport } from "./writes.ts";

/** The effective config: each feature's settings under its name. */
export interface Config extends ConfigHealth {
  settings: { shadow?: boolean } & Record<string, unknown>;
  /** Those that are on, in the order in which their rules run. */
  features: readonly AnyFeature[];
  digest: string;
}

/** Everything that a decision depends on, besides the config. */
export interface Snapshot {
  now: number;
  repo: Repo;
  thread: Thread;
  people: People;
  self: Login;
  repoLabels: readonly string[];
  isShadow: boolean;
  /** It is kept true even on an untouched pull request, as after the loss of the store. */
  hasStatusComment: boolean;
  publicUrl: string;
  lag: Lag;
  /** Not acted on yet, oldest first. */
  events: readonly Placed[];
  signals: readonly { feature: string; signal: unknown }[];
  states: Readonly<Record<string, unknown>>;
  data: Readonly<Record<string, unknown>>;
}

export interface Decision {
  blockers: Blocker[];
  notes: string[];
  labels: LabelWish[];
  checks: CheckReport[];
  comments: ManagedComment[];
  work: Work[];
  audit: AuditEntry[];
  /** People whose command or review counted. */
  participants: Login[];
  states: Record<string, unknown>;
  reports: Record<string, unknown>;
  wakeAt: number | undefined;
}

/** What is kept about each open pull request, for those who look at many. */
export interface PullSummary {
  number: number;
  title: string;
  author: Login;
  head: string;
  base: string;
  mergeability: Pull["mergeability"];
  blockers: Blocker[];
  policyDigest: string;
  configDigest: string;
}

export function runsOn(feature: AnyFeature, thread: Thread): boolean {
  if (feature.runsOn === "issues and pull requests") return true;
  return thread.kind === "pull" && (feature.runsOn === "pull requests" || thread.state === "open");
}

/** A read that still shows an earlier head or base would mislead every other rule. */
export function activeFeatures(config: Config, thread: Thread, lag: Lag): AnyFeature[] {
  return config.features.filter(
    (feature) => runsOn(feature, thread) && (lag !== "branch" || feature.runsOnStaleBranch),
  );
}
