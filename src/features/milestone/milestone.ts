import { z } from "zod";
import {
  type Context,
  type Feature,
  type Invocation,
  isCancel,
  type Outcome,
  type Parts,
  refuse,
} from "../../model/feature.ts";
import { isInAnyTeam, type Login, type People, type TeamMembership } from "../../model/people.ts";
import { section, teamSlug } from "../../model/settings.ts";
import type { Thread } from "../../model/thread.ts";
import { editing } from "../../model/writes.ts";
import { code, series } from "../../text/markdown.ts";
import { named } from "../wording.ts";

const settings = section({
  teams: z
    .array(teamSlug)
    .default([])
    .describe("Teams whose members may set the milestone. Empty means people with triage access."),
});

export type Milestone = Parts<{
  thread: Thread;
  settings: z.infer<typeof settings>;
  data: { memberships: TeamMembership[]; open: { id: string; title: string }[] };
}>;

export const MILESTONE_COMMANDS = ["milestone", "remove-milestone"];

export function maySetMilestone(
  { people, settings: { teams } }: { people: People; settings: Milestone["settings"] },
  memberships: readonly TeamMembership[],
  login: Login,
): boolean {
  return teams.length > 0 ? isInAnyTeam(memberships, login, teams) : people.can(login, "triage");
}

function run(context: Context<Milestone>, command: Invocation): Outcome<Milestone> {
  const {
    thread,
    data,
    settings: { teams },
  } = context;
  if (!maySetMilestone(context, data.memberships, command.by)) {
    const who = teams.length > 0 ? `members of ${named(teams, "or")}` : "people with triage access";
    return refuse(`Only ${who} can set the milestone.`);
  }
  const typed = [command.rest, command.words.join(" ")];
  const wanted =
    data.open.find(({ title }) => title === command.rest) ??
    data.open.find(({ title }) => typed.some((text) => text.toLowerCase() === title.toLowerCase()));
  const clears =
    command.name !== "milestone" ||
    (!wanted && (isCancel(command) || /^clear$/i.test(command.words[0] ?? "")));
  if (clears || wanted)
    return { kind: "done", writes: [editing(thread, { milestoneId: clears ? null : wanted?.id })] };
  if (data.open.length === 0) return refuse("This repository has no open milestone.");
  const titles = data.open.map(({ title }) => code(title));
  return refuse(
    `Name an open milestone: ${series(titles, "or", 30)}. \`/milestone clear\` removes it.`,
  );
}

export const milestone: Feature<Milestone> = {
  name: "milestone",
  summary: "Sets the milestone.",
  runsOn: "issues and pull requests",
  settings,
  commands: [
    {
      names: MILESTONE_COMMANDS,
      usage: ["/milestone TITLE", "/milestone clear"],
      description: "Sets an open milestone, or removes the milestone.",
      who: "Members of `milestone.teams`. Without that setting, people with triage access.",
      run,
    },
  ],
};
