import { z } from "zod";
import type { PullHandle } from "../../sandbox/people.ts";
import { ApiError, found } from "../../sandbox/state/errors.ts";
import type { Example } from "../example.ts";

/** The page's one form. `value` is the pressed button's. */
export const submission = z.object({
  person: z.string(),
  text: z.string().default(""),
  value: z.string().default(""),
});

export type Submission = z.infer<typeof submission>;

type PullAction = (pull: PullHandle, form: Submission, example: Example) => Promise<unknown>;

const verdict = z.enum(["APPROVE", "REQUEST_CHANGES"]);

const comment: PullAction = (pull, { text }) => {
  if (!text.trim()) throw new ApiError(422, "Type a comment first.");
  return pull.comment(text);
};

const push: PullAction = async (pull, { value }, { changes }) => {
  const change = found(changes.find(({ name }) => name === value));
  const head = await pull.head();
  const commit = await change.make((path) => pull.repo.read(path, head));
  if (!commit) throw new ApiError(422, "The example has no more changes of this kind.");
  return pull.push(commit.files, { message: commit.message });
};

/** Each goes through the sandbox's API with the chosen person's token, so GitHub's rules apply. */
export const pullActions: Record<string, PullAction> = {
  comment,
  push,
  review: (pull, { value, text }) => pull.review(verdict.parse(value), text),
  merge: (pull) => pull.merge(),
};
