import type { PullSummary } from "../../model/decision.ts";
import {
  type Blocker,
  type Context,
  DONE,
  type Feature,
  type Parts,
  type Wanted,
} from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import { sameLabel } from "../../model/thread.ts";
import type { CheckReport } from "../../model/writes.ts";
import { code, plural } from "../../text/markdown.ts";
import { approve } from "../approve/approve.ts";
import { WORK_IN_PROGRESS } from "../wip/wip.ts";
import { bullets, problemLine } from "../wording.ts";

/** Another open pull request with the same head. Its blockers are unknown until it has run. */
export type Twin = Pick<PullSummary, "number"> & Partial<Pick<PullSummary, "blockers">>;

export type Gate = Parts<{ data: Twin[] }>;

export const GATE_CHECK = "bowsprit/gate";

const MAX_BLOCKERS_SHOWN = 100;

export const LAGGING: Blocker = {
  kind: "lag",
  reason: "GitHub does not show the latest changes yet.",
  nextStep: "Wait a few seconds.",
};

function stateBlockers({ thread, blockers }: Context<Gate>): Blocker[] {
  const found: Blocker[] = [];
  const waitsFor = [thread.author];
  if (thread.isDraft) {
    found.push({
      kind: "draft",
      reason: "This is a draft.",
      nextStep: "The author can mark it ready for review.",
      waitsFor,
      label: WORK_IN_PROGRESS.name,
    });
  }
  if (thread.mergeability === "conflicting") {
    const reason = `It conflicts with ${code(thread.base.ref)}.`;
    found.push({ kind: "conflict", reason, nextStep: "The author can rebase it.", waitsFor });
  }
  if (thread.unreadableRules) {
    const { permission, cause } = thread.unreadableRules;
    found.push({
      kind: "unreadable-rules",
      reason: `GitHub will not show which checks ${code(thread.base.ref)} requires: ${code(cause)}.`,
      nextStep: `An owner can grant the App ${code(`${permission}: read`)}, and comment \`/refresh\`.`,
    });
  }
  const isExplained = (label: string): boolean =>
    [...blockers, ...found].some((blocker) => blocker.label && sameLabel(blocker.label, label));
  for (const label of thread.labels.toSorted()) {
    if (!/^do-not-merge(\/|$)/i.test(label) || isExplained(label)) continue;
    const nextStep = "Anyone with triage access can remove it.";
    found.push({ kind: "label", reason: `It has the label ${code(label)}.`, nextStep });
  }
  return found;
}

function configFindings(context: Context<Gate>): Wanted<Gate> {
  const { config, repo } = context;
  if (config.problems.length === 0) return {};
  const problems = config.problems.map((problem) => problemLine(repo, repo.defaultBranch, problem));
  const effect = config.isUsable
    ? "so the last valid one stays in use"
    : "and there is no earlier one to use";
  const status = `**The config is broken**, ${effect}.\n\n${bullets(problems)}`;
  if (config.isUsable || context.reportOf(approve)?.isRepair) return { status, notes: [status] };
  const nextStep =
    "Repair it in a PR that changes nothing else. An admin's `/approve` passes that one.";
  return {
    status,
    blockers: problems.map((problem) => ({
      kind: "broken-config",
      reason: `The config is broken. ${problem}`,
      nextStep,
    })),
  };
}

function rule(context: Context<Gate>): Wanted<Gate> {
  if (context.lag === "branch") return { blockers: [LAGGING] };
  const config = configFindings(context);
  const twins = context.data
    .filter(({ blockers }) => blockers?.length !== 0)
    .map(({ number }) => ({
      kind: "twin",
      reason: `#${number} has the same head commit, and so shares this gate.`,
      nextStep: "Clear its blockers too, or close it.",
    }));
  const lag = context.lag === "none" ? [] : [LAGGING];
  return {
    ...config,
    blockers: [...(config.blockers ?? []), ...stateBlockers(context), ...twins, ...lag],
  };
}

export function blockerList(blockers: readonly Blocker[]): string {
  return bullets(
    blockers.map(({ reason, nextStep }) => `${reason} ${nextStep}`),
    MAX_BLOCKERS_SHOWN,
  );
}

/** Twins write the same list, so it does not matter which of them writes last. */
function summarize({ thread, blockers, notes, data: twins }: Context<Gate>): CheckReport[] {
  const own = blockers.filter(({ kind }) => kind !== "twin");
  const pulls = [{ number: thread.number, blockers: own }, ...twins].sort(
    (one, other) => one.number - other.number,
  );
  const lists = pulls.map(({ number, blockers: found }) => {
    const list = found ? blockerList(found) || "Nothing blocks this PR." : "Not decided yet.";
    return twins.length > 0 ? `### #${number}\n\n${list}` : list;
  });
  const shared =
    twins.length > 0 ? ["These open PRs have the same head commit, so all of them must pass."] : [];
  const all = pulls.flatMap((pull) => pull.blockers ?? [LAGGING]);
  const kinds = [...new Set(all.map(({ kind }) => kind.replaceAll("-", " ")))];
  return [
    {
      name: GATE_CHECK,
      state: all.length > 0 ? "running" : "success",
      title:
        all.length > 0 ? `${plural(all.length, "blocker")}: ${kinds.join(", ")}` : "Ready to merge",
      summary: [...shared, ...lists, ...notes].join("\n\n"),
    },
  ];
}

export const gate: Feature<Gate> = {
  name: "gate",
  summary: "Reports `bowsprit/gate`, the one check that lists every blocker.",
  runsOn: "open pull requests",
  runsOnStaleBranch: true,
  settings: section({}),
  commands: [
    {
      names: ["refresh"],
      usage: ["/refresh"],
      description: "Reads the pull request and decides again.",
      who: "Anyone",
      run: () => DONE,
    },
  ],
  rule,
  summarize,
};
