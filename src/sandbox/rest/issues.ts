import { z } from "zod";
import { assign, openIssue, reword, setMilestone, unassign } from "../behaviour/issues.ts";
import { addLabels, demandEither, labelsNamed, removeLabels } from "../behaviour/labels.ts";
import { setState } from "../behaviour/pulls.ts";
import { issueJson, milestoneJson } from "../json/issues.ts";
import { hasRole } from "../state/access.ts";
import { invalid } from "../state/errors.ts";
import { sameName } from "../state/queries.ts";
import type { Account, Issue, Milestone, Pull } from "../state/types.ts";
import { labelNames } from "./labels.ts";
import {
  createdReply,
  issueOf,
  listThreads,
  page,
  type RepoCall,
  repoRoute,
  updatedSince,
  wanted,
} from "./route.ts";

const state = z.enum(["open", "closed"]);
const logins = z.array(z.string());
const triage = z
  .object({ labels: labelNames, assignees: logins, milestone: z.coerce.number().nullable() })
  .partial();
const opening = triage.extend({ title: z.string(), body: z.string().nullish() });
const update = opening
  .extend({
    state,
    state_reason: z.enum(["completed", "not_planned", "duplicate", "reopened"]).nullable(),
  })
  .partial();

function accounts({ world }: RepoCall, names: string[]): Account[] {
  return names.flatMap((login) => world.findAccount(login) ?? []);
}

/** Replaces each list that is given. From a person without the right, it is dropped in silence. */
async function applyTriage(
  call: RepoCall,
  issue: Issue | Pull,
  request: z.infer<typeof triage>,
): Promise<void> {
  const { caller, repo } = call;
  if (caller.kind === "person" && !hasRole(repo, caller.account, "triage")) return;
  if (request.milestone !== undefined) {
    const milestone = request.milestone === null ? null : repo.milestones[request.milestone - 1];
    if (milestone === undefined)
      throw invalid("Issue", "milestone", "There is no such milestone", "invalid");
    setMilestone(caller, issue, milestone);
  }
  if (request.assignees) {
    const assignees = accounts(call, request.assignees);
    unassign(
      caller,
      issue,
      issue.assignees.filter((account) => !assignees.includes(account)),
    );
    assign(caller, issue, assignees);
  }
  if (request.labels) {
    const labels = labelsNamed(caller, repo, request.labels);
    await removeLabels(
      caller,
      issue,
      issue.labels.filter((label) => !labels.includes(label)),
    );
    await addLabels(caller, issue, labels);
  }
}

async function createMilestone({ caller, repo, world, body }: RepoCall): Promise<Response> {
  demandEither(caller, repo);
  const request = await body(
    z.object({
      title: z.string().min(1),
      description: z.string().nullable().default(null),
      state: state.default("open"),
    }),
  );
  if (repo.milestones.some(({ title }) => title === request.title))
    throw invalid("Milestone", "title", "Title has already been taken", "already_exists");
  const milestone = world.add<Milestone>("Milestone", () => ({
    ...request,
    repo,
    number: repo.milestones.length + 1,
    creator: caller.account,
  }));
  repo.milestones.push(milestone);
  return createdReply(milestoneJson(milestone));
}

export const issueRoutes = [
  repoRoute("GET /issues", "issues:read", (call) => {
    const labels = call.query("labels")?.split(",").filter(Boolean) ?? [];
    const issues = call.view
      .all(call.repo.issues)
      .filter((issue) => updatedSince(call, issue) && wanted(call, "creator", issue.author.login))
      .filter((issue) =>
        labels.every((label) => issue.labels.some(({ name }) => sameName(name, label))),
      );
    return page(call, listThreads(call, issues)).map((issue) => issueJson(issue, call.view));
  }),
  repoRoute("POST /issues", "issues:read", async (call) => {
    const request = await call.body(opening);
    const issue = openIssue(call.caller, call.repo, request);
    await applyTriage(call, issue, request);
    return createdReply(issueJson(issue));
  }),
  repoRoute("GET /issues/{issue_number}", "metadata:read", (call) =>
    issueJson(issueOf(call), call.view),
  ),
  repoRoute("PATCH /issues/{issue_number}", "metadata:read", async (call) => {
    const issue = issueOf(call);
    const request = await call.body(update);
    reword(call.caller, issue, request);
    await applyTriage(call, issue, request);
    if (request.state)
      await setState(call.caller, issue, request.state, request.state_reason ?? undefined);
    return issueJson(issue);
  }),
  repoRoute("POST /issues/{issue_number}/assignees", "metadata:read", async (call) => {
    const { assignees } = await call.body(z.object({ assignees: logins }));
    assign(call.caller, issueOf(call), accounts(call, assignees));
    return createdReply(issueJson(issueOf(call)));
  }),
  repoRoute("DELETE /issues/{issue_number}/assignees", "metadata:read", async (call) => {
    const { assignees } = await call.body(z.object({ assignees: logins }));
    unassign(call.caller, issueOf(call), accounts(call, assignees));
    return issueJson(issueOf(call));
  }),
  repoRoute("GET /milestones", "metadata:read", (call) => {
    const shown = call.query("state") ?? "open";
    const milestones = call.view
      .all(call.repo.milestones)
      .filter((milestone) => shown === "all" || milestone.state === shown);
    return page(call, milestones).map(milestoneJson);
  }),
  repoRoute("POST /milestones", "metadata:read", createMilestone),
];
