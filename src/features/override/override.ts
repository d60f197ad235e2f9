import { stampOf } from "../../model/events.ts";
import {
  asFeature,
  type Context,
  DONE,
  type Feature,
  type Invocation,
  isCancel,
  type Outcome,
  refuse,
  UNPROVEN_ORDER,
  type Wanted,
} from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import { code, link, series, shorten } from "../../text/markdown.ts";
import { blockingChecks } from "../checks/checks.ts";
import { runOf, sameCheck } from "../checks/results.ts";
import { CHECKS } from "../checks/settings.ts";
import { isOwnCheck, jobStatuses } from "../jobs/status.ts";
import { readNames } from "../test-commands/names.ts";
import { asWord, bullets } from "../wording.ts";
import { skipCommand } from "./skip.ts";
import { OVERRIDE, type Overrides, overrideOf, overridesInForce, settings } from "./waivers.ts";

export const OVERRIDE_COMMANDS = ["override", "override-cancel"];

const MAX_REASON_LENGTH = 300;

function whyNot(context: Context<Overrides>, login: Login): string | undefined {
  const { people, thread, data: teamMembers } = context;
  const { users, teams, rootApprovers } = context.settings;
  if (people.can(login, "admin")) return undefined;
  const approvers = rootApprovers ? thread.policy.owners.approversOf("OWNERS") : [];
  if (people.isTrusted(login) && [...users, ...teamMembers, ...approvers].includes(login)) {
    return login === thread.author ? "Only an admin can override on their own PR." : undefined;
  }
  const allowed = [
    "admins",
    ...users.map(code),
    ...teams.map((team) => `the team ${code(team)}`),
    ...(rootApprovers ? ["root approvers"] : []),
  ];
  return `Only ${series(allowed)} can override.`;
}

/** The checks that can be overridden, each with the names that it goes by. */
function candidates(context: Context<Overrides>): { check: string; name: string }[] {
  const checks = asFeature(context, CHECKS);
  return [
    ...jobStatuses(context).filter(({ state }) => state !== "passed" && state !== "not-needed"),
    ...(checks ? blockingChecks(checks) : []).map((check) => ({ check, name: check })),
    ...overridesInForce(context).map(({ check }) => ({ check, name: check })),
  ];
}

function finder(context: Context<Overrides>): (typed: string) => string[] {
  const known = candidates(context);
  return (typed) =>
    known
      .filter(({ check, name }) => sameCheck(check, typed) || sameCheck(name, typed))
      .map(({ check }) => check);
}

function whatCanBeOverridden(context: Context<Overrides>): string {
  const checks = [...new Set(candidates(context).map(({ check }) => check))];
  if (checks.length === 0) return "No job or check is failing, running or missing.";
  return `These can be overridden:\n\n${bullets(checks.map((check) => code(`/override ${asWord(check)}`)))}`;
}

/** Bowsprit can change only its own checks, and GitHub goes by the check itself. */
function whatGitHubStillRequires(context: Context<Overrides>): string | undefined {
  const { thread } = context;
  const unmet = thread.requiredChecks.filter((required) => {
    const results = thread.checks.filter(({ name }) => sameCheck(name, required.name));
    const names = [required, ...results.flatMap((check) => runOf(thread, check) ?? [])];
    return (
      names.some(({ name }) => overrideOf(context, name)) &&
      !isOwnCheck(context, required) &&
      (results.length === 0 || results.some(({ state }) => state !== "passed"))
    );
  });
  if (unmet.length === 0) return undefined;
  const names = series(unmet.map(({ name }) => code(name)));
  return `GitHub's own rules for ${code(thread.base.ref)} still require ${names}, which only its own CI can pass. Until then, merging takes someone who may bypass those rules.`;
}

function grant(context: Context<Overrides>, command: Invocation): Outcome<Overrides> {
  const { state, thread } = context;
  if (!command.revision) return UNPROVEN_ORDER;
  const { sha, target } = command.revision;
  if (sha !== thread.head.sha) return refuse("The branch has been pushed to since.");
  const { found, unknown, reason } = readNames(command, finder(context));
  const lead =
    unknown === undefined ? "Name a check." : `Nothing that blocks is called ${code(unknown)}.`;
  const complaint = `${lead} ${whatCanBeOverridden(context)}`;
  if (found.length === 0) return refuse(complaint);
  const checks = [...new Set(found)];
  const granted = { ...stampOf(command), reason: shorten(reason, MAX_REASON_LENGTH), sha, target };
  state.overrides = [
    ...overridesInForce(context).filter(({ check }) => !checks.includes(check)),
    ...checks.map((check) => ({ ...granted, check })),
  ];
  const remarks = [whatGitHubStillRequires(context), unknown && complaint].filter(Boolean);
  return { ...DONE, reply: remarks.join("\n\n") || undefined };
}

function withdraw(context: Context<Overrides>, { name, words }: Invocation): Outcome<Overrides> {
  const typed = name === "override" ? words.slice(1) : words;
  const { found } = readNames({ words: typed, rest: typed.join(" ") }, finder(context));
  const present = overridesInForce(context);
  // Words that name no check are the reason, and then every override ends.
  const kept = present.filter(({ check }) => found.length > 0 && !found.includes(check));
  if (kept.length === present.length) return refuse("There is no such override.");
  context.state.overrides = kept;
  return DONE;
}

function run(context: Context<Overrides>, command: Invocation): Outcome<Overrides> {
  const refusal = whyNot(context, command.by);
  if (refusal) return refuse(refusal);
  return command.name === "override-cancel" || isCancel(command)
    ? withdraw(context, command)
    : grant(context, command);
}

function rule(context: Context<Overrides>): Wanted<Overrides> {
  const { state, thread } = context;
  state.overrides = overridesInForce(context);
  state.skips = state.skips.filter(({ sha }) => sha === thread.head.sha);
  const lines = state.overrides.map(
    ({ check, by, url, reason }) =>
      `${code(check)} was ${link("overridden", url ?? "")} by ${code(by)}${reason ? `: ${code(reason)}` : ""}`,
  );
  const report = { overrides: state.overrides };
  if (lines.length === 0) return { report };
  const status = [
    "**Overridden** until the next push:",
    bullets(lines),
    whatGitHubStillRequires(context),
  ]
    .filter(Boolean)
    .join("\n\n");
  return { status, notes: [status], report };
}

export const override: Feature<Overrides> = {
  ...OVERRIDE,
  summary: "Lets a pull request pass without a job or check, on the record.",
  runsOn: "open pull requests",
  settings,
  initialState: () => ({ overrides: [], skips: [] }),
  commands: [
    {
      names: OVERRIDE_COMMANDS,
      usage: [
        "/override NAME... [REASON]",
        "/override cancel [NAME...]",
        "/override-cancel [NAME...]",
      ],
      description:
        "Counts a job or check that is failing, running or missing as passed, until the next push or a new base branch.",
      who: "Admins. On others' pull requests, also the users, teams and root approvers that the config adds.",
      run,
    },
    skipCommand,
  ],
  rule,
};
