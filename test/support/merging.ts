import { runningJobs } from "../../bench/support/job-runs.ts";

export const isMerged = async (pr) => (await pr.handle.get()).merged;

export const areMerged = (prs) => Promise.all(prs.map(isMerged));

/** Ends the jobs that are running now, and returns what each was testing. */
export async function finishJobs(bot, repo, fails = (_job) => false) {
  const jobs = await runningJobs(repo);
  for (const job of jobs) await bot.people.concludeRun(job, fails(job) ? "failure" : "success");
  await bot.settle();
  return jobs;
}

/** The numbers of the pull requests in each running job's checkout. */
export async function runningStates(repo) {
  return (await runningJobs(repo)).map(({ pulls }) => pulls.map(({ number }) => number)).sort();
}

const isTheApps = (options) =>
  !/(user|app)-/.test(new Headers(options?.headers).get("authorization"));

/** Runs `action` just before the App's next matching request. It may return an answer of its own. */
export function beforeRequest(pattern, action) {
  const { fetch } = globalThis;
  globalThis.fetch = async (url, options) => {
    if (!isTheApps(options) || !pattern.test(`${options?.method} ${decodeURIComponent(url)}`)) {
      return fetch(url, options);
    }
    globalThis.fetch = fetch;
    const answer = await action(() => fetch(url, options));
    return answer instanceof Response ? answer : fetch(url, options);
  };
}

/** Has `answer` reply to each of the App's matching requests, until the result is called. */
export function intercept(pattern, answer) {
  const { fetch } = globalThis;
  globalThis.fetch = async (url, options) =>
    isTheApps(options) && pattern.test(JSON.stringify([options?.method, url, options?.body]))
      ? answer()
      : fetch(url, options);
  return () => {
    globalThis.fetch = fetch;
  };
}
