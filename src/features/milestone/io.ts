import { readOpenMilestones } from "../../github/milestones.ts";
import type { FeatureWithIo } from "../../reconcile/feature-io.ts";
import { lookUpTeams } from "../../reconcile/read/people.ts";
import { upcoming } from "../upcoming.ts";
import { MILESTONE_COMMANDS, type Milestone, maySetMilestone, milestone } from "./milestone.ts";

export const milestoneWithIo: FeatureWithIo<Milestone> = {
  ...milestone,
  async load(context) {
    const askers = upcoming(context.events, MILESTONE_COMMANDS).map(({ by }) => by);
    const memberships = await lookUpTeams(
      context,
      askers.flatMap((login) => context.settings.teams.map((team) => ({ login, team }))),
    );
    const isNeeded = askers.some((login) => maySetMilestone(context, memberships, login));
    return {
      memberships,
      open: isNeeded ? await readOpenMilestones(context.github, context.repo) : [],
    };
  },
};
