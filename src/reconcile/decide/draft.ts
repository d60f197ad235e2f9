import { activeFeatures, type Config, type Decision, type Snapshot } from "../../model/decision.ts";
import type {
  Actions,
  AnyFeature,
  AnyShape,
  Context,
  FeatureKey,
  FeatureView,
} from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import { type Thread, withLabel } from "../../model/thread.ts";

/** A decision while it is being made. It works on copies, so the snapshot stays as it was. */
export class Draft {
  readonly snapshot: Snapshot;
  readonly config: Config;
  readonly features: readonly AnyFeature[];
  /** Off while the pull request is closed, but told what will count if it is reopened. */
  readonly dormant: readonly AnyFeature[];
  readonly thread: Thread;
  readonly decision: Decision;
  /** Lines of the one reply that this run posts, each with whom it answers. */
  readonly replies = new Map<string, Login | undefined>();

  constructor(snapshot: Snapshot, config: Config) {
    this.snapshot = snapshot;
    this.config = config;
    this.features = activeFeatures(config, snapshot.thread, snapshot.lag);
    const canReopen = snapshot.thread.kind === "pull" && snapshot.thread.state === "closed";
    this.dormant = config.features.filter((feature) => canReopen && feature.remembersWhileClosed);
    this.thread = { ...snapshot.thread };
    const states: Record<string, unknown> = structuredClone(snapshot.states);
    for (const feature of [...this.features, ...this.dormant])
      states[feature.name] ??= feature.initialState?.();
    this.decision = {
      blockers: [],
      notes: [],
      labels: [],
      checks: [],
      comments: [],
      work: [],
      audit: [],
      participants: [],
      states,
      reports: {},
      wakeAt: undefined,
    };
  }

  contextFor(feature: AnyFeature): Context<AnyShape> {
    const { now, repo, people, self, repoLabels, isShadow, lag, publicUrl } = this.snapshot;
    const isActive = (other: FeatureKey<AnyShape>): boolean =>
      this.features.some(({ name }) => name === other.name);
    return {
      now,
      repo,
      people,
      self,
      repoLabels,
      isShadow,
      lag,
      publicUrl,
      ...this.#viewOf(feature),
      thread: this.thread,
      config: this.config,
      blockers: this.decision.blockers,
      notes: this.decision.notes,
      of: (other) => (isActive(other) ? this.#viewOf(other) : undefined),
      settingsOf: ({ name }) =>
        this.config.features.some((other) => other.name === name)
          ? this.config.settings[name]
          : undefined,
      reportOf: (other) => this.decision.reports[other.name],
    };
  }

  /** Queues one-shot work. Later commands and rules see its labels as already changed. */
  take(
    feature: AnyFeature,
    { labels = [], writes = [], effects = [] }: Actions<AnyShape>,
    origin?: string,
  ): void {
    const { work } = this.decision;
    for (const { present, ...label } of labels) {
      this.setLabel(label.name, present);
      work.push({ kind: "label", label, present, origin });
    }
    for (const write of writes) work.push({ kind: "write", write, origin });
    for (const effect of effects) work.push({ kind: "effect", feature: feature.name, effect });
  }

  setLabel(name: string, present: boolean): void {
    this.thread.labels = withLabel(this.thread.labels, name, present);
  }

  #viewOf({ name }: FeatureKey<AnyShape>): FeatureView<AnyShape> {
    return {
      settings: this.config.settings[name],
      state: this.decision.states[name],
      data: this.snapshot.data[name],
    };
  }
}
