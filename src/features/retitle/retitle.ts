import { z } from "zod";
import {
  type Context,
  type Feature,
  type Invocation,
  type Outcome,
  type Parts,
  refuse,
} from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import type { Thread } from "../../model/thread.ts";
import { editing, MAX_TITLE_LENGTH } from "../../model/writes.ts";
import { withoutClosing } from "../../text/closing-keywords.ts";
import { isBlockerIssue } from "../labels/gate-labels.ts";
import { expectedState } from "../lifecycle/reopening.ts";
import { AUTHOR_OR_TRUSTED, isAuthorOrTrusted, onlyAuthorOrTrusted } from "../participants.ts";

const settings = section({
  allowClosed: z.boolean().default(false).describe("Also retitle what is closed or merged."),
});

type Retitle = Parts<{ thread: Thread; settings: z.infer<typeof settings> }>;

function run(context: Context<Retitle>, { by, rest: title }: Invocation): Outcome<Retitle> {
  const { thread } = context;
  if (!isAuthorOrTrusted(context, by)) return refuse(onlyAuthorOrTrusted("change the title"));
  if (isBlockerIssue(context) && by !== thread.author && !context.people.can(by, "write"))
    return refuse("This title says which branches are frozen, so it takes write access to change.");
  if (expectedState(context) !== "open" && !context.settings.allowClosed)
    return refuse(`It is ${thread.state}, and \`retitle.allowClosed\` is off.`);
  if (title === "") return refuse("Put the new title on the same line.");
  if (Array.from(title).length > MAX_TITLE_LENGTH)
    return refuse(`A title can hold ${MAX_TITLE_LENGTH} characters.`);
  if (thread.kind === "pull" && withoutClosing(title) !== title) {
    return refuse(
      "A title goes into the merge commit, where those words would close an issue. Put them in the description.",
    );
  }
  return { kind: "done", writes: [editing(thread, { title })] };
}

export const retitle: Feature<Retitle> = {
  name: "retitle",
  summary: "Changes the title.",
  runsOn: "issues and pull requests",
  settings,
  commands: [
    {
      names: ["retitle"],
      usage: ["/retitle TITLE"],
      description: "Makes the rest of the line the title.",
      who: `${AUTHOR_OR_TRUSTED}. For an issue that freezes merging, its author and people with write access.`,
      run,
    },
  ],
};
