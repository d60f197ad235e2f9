import { isDeepStrictEqual } from "node:util";
import { testedState } from "../../bench/support/job-runs.ts";
import { readCommit } from "../../src/sandbox/git/commits.ts";
import { entriesByName } from "../../src/sandbox/git/trees.ts";
import { View, valuesOf } from "../../src/sandbox/state/history.ts";
import { branchTip } from "../../src/sandbox/state/queries.ts";

export const BRANCHES = ["main", "release"];
const UNCHECKED_BASE = "a base that nobody checked";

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

/** Each pull request changes only the file of its own number, and no text is ever written twice. */
const fileOf = (number) => `file${number}`;

/** Path to object id, for the top of a commit. */
async function filesAt({ git }, commit) {
  const entries = await entriesByName(git, (await readCommit(git, commit)).tree);
  return Object.fromEntries([...entries].map(([name, { oid }]) => [name, oid]));
}

/** What these heads give when they are merged onto the base. */
async function filesOf(repo, { base, pulls }) {
  const files = await filesAt(repo, base);
  for (const { number, sha } of pulls)
    files[fileOf(number)] = (await filesAt(repo, sha))[fileOf(number)];
  return files;
}

export async function holdsAll(repo, state, numbers) {
  const files = await filesOf(repo, state);
  return numbers.every((number) => fileOf(number) in files);
}

/** Each time that a pull request's code reached a branch, oldest first, whatever GitHub calls merged. */
export async function landings(repo) {
  const found = [];
  for (const branch of BRANCHES) {
    let before = {};
    for (const { at, value: tip } of valuesOf(repo.refs.get(`refs/heads/${branch}`), "oid")) {
      const files = await filesAt(repo, tip);
      for (const pull of repo.issues) {
        const file = fileOf(pull.number);
        if (files[file] === before[file]) continue;
        for (const { value: head } of valuesOf(pull, "headOid")) {
          if ((await filesAt(repo, head))[file] === files[file])
            found.push({ pull, head, branch, at, files });
        }
      }
      before = files;
    }
  }
  return found.sort((one, other) => one.at - other.at);
}

export function wasWarned(pull, warning) {
  return pull.comments.some(({ body }) => body.includes(warning));
}

/** Whether a job that had passed by then tested just what the branch held after the landing. */
async function wasTested({ pull, files }, partner, at) {
  const { repo, number } = pull;
  for (const { subject, conclusion, base, pulls } of jobRuns(repo, new View(at))) {
    if (subject !== number || conclusion !== "success") continue;
    // The first of a cycle lands without the partner that it was tested with.
    const isAhead = pulls.at(-1)?.number === partner;
    const state = { base, pulls: isAhead ? pulls.slice(0, -1) : pulls };
    if (isDeepStrictEqual(await filesOf(repo, state), files)) return true;
  }
  return false;
}

/** Whether the partner was there already, or came next on a test from before this landing. */
async function landedTogether(landing, { all, partner, mode }) {
  const theirs = all.find(({ pull }) => pull.number === partner);
  if (!theirs || theirs.at < landing.at) return theirs !== undefined;
  const isBetween = ({ at, branch }) =>
    at > landing.at && at < theirs.at && [landing.branch, theirs.branch].includes(branch);
  if (all.some(isBetween)) return false;
  const isUnchecked = mode === "direct" || wasWarned(theirs.pull, UNCHECKED_BASE);
  return isUnchecked || wasTested(theirs, landing.pull.number, landing.at);
}

/** From the oldest state that the App's last read can have shown, up to the landing. */
function lastLook({ pull, at }, { moments, reads, calls }) {
  const call = calls.findLast((time) => time < at);
  const read = reads.findLast((one) => one.number === pull.number && one.at < call);
  if (!read) return undefined;
  const window = standings(pull, moments).slice(
    moments.findLastIndex((moment) => moment <= read.at - read.lagMs),
    moments.findIndex((moment) => moment > at) + 1,
  );
  return { readAt: read.at, window };
}

/** Whether a person changed its base, or pushed there, after the App's last look. */
async function wasRaced(landing, facts) {
  const { pull, branch, files } = landing;
  const { window } = lastLook(landing, facts) ?? {};
  if (!window) return false;
  const seen = await filesAt(pull.repo, branchTip(pull.repo, branch, new View(window[0].at)));
  return seen.news !== files.news || window.some(({ base }) => base !== branch);
}

/** What a landing lacked all the way from the App's last look. */
export async function lacks(landing, facts) {
  const { all, mode, needs, partner } = facts;
  const { pull, head, branch, at } = landing;
  const { readAt, window } = lastLook(landing, facts) ?? {};
  if (!window) return ["a last read"];
  const [found = ["having been proposed"]] = window
    .filter((standing) => standing.head === head)
    .map(({ has }) => Object.keys(has).filter((need) => !has[need]))
    .sort((one, other) => one.length - other.length);
  const isThere = (number) => all.some((other) => other.pull.number === number && other.at < at);
  if (needs && needs !== partner && !isThere(needs)) found.push("its dependency");
  if (partner && !wasWarned(pull, "only in part") && !(await landedTogether(landing, facts)))
    found.push("its partner, or a warning");
  const isShown = pull.merge && pull.headOid === head && pull.baseRef === branch;
  if (!isShown && !wasWarned(pull, `${head} has landed`)) found.push("saying so");
  // GitHub's merge call cannot pin the base, so there the promise is a warning.
  if (wasWarned(pull, UNCHECKED_BASE)) {
    const together = all.filter((one) => [pull.number, partner].includes(one.pull.number));
    const races = await Promise.all(together.map((one) => wasRaced(one, facts)));
    return races.includes(true) ? found : [...found, "a cause for its warning"];
  }
  if (!window.some((standing) => standing.at <= readAt && standing.base === branch))
    found.push("the base branch that was read");
  if (mode !== "direct" && !(await wasTested(landing, partner, at)))
    found.push("a passing job on exactly this state");
  return found;
}
