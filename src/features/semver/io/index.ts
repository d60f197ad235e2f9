import { DAY, HOUR } from "../../../model/time.ts";
import type { FeatureWithIo, LoadContext } from "../../../reconcile/feature-io.ts";
import { put, table } from "../../../storage/store.ts";
import { digest } from "../../../text/digest.ts";
import { semver } from "../semver.ts";
import type { Assessment, Semver } from "../types.ts";
import { candidatePairs, MISSING, readPairs, readTwins } from "./files.ts";
import { changedGoFiles, goTrees } from "./go-files.ts";
import { analyseInThread, compareGoInThread, GaveUp } from "./pool.ts";
import type { Job } from "./worker.ts";

const NO_API_CHANGE: Assessment = {
  bump: "patch",
  touched: false,
  changes: [],
  problems: [],
  changeCount: 0,
  markdown: "**patch**: this PR touches no API.",
  digest: "none",
};

function refusal(file: string, cause: string): Job {
  return { base: [], head: [], unchanged: [], unreadable: [{ file, line: 1, cause }] };
}

async function analyse(context: LoadContext<Semver>): Promise<Assessment> {
  const { thread, settings } = context;
  const { diff } = thread.revision;
  if (!diff.isWhole) {
    const cause = "GitHub does not list every file of a PR this large";
    return analyseInThread(refusal(diff.files.at(-1)?.path ?? ".", cause));
  }
  const files = await readPairs(context, candidatePairs(context));
  const [goFile] = changedGoFiles(context);
  const [crdFile] = [...files.head, ...files.base];
  if (!goFile && Object.values(files).flat().length === 0) return NO_API_CHANGE;
  const job: Job = {
    ...files,
    unchanged: [],
    policy: { rules: settings.rules, alpha: settings.alpha },
  };
  let suspect = goFile;
  try {
    if (goFile) job.go = await compareGoInThread(await goTrees(context), settings);
    suspect = crdFile?.path ?? goFile;
    const first = await analyseInThread(job);
    const unchanged =
      first.wantsContext.length > 0 ? await readTwins(context, first.wantsContext) : [];
    return unchanged.length > 0 ? await analyseInThread({ ...job, unchanged }) : first;
  } catch (error) {
    if (!(error instanceof GaveUp)) throw error;
    return analyseInThread(refusal(suspect ?? ".", error.message));
  }
}

async function assess(context: LoadContext<Semver>): Promise<Assessment> {
  const result = await analyse(context);
  // What an unreadable file does to the API is unknown, so any change to the code may alter it.
  return result.bump ? result : { ...result, digest: context.thread.revision.content };
}

export const semverWithIo: FeatureWithIo<Semver> = {
  ...semver,
  async load(context) {
    const { runtime, repo, thread, settings } = context;
    const { diff } = thread.revision;
    const candidates = candidatePairs(context).length + changedGoFiles(context).length;
    if (diff.isWhole && candidates === 0) return NO_API_CHANGE;
    const assessments = table<Assessment>("semver", repo.id);
    const id = digest([diff.mergeBase, diff.head, diff.isWhole, settings]);
    const known = await runtime.store.get(assessments, id);
    if (known) return known;
    const assessment = await assess(context);
    if (assessment.problems.some(({ cause }) => cause === MISSING.unreadable)) return assessment;
    // A busy machine can be why the analysis gave up, so a failure is not kept for long.
    await runtime.store.write([
      put(assessments, id, assessment, assessment.bump ? 30 * DAY : HOUR),
    ]);
    return assessment;
  },
};
