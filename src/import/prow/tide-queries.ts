import type { Draft } from "../draft.ts";
import type { Node } from "../source.ts";
import type { Scope } from "./scope.ts";

const REVIEW_LABELS = new Map([
  ["approved", "approve"],
  ["lgtm", "lgtm"],
]);
/** The gate knows by itself what these stand for. */
const BUILT_IN_BLOCKERS = /^(do-not-merge(\/|$)|needs-rebase$|needs-ok-to-test$)/i;
const ONE_GATE =
  "Each branch has one gate, so this other way to merge is gone. A waiver cannot say the same: it spares both approve and lgtm on every branch, for an author, one label or both.";

type Where = { branches?: string[]; skipBranches?: string[] };

interface Query {
  node: Node;
  labels: string[];
  /** Less those that the gate knows by itself. */
  forbidden: string[];
  included: string[];
  excluded: string[];
}

/**
 * Tide merges what any query matches, and Bowsprit has one gate. So each branch takes the query
 * that ordinary pull requests meet, and the others become waivers or are reported. Returns whether any applied.
 */
export function convertQueries(lists: readonly Node[], scope: Scope, draft: Draft): boolean {
  const all = scope.listed(lists).flatMap((node) => readQuery(node, scope) ?? []);
  const forAnyone = all.filter(({ node }) => !node.get("author").raw);
  const queries = (forAnyone.length > 0 ? forAnyone : all).toSorted(
    (a, b) => oddity(a) - oddity(b),
  );
  if (queries.length === 0) return false;
  const named = [...new Set(queries.flatMap((query) => [...query.included, ...query.excluded]))];
  const general = queries.find(({ included }) => included.length === 0);
  const branchesOf = (query: Query | undefined): string[] =>
    named.filter((branch) => queries.find(covering(branch)) === query);
  /** The general query, or else none at all, also takes every branch that is not named. */
  const whereOf = (query: Query | undefined): Where | undefined => {
    const branches = branchesOf(query);
    if (query !== general) return branches.length > 0 ? { branches } : undefined;
    const skipBranches = named.filter((branch) => !branches.includes(branch));
    return skipBranches.length > 0 ? { skipBranches } : {};
  };
  const gates = queries.filter(whereOf);
  for (const query of all) {
    const where = whereOf(query);
    if (where) convertQuery(query, where, draft);
    else convertWaiver(query, gates, draft);
  }
  const closed = whereOf(undefined);
  if (closed) draft.add("mergeRules", [{ ...closed, closed: true }]);
  return true;
}

function readQuery(node: Node, scope: Scope): Query | undefined {
  if (
    node
      .get("excludedRepos")
      .texts()
      .some((name) => scope.covers(name))
  ) {
    node.accept();
    return undefined;
  }
  const texts = (key: string): string[] => node.get(key).texts();
  return {
    node,
    labels: texts("labels"),
    forbidden: texts("missingLabels").filter((label) => !BUILT_IN_BLOCKERS.test(label)),
    included: texts("includedBranches"),
    excluded: texts("excludedBranches"),
  };
}

/** Queries for one milestone, or that skip review, are for special pull requests. */
function oddity({ node, labels }: Query): number {
  const limit = node.get("milestone").raw ? REVIEW_LABELS.size + 1 : 0;
  return limit + [...REVIEW_LABELS.keys()].filter((label) => !labels.includes(label)).length;
}

function covering(branch: string): (query: Query) => boolean {
  return ({ included, excluded }) =>
    !excluded.includes(branch) && (included.length === 0 || included.includes(branch));
}

function convertQuery({ node, labels, forbidden }: Query, where: Where, draft: Draft): void {
  const required = labels.filter((label) => !REVIEW_LABELS.has(label));
  const milestone = node.get("milestone").text();
  const rule = {
    ...(required.length > 0 && { requiredLabels: required.map(choiceOf) }),
    ...(forbidden.length > 0 && { forbiddenLabels: forbidden }),
    ...(milestone && { milestone }),
  };
  if (Object.keys(rule).length > 0 && !draft.add("mergeRules", [{ ...where, ...rule }], node)) {
    draft.holdBack("Write this query's conditions in mergeRules by hand.", node);
  }
  for (const label of required) {
    const message = `The gate waits for the label ${label}. If a Prow plugin adds it, see that something still does.`;
    draft.findings.add("todo", message, node.get("labels"));
  }
  for (const [label, feature] of REVIEW_LABELS) {
    if (labels.includes(label)) continue;
    const message = `Tide did not ask for ${label}. The gate does, unless you set ${feature}: false.`;
    draft.findings.add("differs", message, node);
  }
  if (node.get("author").text()) {
    draft.holdBack("Tide merged only one author's PRs, and Bowsprit anyone's.", node.get("author"));
  }
  if (node.get("reviewApprovedRequired").flag()) {
    draft.holdBack("Have the branch's rules require a review.", node.get("reviewApprovedRequired"));
  }
}

/** Only where the waiver, with the rules of `gates`, lets nothing merge that the query did not. */
function convertWaiver(query: Query, gates: readonly Query[], draft: Draft): void {
  const { node, labels, forbidden, included, excluded } = query;
  const author = node.get("author").text();
  const [label, ...more] = labels.filter((one) => gates.some((gate) => !gate.labels.includes(one)));
  const conditionsLost = [
    ...labels.filter((one) => REVIEW_LABELS.has(one) || (one === label && one.includes(","))),
    ...more,
    ...forbidden.filter((one) => gates.some((gate) => !gate.forbidden.includes(one))),
    ...included,
    ...excluded,
    ...["milestone", "reviewApprovedRequired"].filter((key) => node.get(key).raw),
  ];
  if (conditionsLost.length > 0 || !(author || label)) return node.drop(ONE_GATE);
  const app = /^app\/(.+)|(.+)\[bot\]$/.exec(author ?? "");
  const who = app ? { app: app[1] ?? app[2] } : author && { user: author };
  draft.add("waivers", [{ ...who, ...(label && { label }), paths: ["*"] }], node);
  draft.comments.set(
    "waivers",
    "From Tide's queries that skip review. Narrow the paths if you can.",
  );
  const message =
    "A query that skips review is now a waiver. A robot must have made every push, a label alone counts only if a writer other than the author added it, and mergeRules still apply.";
  draft.findings.add("differs", message, node);
}

/** `a,b` means either. */
function choiceOf(label: string): string | string[] {
  return label.includes(",") ? label.split(",").map((name) => name.trim()) : label;
}
