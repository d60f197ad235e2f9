import { setTimeout as sleep } from "node:timers/promises";
import type { People, PullHandle, RepoHandle } from "../../src/sandbox/people.ts";
import { RequestFailed } from "../../src/sandbox/people/http.ts";
import { pick, seededRandom } from "../support/random.ts";
import { APP, APPROVERS, AUTHOR, KINDS, MEMBERS, REVIEWERS, STRANGER } from "./project.ts";

type Line = [who: readonly string[], text: string];

const BURSTS = 5;
const LONGEST_BURST = 8;
const PUSH_SHARE = 0.06;
const FAILING_SHARE = 0.15;
const LOOKS_FOR_ANSWER = 6;
const ONCE = "/test soak";

const MISTAKES: Line[] = [
  [[STRANGER, AUTHOR], "/lgtm"],
  [[STRANGER, "cat"], "/approve"],
  ...["/hold", "/hold cancel", "/lgtm cancel", "/test unit", "/assign @bob"].map(
    (text): Line => [[STRANGER], text],
  ),
  ...["/aprove", "/lgmt", "/retets", "/kind nonsense", "/test nonsense"].map(
    (text): Line => [MEMBERS, text],
  ),
];

/** Each group is as likely as the next. */
const GROUPS: Line[][] = [
  [[APPROVERS, "/approve"]],
  [[REVIEWERS, "/lgtm"]],
  [
    [APPROVERS, "/approve cancel"],
    [MEMBERS, "/lgtm cancel"],
  ],
  [
    [MEMBERS, "/hold"],
    [MEMBERS, "/hold cancel"],
  ],
  ["/test unit", "/retest", ONCE].map((text) => [MEMBERS, text]),
  KINDS.flatMap((kind): Line[] => [
    [[...MEMBERS, STRANGER], `/kind ${kind}`],
    [MEMBERS, `/remove-kind ${kind}`],
  ]),
  APPROVERS.flatMap((login): Line[] => [
    [MEMBERS, `/assign @${login}`],
    [MEMBERS, `/unassign @${login}`],
  ]),
  MISTAKES,
];

const SEND_OFF: Line[] = [
  [APPROVERS, "/approve"],
  [REVIEWERS, "/lgtm"],
  [MEMBERS, "/hold cancel"],
];

/** Case does not matter to a command. Here it makes each one unique, for a reply to name. */
function spell(text: string, repeats: number): string {
  return text.replace(/[a-z]/g, (letter, at: number) =>
    (repeats >> (at - 1)) % 2 ? letter.toUpperCase() : letter,
  );
}

export interface CrowdOptions {
  commands: number;
  seed: number;
  pullsAtOnce: number;
  longestPauseMs: number;
}

/** People at work. The seed fixes what they try on each pull request, until it merges. */
export class Crowd {
  readonly #repos: readonly RepoHandle[];
  readonly #options: CrowdOptions;
  #typed = 0;
  #opened = 0;

  constructor(repos: readonly RepoHandle[], options: CrowdOptions) {
    this.#repos = repos;
    this.#options = options;
  }

  get #isDone(): boolean {
    return this.#typed >= this.#options.commands;
  }

  async work(): Promise<void> {
    const { pullsAtOnce, longestPauseMs } = this.#options;
    await Promise.all(
      Array.from({ length: pullsAtOnce }, async (_, lane) => {
        await sleep((2 * longestPauseMs * lane) / pullsAtOnce);
        while (!this.#isDone) await this.#live(this.#opened++);
      }),
    );
  }

  async #live(index: number): Promise<void> {
    const random = seededRandom(this.#options.seed * 1e6 + index);
    const edit = (): Record<string, string> => ({ [`${index}.txt`]: `${random()}\n` });
    const repo = pick(random, this.#repos);
    const pull = await repo.openPull({ files: edit(), branch: `work-${index}`, fork: false });
    const said: string[] = [];
    for (let burst = 0; burst <= BURSTS; burst++) {
      await sleep(random() * this.#options.longestPauseMs);
      if (burst > 0) await this.#awaitAnswer(pull);
      if (this.#isDone || (await pull.get()).merged) return;
      const length = Math.ceil(random() * LONGEST_BURST);
      const lines = Array.from({ length }, () => pick(random, pick(random, GROUPS)));
      for (const [who, text] of burst === BURSTS && random() < 0.6 ? SEND_OFF : lines) {
        if (random() < PUSH_SHARE) await pull.push(edit());
        if (text === ONCE && said.includes(ONCE)) continue;
        const repeats = said.filter((earlier) => earlier === text).length;
        said.push(text);
        await this.#type(pull.as(pick(random, who)), spell(text, repeats));
      }
    }
  }

  /** People who outran a slow machine would leave the App's work until the faults are over. */
  async #awaitAnswer(pull: PullHandle): Promise<void> {
    for (let looks = 0; looks < LOOKS_FOR_ANSWER && !this.#isDone; looks++) {
      const last = (await pull.comments()).at(-1);
      if (!last || last.user.login === APP || (await pull.reactions(last)).length > 0) return;
      await sleep(this.#options.longestPauseMs / 2);
    }
  }

  async #type(pull: PullHandle, text: string): Promise<void> {
    if (this.#isDone) return;
    this.#typed++;
    await pull.comment(text);
  }
}

/** Plays GitHub's runners, which end every job within a few seconds. */
export async function runJobs(
  people: People,
  repos: readonly RepoHandle[],
  { seed, signal }: { seed: number; signal: AbortSignal },
): Promise<void> {
  const random = seededRandom(seed);
  while (!signal.aborted) {
    for (const repo of repos) {
      const running = await repo.runs({ status: "in_progress" });
      await sleep(1500 / repos.length);
      for (const run of running) {
        await people
          .concludeRun(run, random() < FAILING_SHARE ? "failure" : "success")
          .catch(unlessCancelled);
      }
    }
  }
}

function unlessCancelled(error: unknown): void {
  if (!(error instanceof RequestFailed && error.status === 409)) throw error;
}
