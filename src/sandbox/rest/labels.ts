import { z } from "zod";
import {
  addLabels,
  createLabel,
  DEFAULT_COLOR,
  deleteLabel,
  editLabel,
  labelsNamed,
  removeLabels,
} from "../behaviour/labels.ts";
import { labelJson } from "../json/issues.ts";
import { demandOn } from "../state/access.ts";
import { found } from "../state/errors.ts";
import { findLabel, sameName } from "../state/queries.ts";
import type { Label } from "../state/types.ts";
import { createdReply, issueOf, noContent, page, type RepoCall, repoRoute } from "./route.ts";

export const labelNames = z.array(
  z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]),
);
const addition = z.union([
  labelNames,
  z.object({ labels: labelNames }).transform(({ labels }) => labels),
]);
const appearance = z.object({ color: z.string().optional(), description: z.string().nullish() });

function labelOf({ repo, view, param }: RepoCall): Label {
  return found(findLabel(repo, param("name"), view));
}

export const labelRoutes = [
  repoRoute("GET /labels", "metadata:read", (call) =>
    page(call, call.view.all(call.repo.labels)).map(labelJson),
  ),
  repoRoute("POST /labels", "metadata:read", async ({ caller, repo, body }) => {
    const {
      name,
      color = DEFAULT_COLOR,
      description = null,
    } = await body(appearance.extend({ name: z.string() }));
    return createdReply(labelJson(createLabel(caller, repo, { name, color, description })));
  }),
  repoRoute("GET /labels/{name+}", "metadata:read", (call) => labelJson(labelOf(call))),
  repoRoute("PATCH /labels/{name+}", "metadata:read", async (call) => {
    const label = labelOf(call);
    const request = await call.body(appearance.extend({ new_name: z.string().optional() }));
    const {
      new_name: name = label.name,
      color = label.color,
      description = label.description,
    } = request;
    editLabel(call.caller, label, { name, color, description });
    return labelJson(label);
  }),
  repoRoute("DELETE /labels/{name+}", "metadata:read", (call) => {
    deleteLabel(call.caller, labelOf(call));
    return noContent();
  }),
  repoRoute("GET /issues/{issue_number}/labels", "metadata:read", (call) =>
    page(call, issueOf(call).labels).map(labelJson),
  ),
  repoRoute("POST /issues/{issue_number}/labels", "metadata:read", async (call) => {
    const issue = issueOf(call);
    demandOn(call.caller, issue, "write", "triage");
    await addLabels(
      call.caller,
      issue,
      labelsNamed(call.caller, call.repo, await call.body(addition)),
    );
    return issue.labels.map(labelJson);
  }),
  repoRoute("DELETE /issues/{issue_number}/labels/{name+}", "metadata:read", async (call) => {
    const issue = issueOf(call);
    const label = found(
      issue.labels.find(({ name }) => sameName(name, call.param("name"))),
      "Label does not exist",
    );
    await removeLabels(call.caller, issue, [label]);
    return issue.labels.map(labelJson);
  }),
];
