import { labelJson } from "../json/issues.ts";
import { demand, demandOn, may } from "../state/access.ts";
import { invalid, limitLength } from "../state/errors.ts";
import { change } from "../state/history.ts";
import { findLabel } from "../state/queries.ts";
import type { Account, Caller, Issue, Label, Pull, Repo } from "../state/types.ts";
import { announce, emit, record } from "./events.ts";
import { triggerPull } from "./triggers.ts";

type LabelFields = Pick<Label, "name" | "color" | "description">;

export const DEFAULT_COLOR = "ededed";
const MAX_LABELS = 100;

/** Labels and milestones belong to issues and pull requests alike, so either permission will do. */
export function demandEither(caller: Caller, repo: Repo): void {
  demand(caller, repo, may(caller, repo, "issues:write") ? "issues:write" : "pull_requests:write");
}

function checkLabel(repo: Repo, { name, color, description }: LabelFields, itself?: Label): void {
  if (name.trim() === "") throw invalid("Label", "name", "Name can't be blank", "missing_field");
  limitLength("Label", "name", name, 50);
  limitLength("Label", "description", description, 100);
  if (!/^[0-9a-f]{6}$/i.test(color)) throw invalid("Label", "color", "Color is invalid", "invalid");
  if ((findLabel(repo, name) ?? itself) !== itself) {
    throw invalid("Label", "name", "Name has already been taken", "already_exists");
  }
}

export function createLabel(caller: Caller, repo: Repo, fields: LabelFields): Label {
  demandEither(caller, repo);
  checkLabel(repo, fields);
  const label = repo.world.add<Label>("Label", () => ({ repo, ...fields }));
  repo.labels.push(label);
  emit(repo, "label", caller.account, { action: "created", label: labelJson(label) });
  return label;
}

export function editLabel(caller: Caller, label: Label, fields: LabelFields): void {
  demandEither(caller, label.repo);
  checkLabel(label.repo, fields, label);
  const changed = (["name", "color", "description"] as const).filter(
    (key) => fields[key] !== label[key],
  );
  const changes = Object.fromEntries(changed.map((key) => [key, { from: label[key] ?? "" }]));
  change(label, fields);
  emit(label.repo, "label", caller.account, { action: "edited", changes, label: labelJson(label) });
}

export function deleteLabel(caller: Caller, label: Label): void {
  demandEither(caller, label.repo);
  change(label, { deleted: true });
  for (const issue of label.repo.issues.filter(({ labels }) => labels.includes(label))) {
    change(issue, { labels: issue.labels.filter((other) => other !== label) });
  }
  emit(label.repo, "label", caller.account, { action: "deleted", label: labelJson(label) });
}

/** REST creates a label that it does not know, in grey. */
export function labelsNamed(caller: Caller, repo: Repo, names: string[]): Label[] {
  return names.map(
    (name) =>
      findLabel(repo, name) ??
      createLabel(caller, repo, { name, color: DEFAULT_COLOR, description: null }),
  );
}

async function announceLabel(
  issue: Issue | Pull,
  action: "labeled" | "unlabeled",
  actor: Account,
  label: Label,
): Promise<void> {
  record(issue, action === "labeled" ? "LabeledEvent" : "UnlabeledEvent", actor, { label });
  announce(issue, action, actor, { label: labelJson(label) });
  if (issue.type === "PullRequest") await triggerPull(issue, action, actor);
}

export async function addLabels(
  caller: Caller,
  issue: Issue | Pull,
  labels: Label[],
): Promise<void> {
  demandOn(caller, issue, "write", "triage");
  const added = [...new Set(labels)].filter((label) => !issue.labels.includes(label));
  if (issue.labels.length + added.length > MAX_LABELS) {
    throw invalid("Issue", "labels", `Issues cannot have more than ${MAX_LABELS} labels`);
  }
  change(issue, { labels: [...issue.labels, ...added] });
  await Promise.all(added.map((label) => announceLabel(issue, "labeled", caller.account, label)));
}

export async function removeLabels(
  caller: Caller,
  issue: Issue | Pull,
  labels: Label[],
): Promise<void> {
  demandOn(caller, issue, "write", "triage");
  const removed = issue.labels.filter((label) => labels.includes(label));
  change(issue, { labels: issue.labels.filter((label) => !removed.includes(label)) });
  await Promise.all(
    removed.map((label) => announceLabel(issue, "unlabeled", caller.account, label)),
  );
}
