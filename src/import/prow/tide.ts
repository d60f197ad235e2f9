import { isMapping } from "../../config/layers.ts";
import { METHODS } from "../../features/merge/settings.ts";
import type { Draft } from "../draft.ts";
import type { Node } from "../source.ts";
import type { Scope } from "./scope.ts";
import { convertQueries } from "./tide-queries.ts";

export function convertTide(sections: readonly Node[], scope: Scope, draft: Draft): void {
  const all = (key: string): Node[] => sections.map((section) => section.get(key));
  if (convertQueries(all("queries"), scope, draft)) {
    draft.set("merge.mode", "gate");
    draft.comments.set("merge", "In place of Tide.");
    draft.findings.add(
      "differs",
      "The queue tests again only the jobs that Bowsprit runs itself. Once the base has moved, an external result counts for merge.maxResultAgeHours, where Tide would have run the job again.",
    );
    draft.findings.add(
      "differs",
      "A draft, any do-not-merge label and an open blocker issue always block. So does having no check at all, unless merge.withoutChecks is set.",
    );
  } else if (sections.length > 0 && scope.repository) {
    draft.findings.add("differs", "No Tide query covers the repository, so merge.mode stays off.");
  }
  convertMethod(all("merge_method"), scope, draft);
  const limit = scope.first(scope.keyed(all("batch_size_limit")));
  // To Tide, 0 is no limit and -1 is no batches.
  const most = limit?.number();
  if (most) draft.set("merge.window.ceiling", Math.max(1, most), limit);
  for (const section of sections) {
    for (const method of METHODS) {
      const label = `tide/merge-method-${method}`;
      section.get(`${method}_label`).expect(label, "The labels are always tide/merge-method-*.");
    }
    for (const entry of section.get("priority").items()) {
      draft.add("merge.priority", [entry.get("labels").texts()], entry);
    }
    const blocker = section.get("blocker_label");
    if (blocker.text() !== "tide/merge-blocker") draft.set("freeze.label", blocker.text(), blocker);
    convertContexts(section.get("context_options"), scope, draft);
  }
}

/** Keys are `org`, `org/repo` or `org/repo@branch`, or are nested in that order. */
function convertMethod(maps: readonly Node[], scope: Scope, draft: Draft): void {
  const perBranch = "There is one merge method for all branches, which a label can override.";
  for (const field of maps.flatMap((map) => map.fields())) {
    const [name = "", branch] = field.key.split("@");
    if (branch !== undefined && scope.covers(name)) field.drop(perBranch);
  }
  const methods = scope.keyed(maps).flatMap((node) => {
    if (!isMapping(node.raw) || node.key.includes("/")) return node;
    const isOurs = ({ key }: Node): boolean => key === "*" || scope.covers(`${node.key}/${key}`);
    for (const other of node.fields().filter((field) => !isOurs(field))) other.accept();
    return node
      .fields()
      .filter(isOurs)
      .sort((a, b) => Number(a.key === "*") - Number(b.key === "*"));
  });
  const method = scope.first(methods);
  if (isMapping(method?.raw)) method.drop(perBranch);
  else draft.set("merge.method", method?.text(), method);
}

/** The policy for everyone, the organization's and the repository's add up. */
function convertContexts(options: Node, scope: Scope, draft: Draft): void {
  const pick = (map: Node, name: string | undefined): Node[] =>
    map.fields().filter((field) => {
      if (field.key.toLowerCase() !== name) field.accept();
      return field.key.toLowerCase() === name;
    });
  const owners = pick(options.get("orgs"), scope.owner);
  const repos = owners.flatMap((org) => pick(org.get("repos"), scope.repository?.split("/")[1]));
  const levels = [options, ...owners, ...repos];
  const texts = (key: string): string[] => levels.flatMap((level) => level.get(key).texts());
  draft.add("checks.required", texts("required-contexts"), options);
  draft.add("checks.optional", texts("optional-contexts"), options);
  const ifPresent = texts("required-if-present-contexts");
  const skip = levels.map((level) => level.get("skip-unknown-contexts"));
  const decisive = skip.filter((node) => node.flag() !== undefined).at(-1);
  if (decisive?.flag() && ifPresent.length === 0) draft.add("checks.optional", ["*"]);
  else if (decisive?.flag()) decisive.drop("List the checks that never block in checks.optional.");
  for (const level of levels) {
    level
      .get("from-branch-protection")
      .expect(true, "What a branch's rules require always counts.");
    for (const branch of level.get("branches").fields()) {
      branch.drop("checks holds for all branches.");
      if (branch.get("required-contexts").isSet) {
        draft.holdBack("Have this branch's rules on GitHub require its contexts.", branch);
      }
    }
  }
}
