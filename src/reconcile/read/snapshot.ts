import { trustedApps } from "../../features/trust/settings.ts";
import { latestResults } from "../../model/checks.ts";
import { activeFeatures, type Config, type Snapshot } from "../../model/decision.ts";
import type { AnyShape, Placed } from "../../model/feature.ts";
import { People } from "../../model/people.ts";
import type { ThreadRecord } from "../../model/record.ts";
import type { Thread } from "../../model/thread.ts";
import type { FeatureWithIo, IoContext } from "../feature-io.ts";
import type { Runtime } from "../runtime.ts";
import type { Read } from "./answer.ts";
import { type Intake, showsActivity, showsProposal, takeIn } from "./intake.ts";
import { type Lookup, lookUpStandings } from "./people.ts";
import { completePull } from "./pull.ts";
import { advanceRecord, disputedStatuses, hasStatusComment, presentLabels } from "./record.ts";
import { isInShadow, storedConfig, updateRepo } from "./repo.ts";
import { factsOf, type Stored } from "./stored.ts";

/** One run's view of a thread: the input to `decide`, and what `apply` needs besides. */
export interface Situation {
  stored: Stored;
  read: Read;
  intake: Intake;
  /** The stored record, advanced. The run changes it in place. */
  record: ThreadRecord;
  config: Config;
  snapshot: Snapshot;
}

export async function assemble(
  runtime: Runtime,
  stored: Stored,
  read: Read,
  { isReused = false, isFinal = false, isGateOnly = false } = {},
): Promise<Situation> {
  const { repo } = read;
  const now = runtime.now();
  const lookup = { runtime, github: runtime.app.installation(repo.installationId), repo, isFinal };
  const intake = takeIn(stored, read, now, isGateOnly);
  const record = advanceRecord(stored, read, intake, now);
  const involved = [
    read.thread.author,
    ...record.participants,
    ...intake.events.map(({ event }) => event.by),
  ];
  const [repoRow, standings, { thread, events }] = await Promise.all([
    isReused ? stored.repo : updateRepo(lookup, stored.repo, read),
    lookUpStandings(lookup, intake.lag === "branch" ? [] : involved, read.access),
    completeThread(lookup, read, intake, record, isReused),
  ]);
  const config = storedConfig(runtime, repoRow);
  const isShadow = isInShadow(runtime, repoRow, config);
  record.isTouched ||= !isShadow && showsActivity(stored, read, intake);
  if (thread.kind === "pull") {
    thread.isUntouched = !record.isTouched;
    thread.isProposed = showsProposal(stored, read);
  }
  const data: Record<string, unknown> = {};
  const snapshot: Snapshot = {
    now,
    repo,
    thread,
    people: new People(standings, trustedApps(config)),
    self: await runtime.app.login(),
    repoLabels: read.repoLabels.map(({ name }) => name),
    isShadow,
    hasStatusComment: hasStatusComment(read, record),
    publicUrl: runtime.settings.publicUrl,
    lag: intake.lag,
    events,
    signals: factsOf(intake.consumed, "signal"),
    states: record.features,
    data,
  };
  const situation = { stored, read, intake, record, config, snapshot };
  const loads = activeFeatures(config, thread, intake.lag).map(
    async (feature: FeatureWithIo<AnyShape>) => {
      const context = ioContext(runtime, situation, feature);
      data[feature.name] = await feature.load?.({
        ...context,
        events,
        people: snapshot.people,
        configFiles: read.configFiles,
        isFinal,
      });
    },
  );
  await Promise.all(loads);
  return situation;
}

async function completeThread(
  lookup: Lookup,
  read: Read,
  intake: Intake,
  record: ThreadRecord,
  isReused: boolean,
): Promise<{ thread: Thread; events: Placed[] }> {
  const thread = { ...read.thread, labels: presentLabels(record, read) };
  if (thread.kind === "pull") {
    // An earlier read loses a dispute. Against a fresh one, the worse result counts.
    const disputed = isReused ? [] : disputedStatuses(record, read);
    const checks = record.reported.checks.filter(
      (check) => check.state !== "passed" || !disputed.includes(check),
    );
    const results = latestResults(thread.head.sha, thread, { ...record.reported, checks });
    return completePull(lookup, { ...thread, ...results }, intake, record.contents);
  }
  const events = intake.events.map(({ event, isHistoric }) => ({
    ...event,
    isHistoric,
    revision: undefined,
  }));
  return { thread, events };
}

export function ioContext(
  runtime: Runtime,
  { snapshot, config, record }: Situation,
  feature: FeatureWithIo<AnyShape>,
): IoContext<AnyShape> {
  const { repo, thread, isShadow } = snapshot;
  return {
    runtime,
    github: runtime.app.installation(repo.installationId),
    repo,
    thread,
    config,
    settings: config.settings[feature.name],
    state: record.features[feature.name] ?? feature.initialState?.(),
    isShadow,
  };
}
