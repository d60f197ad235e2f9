import { undefinedIfMissing } from "../../github/errors.ts";
import type { Placed } from "../../model/feature.ts";
import { transitionAt } from "../../model/history.ts";
import type { Content } from "../../model/record.ts";
import {
  type BarePull,
  changedPaths,
  type Diff,
  type Pull,
  type Revision,
} from "../../model/thread.ts";
import { contentOf, currentDiff, diffOf } from "./diffs.ts";
import type { NewEvent } from "./events.ts";
import { type Intake, momentOf } from "./intake.ts";
import type { Lookup } from "./people.ts";
import { policyIndex, readPolicy } from "./policy.ts";

/** Adds the diff and the OWNERS to a pull request, and to each event the revision it was about. */
export async function completePull(
  lookup: Lookup,
  bare: BarePull,
  intake: Intake,
  contents: Content[],
): Promise<{ thread: Pull; events: Placed[] }> {
  const access = { ...lookup, store: lookup.runtime.store };
  const needsDiff = bare.state === "open" && intake.lag !== "branch";
  const [diff, index] = needsDiff
    ? await Promise.all([currentDiff(lookup, bare), policyIndex(access, bare.base)])
    : [noDiff(bare), new Map<string, string>()];

  const diffs = new Map([[bare.head.sha, diff]]);
  const subjects = intake.events.map((event) =>
    needsDiff ? subjectOf(event, bare, intake) : undefined,
  );
  for (const sha of subjects) {
    if (sha === undefined || diffs.has(sha)) continue;
    const earlier = await diffOf(access, sha, bare.base.ref).catch(undefinedIfMissing);
    if (earlier) diffs.set(sha, earlier);
  }
  const revisions = new Map<string | undefined, Revision>();
  const revisionOf = async (known: Diff): Promise<Revision> => ({
    sha: known.head,
    target: `${bare.base.ref} ${intake.bases.length}`,
    diff: known,
    content: await contentOf(lookup, known, contents),
  });
  const revision = await revisionOf(diff);
  for (const [sha, known] of diffs) {
    revisions.set(sha, known === diff ? revision : await revisionOf(known));
  }

  const policy = await readPolicy(access, index, [...diffs.values()].flatMap(changedPaths));
  return {
    thread: {
      ...bare,
      revision,
      policy,
      heads: intake.heads,
      bases: intake.bases,
      isUntouched: true,
      isProposed: false,
    },
    events: intake.events.map(({ event, isHistoric }, position) => ({
      ...event,
      isHistoric,
      revision: revisions.get(subjects[position]),
    })),
  };
}

/** The head that an event was about, if it provably came after the latest change of base. */
function subjectOf(placed: NewEvent, pull: BarePull, { heads, bases }: Intake): string | undefined {
  const moment = momentOf(placed);
  if (transitionAt(bases, moment) !== bases.at(-1)) return undefined;
  const commit = "commit" in placed.event ? placed.event.commit : undefined;
  if (placed.isHistoric) return commit === pull.head.sha ? commit : undefined;
  return commit ?? transitionAt(heads, moment)?.value;
}

function noDiff({ head, base }: BarePull): Diff {
  return {
    head: head.sha,
    baseTip: base.tip,
    mergeBase: base.tip,
    files: [],
    isWhole: false,
    hunksDigest: "",
  };
}
