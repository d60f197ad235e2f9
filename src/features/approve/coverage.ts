import type { Context } from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import { changedPaths, type Diff, type Pull } from "../../model/thread.ts";
import { suggestApprovers } from "../../owners/cover.ts";
import type { Approval } from "../../owners/owners.ts";
import { isLogin } from "../../owners/read.ts";
import type { People } from "../../model/people.ts";
import { policyFiles } from "../policy-files/policy-files.ts";
import type { ApprovalReport, Approve, AreaReport, Grant } from "./types.ts";

type Coverage = Pick<ApprovalReport, "areas" | "suggested">;

/** Whether the person may approve at least one of the diff's files. */
export function isApprover(
  { thread, people }: { thread: Pull; people: People },
  login: Login,
  diff: Diff = thread.revision.diff,
): boolean {
  const { owners, hasOwners } = thread.policy;
  if (!hasOwners) return people.can(login, "write");
  return (
    people.isTrusted(login) && owners.evaluate(changedPaths(diff), [login]).areas.some(isCovered)
  );
}

function isCovered({ coveredBy }: { coveredBy: string[] }): boolean {
  return coveredBy.length > 0;
}

export function mayApproveRepair(context: Context<Approve>, login: Login): boolean {
  return Boolean(context.of(policyFiles)?.data.isRepair) && context.people.can(login, "admin");
}

export function assess(context: Context<Approve>): ApprovalReport {
  const { thread, state, settings, people, config } = context;
  const grants = state.words.flatMap(({ by, url, grant }) =>
    grant && people.isTrusted(by) ? [{ login: by, url, grant }] : [],
  );
  const authorWord = state.words.find(({ by }) => by === thread.author);
  const authorCounts =
    settings.authorApproves && people.isTrusted(thread.author) && (!authorWord || authorWord.grant);
  const approvals: Approval[] = [
    ...(authorCounts ? [thread.author] : []),
    ...grants.map(({ login, grant }) => ({ login, areas: limitOf(context, grant) })),
  ];
  const coverage = thread.policy.hasOwners
    ? byOwners(context, approvals)
    : byWriters(context, approvals);
  const repairers = grants
    .filter(
      ({ login, grant }) =>
        mayApproveRepair(context, login) && grant.content === thread.revision.content,
    )
    .map(({ login }) => login);
  const isAllCovered =
    coverage.areas.length > 0 && coverage.areas.every(({ uncovered }) => uncovered === 0);
  const counted = new Set([...coverage.areas.flatMap(({ coveredBy }) => coveredBy), ...repairers]);
  return {
    isApproved:
      repairers.length > 0 || (isAllCovered && thread.revision.diff.isWhole && config.isUsable),
    isRepair: repairers.length > 0,
    approvers: [...counted].sort().map((login) => ({
      login,
      isAuthor: login === thread.author,
      url: grants.find((given) => given.login === login)?.url,
    })),
    ...coverage,
  };
}

/** The areas that a grant is limited to, if it was given for other code. */
function limitOf({ thread, settings }: Context<Approve>, grant: Grant): string[] | undefined {
  const isUnlimited =
    grant.content === thread.revision.content || settings.survivesPush === "always";
  return isUnlimited ? undefined : grant.areas;
}

function byOwners({ thread, data }: Context<Approve>, approvals: readonly Approval[]): Coverage {
  const { owners } = thread.policy;
  const { areas } = owners.evaluate(changedPaths(thread.revision.diff), approvals);
  const uncovered = areas.flatMap((area) => area.uncovered);
  const isAskable = (login: Login): boolean => isLogin(login) && login !== thread.author;
  const suggest = (eligible: (login: Login) => boolean): Login[] =>
    suggestApprovers(owners, uncovered, { seed: thread.number, eligible });
  const members = suggest((login) => isAskable(login) && !data.logins.includes(login));
  return {
    areas: areas.map(
      (area): AreaReport => ({
        ownersFile: area.paths.some(
          (path) => owners.approversOf(path).length + owners.problemsOf(path).length > 0,
        )
          ? area.ownersFile
          : undefined,
        files: area.paths.length,
        uncovered: area.uncovered.length,
        coveredBy: area.coveredBy,
        canApprove: [
          ...new Set(area.uncovered.flatMap((path) => owners.leafApproversOf(path))),
        ].sort(),
      }),
    ),
    suggested: members.length > 0 ? members : suggest(isAskable),
  };
}

/** Without any OWNERS file, the whole repository is one area. */
function byWriters({ thread, people }: Context<Approve>, approvals: readonly Approval[]): Coverage {
  const files = thread.revision.diff.files.length;
  const logins = approvals.map((approval) =>
    typeof approval === "string" ? approval : approval.login,
  );
  const coveredBy = [...new Set(logins)].filter((login) => people.can(login, "write")).sort();
  const area = {
    ownersFile: undefined,
    files,
    uncovered: coveredBy.length > 0 ? 0 : files,
    coveredBy,
    canApprove: [],
  };
  return { areas: files > 0 ? [area] : [], suggested: [] };
}
