import type { BuildResult } from "../../model/builds.ts";
import type { Repo } from "../../model/thread.ts";

/** One attempt at one build, as an executor sees it. */
export interface Run {
  /** A UUID that stays the same when the attempt is sent again. */
  id: string;
  buildId: string;
  job: string;
  attempt: number;
  repo: Repo;
  pullNumber: number;
  startedAt: number;
  timeoutMs: number;
  env: Record<string, string>;
  /** Lets the job hand over to its children. A job with none gets no token. */
  handoverToken: string | undefined;
  handle: string | undefined;
}

export interface Running {
  kind: "running";
  /** Absent if the executor took the run without naming it. */
  handle?: string;
  logUrl?: string;
  logTail?: string;
}

export interface Ended {
  kind: "ended";
  /** `LOST` is an infrastructure failure, the only result that is retried. */
  result: Exclude<BuildResult, "RETRY_LIMIT" | "SKIPPED"> | "LOST";
  detail?: string;
  logUrl?: string;
  logTail?: string;
  /** It is over for Bowsprit, but still has to be stopped. */
  lingers?: boolean;
}

export type Sighting = Running | Ended | { kind: "absent" };

/** Any call may throw when it gets no answer, and is then repeated. */
export interface Executor {
  /** How long a new run may stay invisible to `look`. */
  lagMs: number;
  /** The first pause between looks. Later ones are longer. */
  pollMs: number;
  start(run: Run): Promise<Running | Ended>;
  /** Without a handle, it searches by the run's id. */
  look(run: Run): Promise<Sighting>;
  /** Is called until it no longer answers `running`. */
  stop(run: Run): Promise<Sighting>;
}

export const ABSENT: Sighting = { kind: "absent" };

export function ended(result: Ended["result"], detail?: string): Ended {
  return { kind: "ended", result, detail };
}
