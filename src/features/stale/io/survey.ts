import { listOpenThreads, readOpenThread } from "../../../github/activity.ts";
import { readConfigFiles } from "../../../github/config-files.ts";
import { hasRecentTideStatus } from "../../../github/open-pulls.ts";
import type { OpenThread } from "../../../model/activity.ts";
import type { Config } from "../../../model/decision.ts";
import { DAY } from "../../../model/time.ts";
import { isInShadow } from "../../../reconcile/read/repo.ts";
import type { Runtime } from "../../../reconcile/runtime.ts";
import type { RepoRow } from "../../../reconcile/tables.ts";
import { put, sortable, type Table, table } from "../../../storage/store.ts";
import { digest } from "../../../text/digest.ts";
import { blockerLabel } from "../../freeze/freeze.ts";
import { type Clock, readClock } from "../clock.ts";
import { rulesFor, type StaleSettings } from "../settings.ts";
import { type Chore, dueChore, stale } from "../stale.ts";

export interface Scope {
  runtime: Runtime;
  repo: RepoRow;
  settings: StaleSettings;
}

export interface Finding {
  thread: OpenThread;
  clock: Clock;
  chore: Chore | undefined;
}

interface KeptClock {
  clock: Clock;
  updatedAt: number;
  settingsDigest: string;
}

const KEEP_CLOCKS_FOR = 120 * DAY;

/** By `sortable(number)`. They only spare requests: every write follows a fresh read. */
function keptClocks(repoId: number): Table<KeptClock> {
  return table("stale-clocks", repoId);
}

/** From GitHub, as a repository without webhooks has no stored config. */
export async function presentConfig(
  { app, configReader }: Runtime,
  repo: RepoRow,
): Promise<Config> {
  return configReader.effective(await readConfigFiles(app.installation(repo.installationId), repo));
}

/** Closing a blocker issue would lift its freeze, so those are exempt. */
export function staleSettings(config: Config): StaleSettings {
  const settings = config.settings[stale.name] as StaleSettings;
  const exemptLabels = settings.issues.exemptLabels.concat(blockerLabel(config) ?? []);
  return { ...settings, issues: { ...settings.issues, exemptLabels } };
}

/** Also where no thread has been read yet, so that the App has not looked for Prow. */
export async function isShadowed(
  runtime: Runtime,
  repo: RepoRow,
  config: Config,
): Promise<boolean> {
  const isUnknown = config.settings.shadow === undefined && repo.isProwAtWork === undefined;
  const isProwAtWork = isUnknown
    ? await hasRecentTideStatus(runtime.app.installation(repo.installationId), repo)
    : repo.isProwAtWork;
  return isInShadow(runtime, { ...repo, isProwAtWork }, config);
}

/**
 * The threads that may have a chore due, at one request for a hundred. A listing shows only their
 * latest acts, so `examine` has the last word.
 */
export async function* candidates(scope: Scope): AsyncGenerator<Finding[]> {
  const { runtime, repo, settings } = scope;
  const github = runtime.app.installation(repo.installationId);
  const [self, settingsDigest] = [await runtime.app.login(), digest(settings)];
  for (const kind of ["issue", "pull"] as const) {
    if (rulesFor(settings, kind).daysUntilStale === "never") continue;
    for await (const threads of listOpenThreads(github, repo, kind)) {
      const ids = threads.map(({ number }) => sortable(number));
      const kept = await runtime.store.getMany(keptClocks(repo.id), ids);
      const findings = threads.map((thread, index) => {
        const earlier = kept[index]?.settingsDigest === settingsDigest ? kept[index] : undefined;
        return judge(scope, thread, bestClock(thread, readClock(thread, settings, self), earlier));
      });
      yield findings.filter(({ chore }) => chore);
    }
  }
}

/** An earlier full read knows of pushes, and of acts that bots have since crowded out of the listing. */
function bestClock(thread: OpenThread, listed: Clock, earlier: KeptClock | undefined): Clock {
  if (!earlier || thread.isWhole) return listed;
  if (earlier.updatedAt === thread.updatedAt) return earlier.clock;
  return { ...listed, activeAt: Math.max(listed.activeAt, earlier.clock.activeAt) };
}

/** Reads all of a thread's activity. Undefined unless it is open. */
export async function examine(scope: Scope, number: number): Promise<Finding | undefined> {
  const { runtime, repo, settings } = scope;
  const thread = await readOpenThread(runtime.app.installation(repo.installationId), repo, number);
  if (!thread) return undefined;
  const clock = readClock(thread, settings, await runtime.app.login());
  const kept = { clock, updatedAt: thread.updatedAt, settingsDigest: digest(settings) };
  await runtime.store.write([put(keptClocks(repo.id), sortable(number), kept, KEEP_CLOCKS_FOR)]);
  return judge(scope, thread, clock);
}

function judge({ runtime, settings }: Scope, thread: OpenThread, clock: Clock): Finding {
  const chore = dueChore(thread, clock, rulesFor(settings, thread.kind), runtime.now());
  return { thread, clock, chore };
}
