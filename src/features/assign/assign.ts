import {
  type Command,
  type Context,
  type Feature,
  type Invocation,
  isCancel,
  type Outcome,
  type Parts,
  refuse,
} from "../../model/feature.ts";
import type { Login, People } from "../../model/people.ts";
import { section } from "../../model/settings.ts";
import type { Thread } from "../../model/thread.ts";
import type { Account, Write } from "../../model/writes.ts";
import { AUTHOR_OR_TRUSTED, isAuthorOrTrusted, onlyAuthorOrTrusted } from "../participants.ts";
import { named } from "../wording.ts";
import { isTeam, MAX_NAMES, namesIn, slugOf } from "./names.ts";

/** The ids of those whom this run's commands name, where GitHub would take them. */
export interface Found {
  users: ReadonlyMap<Login, string>;
  reviewers: ReadonlyMap<string, string>;
}

export type Assign = Parts<{ thread: Thread; data: Found }>;

export const ASSIGN_COMMANDS = ["assign", "unassign"];
export const CC_COMMANDS = ["cc", "uncc"];

export function whyNot(
  context: { people: People; thread: Thread },
  by: Login,
  names: readonly string[],
): string | undefined {
  if (names.length > MAX_NAMES) return `It takes ${MAX_NAMES} names at most.`;
  if (names.every((name) => name === by) || isAuthorOrTrusted(context, by)) return undefined;
  return `${onlyAuthorOrTrusted("name other people")} Without a name, it means you.`;
}

function accounts(names: readonly string[], ids: ReadonlyMap<string, string>): Account[] {
  return names.flatMap((login) => {
    const nodeId = ids.get(login);
    return nodeId ? { login, nodeId } : [];
  });
}

function partly(writes: Write[], problems: readonly string[]): Outcome<Assign> {
  const reply = problems.join(" ");
  return writes.length > 0 ? { kind: "done", writes, reply: reply || undefined } : refuse(reply);
}

function runAssign(
  { thread, data }: Context<Assign>,
  command: Invocation,
  names: string[],
): Outcome<Assign> {
  const users = accounts(names, data.users);
  const unknown = names.filter((name) => !data.users.has(name));
  const kind = isCancel(command) ? "unassign" : "assign";
  return partly(
    users.length > 0 ? [{ kind, threadId: thread.nodeId, users }] : [],
    unknown.length > 0 ? [`GitHub has no user ${named(unknown, "or")}.`] : [],
  );
}

/** One name that GitHub rejects fails a whole request, and only GitHub knows a team's access. */
function reviewWrites(
  { repo, thread }: Context<Assign>,
  command: Invocation,
  found: readonly Account[],
): Write[] {
  const users = found.filter(({ login }) => !isTeam(login));
  const teams = found.filter(({ login }) => isTeam(login));
  if (found.length === 0) return [];
  if (isCancel(command)) {
    return [
      {
        kind: "withdraw-reviews",
        repo: { owner: repo.owner, name: repo.name },
        number: thread.number,
        users: users.map(({ login }) => login),
        teams: teams.map(({ login }) => slugOf(login)),
      },
    ];
  }
  const request = {
    kind: "request-reviews",
    threadId: thread.nodeId,
    userIds: [],
    teamIds: [],
  } satisfies Write;
  return [
    ...(users.length > 0 ? [{ ...request, userIds: users.map(({ nodeId }) => nodeId) }] : []),
    ...teams.map(({ nodeId }) => ({ ...request, teamIds: [nodeId] })),
  ];
}

function runCc(context: Context<Assign>, command: Invocation, names: string[]): Outcome<Assign> {
  const { thread, data } = context;
  const others = names.filter((name) => name !== thread.author);
  const rejected = others.filter((name) => !data.reviewers.has(name));
  const problems = [];
  if (others.length < names.length) problems.push("The author cannot review their own PR.");
  if (rejected.length > 0) {
    problems.push(
      `GitHub asks only collaborators and this organization's teams for a review, so not ${named(rejected, "or")}.`,
    );
  }
  return partly(reviewWrites(context, command, accounts(others, data.reviewers)), problems);
}

function withNames(run: typeof runAssign): Command<Assign>["run"] {
  return (context, command) => {
    const names = namesIn(command);
    const reason = whyNot(context, command.by, names);
    return reason ? refuse(reason) : run(context, command, names);
  };
}

const who = `Anyone for themselves. ${AUTHOR_OR_TRUSTED}, for anyone.`;

export const assign: Feature<Assign> = {
  name: "assign",
  summary: "Assigns people and asks them for reviews.",
  runsOn: "issues and pull requests",
  settings: section({}),
  commands: [
    {
      names: ASSIGN_COMMANDS,
      usage: ["/assign [@USER ...]", "/unassign [@USER ...]"],
      description: "Adds or removes assignees. No name means you.",
      who,
      run: withNames(runAssign),
    },
    {
      names: CC_COMMANDS,
      usage: ["/cc [@USER @ORG/TEAM ...]", "/uncc [@USER @ORG/TEAM ...]"],
      description:
        "Requests a review, or withdraws the request. No name means you. On an issue, the mention is all that happens.",
      who,
      run: (context, command) =>
        context.thread.kind === "pull" ? withNames(runCc)(context, command) : { kind: "ignored" },
    },
  ],
};
