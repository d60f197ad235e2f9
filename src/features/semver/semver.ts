import { stampOf, supersedes } from "../../model/events.ts";
import {
  type Blocker,
  type Context,
  DONE,
  type Feature,
  type Invocation,
  isCancel,
  type LabelWish,
  type Outcome,
  refuse,
  UNPROVEN_ORDER,
  type Wanted,
} from "../../model/feature.ts";
import type { Annotation, CheckReport } from "../../model/writes.ts";
import { BUMPS, type Bump, compareBumps } from "../../semver/policy.ts";
import { IN_BASE } from "../../semver/report.ts";
import { code, plural, shorten } from "../../text/markdown.ts";
import { matchesWildcard } from "../../text/wildcard.ts";
import { isApprover } from "../approve/coverage.ts";
import { problemLine } from "../wording.ts";
import { type Assessment, type Override, type Semver, settings } from "./types.ts";

const CHECK_NAME = "bowsprit/semver";

const LOOKS = {
  major: { color: "d93f0b", description: "Something that worked with the API can now break." },
  minor: { color: "fbca04", description: "The API gains something, and nothing breaks." },
  patch: { color: "c2e0c6", description: "The API stays as it is." },
};

const LEVELS = { major: "warning", minor: "notice" } as const;

function run(context: Context<Semver>, command: Invocation): Outcome<Semver> {
  const { state, data, thread } = context;
  const { diff, content } = thread.revision;
  const apiFiles = new Set([...data.changes, ...data.problems].map(({ file }) => file));
  const files = diff.files.filter(
    ({ path, previousPath = path }) => apiFiles.has(path) || apiFiles.has(previousPath),
  );
  if (!isApprover(context, command.by, files.length > 0 ? { ...diff, files } : diff)) {
    return refuse("Only an approver of the changed API files can set the bump.");
  }
  let override: Override | undefined;
  if (!isCancel(command)) {
    const bump = BUMPS.find((name) => name === command.words[0]?.toLowerCase());
    const reason = shorten(command.rest.replace(/^\S+\s*/, ""), 300);
    if (!bump || !reason) return refuse("Name the bump and say why: `/semver minor REASON`.");
    if (!command.revision) return UNPROVEN_ORDER;
    if (command.revision.content !== content)
      return refuse("The code has changed since. Check the report again.");
    override = { ...stampOf(command), bump, reason, digest: data.digest };
  }
  if (supersedes(command, state.lastWord))
    Object.assign(state, { override, lastWord: stampOf(command) });
  return DONE;
}

function labels(
  { state, settings: { labels: names } }: Context<Semver>,
  bump: Bump | null,
): LabelWish[] {
  const earlier = state.label;
  state.label = bump ? names[bump] : earlier;
  // Where Bowsprit never gave a label, one by someone else is none of its business.
  if (!state.label) return [];
  const wish = (name: string, look: Bump): LabelWish => ({
    name,
    ...LOOKS[look],
    present: bump !== null && name === names[bump],
  });
  const renamed =
    earlier && !Object.values(names).includes(earlier) ? [wish(earlier, "patch")] : [];
  return [...renamed, ...BUMPS.map((each) => wish(names[each], each))];
}

function blockers(
  { data, thread, repo, settings: { maxBump } }: Context<Semver>,
  bump: Bump | null,
): Blocker[] {
  const override = "or an approver can comment `/semver BUMP REASON`";
  const waitsFor = [thread.author];
  if (!bump) {
    const { mergeBase, head } = thread.revision.diff;
    return data.problems.slice(0, 5).map((problem) => ({
      kind: "semver",
      reason: `The API change cannot be assessed. ${problemLine(repo, problem.cause.startsWith(IN_BASE) ? mergeBase : head, problem)}`,
      nextStep: `The author can push a fix, ${override}.`,
      waitsFor,
    }));
  }
  const [limit] = Object.entries(maxBump)
    .flatMap(([branch, most]) => (matchesWildcard(branch, thread.base.ref) ? most : []))
    .sort(compareBumps);
  if (!limit || compareBumps(bump, limit) <= 0) return [];
  const reason = `This is a ${bump} API change, and ${code(thread.base.ref)} takes ${limit} at most.`;
  return [
    {
      kind: "semver",
      reason,
      nextStep: `The author can undo what \`${CHECK_NAME}\` lists, ${override}.`,
      waitsFor,
    },
  ];
}

function annotations({ changes, problems }: Assessment): Annotation[] {
  return [
    ...problems
      .filter(({ cause }) => !cause.startsWith(IN_BASE))
      .map(
        ({ file, line, cause }): Annotation => ({
          path: file,
          line,
          level: "failure",
          message: cause,
        }),
      ),
    ...changes.flatMap(({ file, line, bump, rule, path, message }): Annotation[] =>
      line && bump !== "patch"
        ? [
            {
              path: file,
              line,
              level: LEVELS[bump],
              title: `${bump}: ${rule}`,
              message: `${path}: ${message}`,
            },
          ]
        : [],
    ),
  ];
}

function rule(context: Context<Semver>): Wanted<Semver> {
  const { state, data, thread } = context;
  if (state.override?.digest !== data.digest) state.override = undefined;
  const { override } = state;
  const bump = override?.bump ?? data.bump;
  const isLabelled = data.touched || override !== undefined || context.settings.label === "always";
  const found = blockers(context, bump);
  const overridden =
    override &&
    `${code(override.by)} set the API change to **${override.bump}**, from ${data.bump ?? "unknown"}: ${code(override.reason)}`;
  const check: CheckReport = {
    name: CHECK_NAME,
    state: found.length > 0 ? "failure" : "success",
    title: bump
      ? `${bump}: ${data.touched ? plural(data.changeCount, "change") : "no API change"}`
      : "Cannot assess",
    summary: [overridden, data.markdown].filter(Boolean).join("\n\n"),
    annotations: annotations(data),
  };
  const isRequired = thread.requiredChecks.some(({ name }) => name === CHECK_NAME);
  return {
    labels: labels(context, isLabelled ? bump : null),
    blockers: found,
    checks: isLabelled || isRequired ? [check] : [],
    status: overridden,
    report: isLabelled ? { bump, override, markdown: data.markdown } : undefined,
  };
}

export const semver: Feature<Semver> = {
  name: "semver",
  summary: "Labels a pull request major, minor or patch by what it does to the API.",
  runsOn: "open pull requests",
  settings,
  initialState: () => ({}),
  commands: [
    {
      names: ["semver"],
      usage: ["/semver major|minor|patch REASON", "/semver cancel"],
      description: "Replaces the verdict, in plain view, until the API diff changes.",
      who: "Approvers of the changed API files",
      run,
    },
  ],
  rule,
};
