import type { Files, People, RepoHandle, RepoOptions } from "../sandbox/people.ts";
import type { PretendCi } from "./ci.ts";

export interface Person {
  login: string;
  /** What they may do here, in a few words. */
  role: string;
}

/** A button that pushes a commit to a pull request. */
export interface Change {
  name: string;
  /** `read` gives a file as the pull request has it. Undefined when nothing is left to change. */
  make(read: (path: string) => Promise<string>): Promise<Commit | undefined>;
}

export interface Commit {
  message: string;
  files: Files;
}

export interface Stage {
  people: People;
  /** Resolves once the App has answered everything so far. */
  settled(): Promise<void>;
  /** Lets the App finish, then moves the clock on. It starts three hours ago. */
  skipTo(minutesAgo: number): Promise<void>;
  /** Runs the jobs that name the endpoint `ci`. */
  ci: Pick<PretendCi, "usually" | "nextTime">;
  /** Resolves once none of those is running. */
  playJobs(): Promise<void>;
}

/** One repository of the demo. */
export interface Example {
  fullName: string;
  about: string;
  /** The first is picked for a new visitor. */
  cast: [Person, ...Person[]];
  repo: RepoOptions;
  changes: Change[];
  /** Opens its pull requests. The examples before it in the list are complete by then. */
  populate(repo: RepoHandle, stage: Stage): Promise<void>;
}
