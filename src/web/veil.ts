import type { Mention } from "../features/pages/types.ts";
import type { Blocker } from "../model/feature.ts";
import { fullName } from "../model/thread.ts";

const WITHHELD = "The details are in a private repository.";

/** Keeps the repositories that a viewer may not see out of another repository's page. */
export class Veil {
  readonly #hidden: readonly Mention[];

  constructor(hidden: readonly Mention[]) {
    this.#hidden = hidden;
  }

  get hidesAnything(): boolean {
    return this.#hidden.length > 0;
  }

  shows(repo: { id: number }): boolean {
    return !this.#hidden.some(({ id }) => id === repo.id);
  }

  /** The App names another repository as `owner/name#1` or `owner/name:path`. */
  covers(text: string): boolean {
    return this.#hidden.some((repo) =>
      ["#", ":"].some((mark) => text.includes(fullName(repo) + mark)),
    );
  }

  markdown(text: string): string {
    return text.replace(/^(- )?.*$/gm, (line, bullet = "") =>
      this.covers(line) ? bullet + WITHHELD : line,
    );
  }

  blocker(blocker: Blocker): Blocker {
    const { kind, reason, nextStep } = blocker;
    if (!this.covers(reason + nextStep)) return blocker;
    return { kind, reason: WITHHELD, nextStep: this.covers(nextStep) ? "" : nextStep };
  }
}
