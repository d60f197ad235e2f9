import { isDeepStrictEqual } from "node:util";
import { MINUTE, SECOND } from "../../../model/time.ts";
import type { FeatureWithIo } from "../../../reconcile/feature-io.ts";
import { refresh, THREAD_QUEUE } from "../../../reconcile/inbox.ts";
import { isInShadow, storedConfig } from "../../../reconcile/read/repo.ts";
import type { Runtime } from "../../../reconcile/runtime.ts";
import { openPulls, parseThreadKey, repos, threadKey } from "../../../reconcile/tables.ts";
import { workQueue } from "../../../reconcile/workers.ts";
import type { RunOutcome } from "../../../storage/queue.ts";
import { put, sortable, table } from "../../../storage/store.ts";
import type { TicketSettings } from "../settings.ts";
import { tickets } from "../tickets.ts";
import type { Answer, Finding, Question, Tickets } from "../types.ts";
import { Jira, JiraUnavailable } from "./jira.ts";

/** Jira is asked only from here, so that no run of a thread ever waits for it. */
const JIRA_QUEUE = "jira";
const CONCURRENCY = 5;
const SHORTEST_WAIT = 2 * SECOND;
const LONGEST_WAIT = 15 * MINUTE;

/** Both by thread key. */
const questions = table<Question>("jira-questions");
const answers = table<Answer & { since: number }>("jira-answers");

export const ticketsWithIo: FeatureWithIo<Tickets> = {
  ...tickets,
  async load({ runtime, repo, thread, settings }) {
    if (settings.projects.length === 0 || !Jira.from(runtime.settings.env)?.serves(repo)) {
      return undefined;
    }
    const key = threadKey({ repoId: repo.id, number: thread.number });
    return { answer: await runtime.store.get(answers, key) };
  },
  save({ repo, thread, report: question, isShadow }) {
    if (!question || isShadow) return {};
    const key = threadKey({ repoId: repo.id, number: thread.number });
    return { changes: [put(questions, key, question)], wakes: [{ queue: JIRA_QUEUE, key }] };
  },
  async start(runtime) {
    const jira = Jira.from(runtime.settings.env);
    if (jira)
      workQueue(runtime, JIRA_QUEUE, CONCURRENCY, (scoped, key) => settle(scoped, jira, key));
  },
};

async function settle(runtime: Runtime, jira: Jira, key: string): Promise<RunOutcome> {
  const { store, log } = runtime;
  const [question, earlier] = await Promise.all([
    store.get(questions, key),
    store.get(answers, key),
  ]);
  if (!question || !(await isStillWanted(runtime, jira, key))) return { kind: "done" };
  if (earlier?.questionId === question.id && !earlier.trouble) {
    // The last run may have died between storing its answer and waking the thread.
    await runtime.queue(THREAD_QUEUE).wake(key);
    return { kind: "done" };
  }
  const { findings, trouble } = await ask(jira, question, earlier?.findings ?? []);
  const since = earlier?.questionId === question.id ? earlier.since : runtime.now();
  const answer = {
    questionId: question.id,
    findings,
    since,
    ...(trouble && { trouble: trouble.message }),
  };
  if (!isDeepStrictEqual(answer, earlier)) {
    await refresh(runtime, parseThreadKey(key), { changes: [put(answers, key, answer)] });
  }
  if (!trouble) return { kind: "done" };
  log.warn(`Jira could not be asked: ${trouble.message}`);
  const wait = Math.max(runtime.now() - since, trouble.retryAfterMs, SHORTEST_WAIT);
  return { kind: "again", afterMs: Math.min(wait, LONGEST_WAIT) };
}

async function isStillWanted(runtime: Runtime, jira: Jira, key: string): Promise<boolean> {
  const { repoId, number } = parseThreadKey(key);
  const [repo, pull] = await Promise.all([
    runtime.store.get(repos, String(repoId)),
    runtime.store.get(openPulls(repoId), sortable(number)),
  ]);
  if (!repo || !pull || !jira.serves(repo)) return false;
  const config = storedConfig(runtime, repo);
  const { enabled, projects } = config.settings[tickets.name] as TicketSettings;
  return enabled && projects.length > 0 && !isInShadow(runtime, repo, config);
}

/** What Jira does not answer now stays as it was last known. */
async function ask(
  jira: Jira,
  { keys, link }: Question,
  earlier: readonly Finding[],
): Promise<{ findings: Finding[]; trouble?: JiraUnavailable }> {
  const known = new Map(earlier.map((finding) => [finding.key, finding]));
  try {
    for (const key of keys) {
      const exists = await jira.exists(key);
      known.set(key, { link: "none", ...known.get(key), key, exists });
      if (!exists) continue;
      known.set(key, { key, exists, link: (await jira.link(key, link)) ? "made" : "refused" });
    }
    for (const finding of earlier.filter(({ key }) => !keys.includes(key))) {
      if (finding.exists) await jira.unlink(finding.key, link.url);
      known.delete(finding.key);
    }
    return { findings: [...known.values()] };
  } catch (trouble) {
    if (!(trouble instanceof JiraUnavailable)) throw trouble;
    return { findings: [...known.values()], trouble };
  }
}
