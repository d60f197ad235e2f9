/** `postponed` is for a run that did not begin: it keeps its rank and its count of failures. */
export type RunOutcome = { kind: "done" } | { kind: "again" | "postponed"; afterMs: number };

export type Run = (key: string, cause: { isBackground: boolean }) => Promise<RunOutcome>;

export interface WakeOptions {
  /** A delayed wake never holds back an immediate one for the same key. */
  delayMs?: number;
  /** Runs only when no ordinary key is waiting. An ordinary wake of the key overtakes it. */
  background?: boolean;
  /** An ordinary wake that goes before the keys that wait. */
  first?: boolean;
}

export interface QueuedKey {
  queue: string;
  key: string;
}

export interface QueueDepth {
  waiting: number;
  active: number;
  delayed: number;
  oldestWaitingMs: number;
}

/**
 * A queue of keys, with no data: whoever runs a key reads the present state. A key never runs twice
 * at once, wakes that arrive before a run starts share it, and wakes during a run cause one more.
 */
export interface KeyQueue {
  /** Resolves once the wake is stored, and rejects within a deadline if it cannot be. */
  wake(key: string, options?: WakeOptions): Promise<void>;
  /** Wakes the key on a schedule that all processes share. */
  every(key: string, intervalMs: number): Promise<void>;
  /** A run that throws, or whose process dies, is repeated. None is ever dropped. */
  work(run: Run, concurrency: number): void;
  /** Aborts once the storage is closing, and waits for the runs in hand. */
  readonly draining: AbortSignal;
  depth(): Promise<QueueDepth>;
}
