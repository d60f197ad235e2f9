import type { Blocker, PullContext } from "../../model/feature.ts";
import { fullName } from "../../model/thread.ts";
import { code } from "../../text/markdown.ts";
import { DEPENDS_ON } from "../depends-on/types.ts";
import { runnable } from "../depends-on/vouching.ts";
import { ASK_FOR_OK_TO_TEST, mayRunCode } from "../trust/trust.ts";
import { TRUSTED } from "../wording.ts";
import type { PlannedJob } from "./select.ts";

export type HoldUp = Pick<Blocker, "reason" | "nextStep">;

/** Set while the checkout would hold code that no member has vouched for. */
export function distrust(context: PullContext): HoldUp | undefined {
  if (!mayRunCode(context)) {
    return { reason: "This code comes from outside.", nextStep: ASK_FOR_OK_TO_TEST };
  }
  const outside = context
    .of(DEPENDS_ON)
    ?.data.all.find((each) => each.state === "open" && !runnable(context, each));
  if (!outside) return undefined;
  const mayBeNamed = !outside.repo.isPrivate || outside.repo.id === context.repo.id;
  const name = mayBeNamed ? code(`${fullName(outside.repo)}#${outside.number}`) : "A dependency";
  return {
    reason: `${name} would be tested too, and comes from outside.`,
    nextStep: `${TRUSTED} can comment \`/ok-to-test\` here once they have read it.`,
  };
}

/** Why no job can start, whoever asks. */
export function holdUp(context: PullContext): HoldUp | undefined {
  const { thread } = context;
  if (context.of(DEPENDS_ON)?.data.unresolved.length) {
    return {
      reason: "A `Depends-On` line cannot be resolved.",
      nextStep: "The author can correct the description.",
    };
  }
  if (thread.mergeability === "conflicting") {
    return {
      reason: `This PR conflicts with ${code(thread.base.ref)}, so there is no merged code to test.`,
      nextStep: "The author can rebase it.",
    };
  }
  return distrust(context);
}

/** Why this one job cannot start. */
export function lackOf({ entry, lacks }: PlannedJob): HoldUp | undefined {
  if (!lacks || entry.external) return undefined;
  return {
    reason: `${code(entry.name)} needs ${code(lacks)}, which Bowsprit does not run on this branch.`,
    nextStep: "Correct `jobs` in the config.",
  };
}
