import { testedState } from "../../bench/support/job-runs.ts";
import { readCommit } from "../../src/sandbox/git/commits.ts";
import { View } from "../../src/sandbox/state/history.ts";

/**
 * What a pull request had at each of the given moments, from the sandbox's own rows alone. People
 * do one thing at a time, and there is a moment after each.
 */
export function standings(pull, moments) {
  const seen = new Set();
  let given = {};
  let before;
  return moments.map((at) => {
    const view = new View(at);
    const { headOid: head, baseRef: base, draft } = view.see(pull) ?? {};
    if (base !== before?.base) given = { hold: given.hold };
    for (const comment of view.all(pull.comments).filter(({ id }) => !seen.has(id))) {
      seen.add(comment.id);
      if (comment.author.type === "Bot") continue;
      for (const [, name, cancel] of comment.body.matchAll(/^\/(approve|lgtm|hold)( cancel)?$/gm)) {
        given[name] = cancel ? undefined : head;
      }
    }
    for (const status of view.all(pull.repo.statuses.get(head) ?? [])) {
      if (!seen.has(status.id)) given.ci = status.state === "success" ? head : undefined;
      seen.add(status.id);
    }
    const has = {
      approval: given.approve !== undefined,
      lgtm: given.lgtm === head,
      "no hold": given.hold === undefined,
      "no draft": !draft,
      ci: given.ci === head,
    };
    before = { at, head, base, has };
    return before;
  });
}

export function jobRuns(repo, view = new View(Infinity)) {
  return view.all(repo.runs).map(({ id, title, status, conclusion }) => ({
    ...testedState(title),
    id,
    isRunning: status !== "completed",
    conclusion,
  }));
}

const firstParent = async (repo, oid) => (await readCommit(repo.git, oid)).parents[0];

/** Whether the run tested exactly what the branch held once this pull request had landed. */
async function testedTheResult(pull, { base, pulls }, partner) {
  const { repo } = pull;
  const place = pulls.findIndex(({ number }) => number === pull.number);
  if (pulls.slice(place + 1).some(({ number }) => number !== partner)) return false;
  let tip = pull.merge.oid;
  for (const { number, sha } of pulls.slice(0, place + 1).reverse()) {
    const landed = repo.issues[number - 1];
    if (landed.merge?.oid !== tip || landed.headOid !== sha) return false;
    tip = await firstParent(repo, tip);
  }
  return tip === base;
}

export function wasWarned(pull, warning) {
  return pull.comments.some(({ body }) => body.includes(warning));
}

/** Whether the partner of a cycle followed with no job started for it in between. */
function mergedNext({ repo, number }, moments, after) {
  const pull = repo.issues[number - 1];
  const landedAt = moments.find((at) => new View(at).see(pull)?.merge);
  const queuedJobs = (at) =>
    jobRuns(repo, new View(at)).filter((run) => run.isQueued && run.subject === number).length;
  return landedAt !== undefined && queuedJobs(landedAt) === queuedJobs(moments[after]);
}

/** What a merged pull request lacked all the way from the App's last read to the merge. */
export async function lacks(pull, { moments, lastRead, mode, needs, partner }) {
  const { repo } = pull;
  const after = moments.findIndex((at) => new View(at).see(pull)?.merge);
  const from = moments.findLastIndex((at) => at <= (lastRead ?? moments[after]));
  const window = standings(pull, moments).slice(from, after + 1);
  const found = Object.keys(window[0].has).filter(
    (need) => !window.some(({ head, has }) => head === pull.headOid && has[need]),
  );
  const view = new View(moments[after]);
  if (needs && needs !== partner && !view.see(repo.issues[needs - 1]).merge)
    found.push("dependency");
  // GitHub's merge call cannot pin the base, so there the promise is a warning.
  const isExcused = wasWarned(pull, "a base that nobody checked");
  if (window[0].base !== pull.baseRef && !isExcused) found.push("the base branch that was read");
  const other = partner && view.see(repo.issues[partner - 1]);
  const isTogether =
    !other || other.merge || wasWarned(pull, "only in part") || mergedNext(other, moments, after);
  if (!isTogether) found.push("its partner, or a warning");
  if (mode === "gate" && !isExcused) {
    const passed = jobRuns(repo, view).filter(
      ({ subject, conclusion }) => subject === pull.number && conclusion === "success",
    );
    const exact = await Promise.all(passed.map((run) => testedTheResult(pull, run, partner)));
    if (!exact.includes(true)) found.push("a passing job on exactly this state");
  }
  return found;
}
