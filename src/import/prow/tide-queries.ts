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
  "Each branch has one gate, so this other way to merge is gone. To spare a robot review, write waivers.";

type Where = { branches?: string[]; skipBranches?: string[] };

interface Query {
  node: Node;
  labels: string[];
  included: string[];
  excluded: string[];
}

/**
 * Tide merges what any query matches, and Bowsprit has one gate. So each branch takes the query
 * that ordinary pull requests meet, and the others are reported. Returns whether any applied.
 */
export function convertQueries(lists: readonly Node[], scope: Scope, draft: Draft): boolean {
  const all = scope.listed(lists).flatMap((node) => readQuery(node, scope) ?? []);
  const forAnyone = all.filter(({ node }) => !node.get("author").raw);
  const queries = (forAnyone.length > 0 ? forAnyone : all).toSorted(
    (a, b) => oddity(a) - oddity(b),
  );
  for (const { node } of all.filter((query) => !queries.includes(query))) node.drop(ONE_GATE);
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
  for (const query of queries) {
    const where = whereOf(query);
    if (where) convertQuery(query, where, draft);
    else query.node.drop(ONE_GATE);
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
  const [labels, included, excluded] = ["labels", "includedBranches", "excludedBranches"].map(
    (key) => node.get(key).texts(),
  ) as [string[], string[], string[]];
  return { node, labels, included, excluded };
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

function convertQuery({ node, labels }: Query, where: Where, draft: Draft): void {
  const required = labels.filter((label) => !REVIEW_LABELS.has(label));
  const forbidden = node
    .get("missingLabels")
    .texts()
    .filter((label) => !BUILT_IN_BLOCKERS.test(label));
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

/** `a,b` means either. */
function choiceOf(label: string): string | string[] {
  return label.includes(",") ? label.split(",").map((name) => name.trim()) : label;
}
