import { DAY } from "../../../model/time.ts";
import type { FeatureWithIo, LoadContext } from "../../../reconcile/feature-io.ts";
import { put, table } from "../../../storage/store.ts";
import { digest } from "../../../text/digest.ts";
import { semver } from "../semver.ts";
import type { Assessment, Semver } from "../types.ts";
import { candidatePairs, MISSING, readPairs, readTwins } from "./files.ts";
import { analyseInThread } from "./pool.ts";

const NO_API_CHANGE: Assessment = {
  bump: "patch",
  touched: false,
  changes: [],
  problems: [],
  changeCount: 0,
  markdown: "**patch**: this PR touches no API.",
  digest: "none",
};

async function assess(context: LoadContext<Semver>): Promise<Assessment> {
  const { thread, settings } = context;
  const { diff, content } = thread.revision;
  const cause = "GitHub does not list every file of a PR this large";
  const files = diff.isWhole
    ? await readPairs(context, candidatePairs(context))
    : {
        base: [],
        head: [],
        unreadable: [{ file: diff.files.at(-1)?.path ?? ".", line: 1, cause }],
      };
  if (Object.values(files).flat().length === 0) return NO_API_CHANGE;
  const job = { ...files, unchanged: [], policy: { rules: settings.rules, alpha: settings.alpha } };
  const first = await analyseInThread(job);
  const unchanged =
    first.wantsContext.length > 0 ? await readTwins(context, first.wantsContext) : [];
  const result = unchanged.length > 0 ? await analyseInThread({ ...job, unchanged }) : first;
  // What an unreadable file does to the API is unknown, so any change to the code may alter it.
  return result.bump ? result : { ...result, digest: content };
}

export const semverWithIo: FeatureWithIo<Semver> = {
  ...semver,
  async load(context) {
    const { runtime, repo, thread, settings } = context;
    const { diff } = thread.revision;
    if (diff.isWhole && candidatePairs(context).length === 0) return NO_API_CHANGE;
    const assessments = table<Assessment>("semver", repo.id);
    const id = digest([diff.mergeBase, diff.head, diff.isWhole, settings]);
    const known = await runtime.store.get(assessments, id);
    if (known) return known;
    const assessment = await assess(context);
    if (assessment.problems.some(({ cause }) => cause === MISSING.unreadable)) return assessment;
    await runtime.store.write([put(assessments, id, assessment, 30 * DAY)]);
    return assessment;
  },
};
