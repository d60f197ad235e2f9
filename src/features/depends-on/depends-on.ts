import type { Blocker, Context, Feature, Wanted } from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import { fullName } from "../../model/thread.ts";
import { MINUTE, SECOND } from "../../model/time.ts";
import { code, link } from "../../text/markdown.ts";
import { mayRunCode } from "../trust/trust.ts";
import { bullets } from "../wording.ts";
import { DEPENDS_ON, type Dependency, type DependsOn } from "./types.ts";
import { markOf, runnable, vouching } from "./vouching.ts";

/** No webhook comes from a repository where the App is not installed. */
const POLL = 5 * MINUTE;
/** A dependency that changed while it was first read has not heard of this dependent yet. */
const SECOND_LOOK = 3 * SECOND;

function name({ repo, number, url }: Dependency): string {
  return link(code(`${fullName(repo)}#${number}`), url);
}

function standing(context: Context<DependsOn>, dependency: Dependency): string {
  if (dependency.state !== "open")
    return dependency.state === "merged" ? "merged" : "closed without merging";
  const trustNote = runnable(context, dependency)
    ? ""
    : ", and comes from outside, so jobs wait for `/ok-to-test`";
  return `${dependency.isInCycle ? "needs this PR too" : "open"}${trustNote}`;
}

function blockers({ data, thread }: Context<DependsOn>): Blocker[] {
  const bad = (reason: string): Blocker => ({
    kind: "bad-dependency",
    reason,
    nextStep: "The author can correct or remove the line.",
    waitsFor: [thread.author],
  });
  const waits = data.all.flatMap((dependency): Blocker[] => {
    if (dependency.state === "closed")
      return [bad(`It depends on ${name(dependency)}, which was closed without merging.`)];
    if (dependency.state === "merged" || dependency.isInCycle) return [];
    const reason = `It depends on ${name(dependency)}.`;
    return [
      {
        kind: "dependency",
        reason,
        nextStep: "Get that merged first.",
        waitsFor: [dependency.author],
      },
    ];
  });
  const partners = data.unready.map((dependency) => ({
    kind: "cycle",
    reason: `It and ${name(dependency)} need each other, and that one is not ready.`,
    nextStep: "Clear its blockers too, so that they can merge together.",
    waitsFor: [dependency.author],
  }));
  return [
    ...data.unresolved.map(({ line, why }) => bad(`${code(line)} ${why}.`)),
    ...waits,
    ...partners,
  ];
}

function rule(context: Context<DependsOn>): Wanted<DependsOn> {
  const { data, state, now } = context;
  const { all, unresolved } = data;
  const report = { all, unresolved, mayRun: mayRunCode(context) };
  state.vouched = vouching(context);
  const open = all.filter((dependency) => dependency.state === "open");
  const hasNewDependency = open.length > state.seen.length;
  // An `/ok-to-test` that the read does not show yet may be older than these heads.
  if (context.lag === "none")
    state.seen = open.map((each) => ({ mark: markOf(each), base: each.base }));
  if (all.length + unresolved.length === 0) return { report };

  const lines = [
    ...all.map((dependency) => `${name(dependency)}: ${standing(context, dependency)}`),
    ...unresolved.map(({ line, why }) => `${code(line)} ${why}`),
  ];
  const isSettled =
    unresolved.length === 0 && all.every((dependency) => dependency.state === "merged");
  return {
    blockers: blockers(context),
    status: `**Depends on**\n\n${bullets(lines, 60)}`,
    wakeAt: isSettled ? undefined : now + (hasNewDependency ? SECOND_LOOK : POLL),
    report,
  };
}

export const dependsOn: Feature<DependsOn> = {
  ...DEPENDS_ON,
  summary: "Follows `Depends-On:` lines: jobs test those pull requests too, and they merge first.",
  runsOn: "pull requests",
  settings: section({}),
  initialState: () => ({ seen: [] }),
  rule,
};
