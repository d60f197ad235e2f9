import { RE2JS } from "re2js";
import { series } from "../../text/markdown.ts";
import type { Draft } from "../draft.ts";
import type { Node } from "../source.ts";
import type { Scope } from "./scope.ts";

const REVIEW_LABELS = new Map([
  ["approved", "approve"],
  ["lgtm", "lgtm"],
]);
/** The gate knows by itself what these stand for. */
const BUILT_IN_BLOCKERS = /^(do-not-merge(\/|$)|needs-rebase$|needs-ok-to-test$)/i;
const ONE_GATE = "There is one gate, so pull requests cannot merge by this other query.";
const MAX_LABEL_LENGTH = 50;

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
  const [first] = queries;
  if (!first) return false;
  const named = [...new Set(queries.flatMap((query) => [...query.included, ...query.excluded]))];
  const general = queries.find(({ included }) => included.length === 0);
  const byBranch = new Map(named.map((branch) => [branch, queries.find(covering(branch))]));
  if (general) convertQuery(general, ["*"], [], draft);
  for (const query of queries.filter((each) => each !== general)) {
    const branches = named.filter((branch) => byBranch.get(branch) === query);
    if (branches.length > 0) convertQuery(query, branches, general?.labels ?? [], draft);
    else query.node.drop(ONE_GATE);
  }
  const closed = named.filter((branch) => !byBranch.get(branch));
  if (!general || closed.length > 0) {
    const open = named.filter((branch) => !closed.includes(branch));
    const limit = general ? `nothing into ${series(closed)}` : `only into ${series(open)}`;
    draft.holdBack(
      `Tide merged ${limit}, and Bowsprit merges into every branch. Close the rest with branch rules.`,
      (general ?? first).node,
    );
  }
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

function convertQuery(
  { node, labels }: Query,
  branches: readonly string[],
  neededEverywhere: readonly string[],
  draft: Draft,
): void {
  for (const label of labels) {
    if (REVIEW_LABELS.has(label) || neededEverywhere.includes(label)) continue;
    requireLabel(label, branches, node.get("labels"), draft);
  }
  for (const [label, feature] of REVIEW_LABELS) {
    if (labels.includes(label)) continue;
    const message = `Tide did not ask for ${label}. The gate does, unless you set ${feature}: false.`;
    draft.findings.add("differs", message, node);
  }
  const missing = node.get("missingLabels");
  const blocking = missing.texts().filter((label) => !BUILT_IN_BLOCKERS.test(label));
  draft.add("gate.blockingLabels", blocking, missing);
  const isPartial = branches.includes("*")
    ? node.get("excludedBranches").isSet
    : blocking.length > 0;
  if (isPartial) {
    const message = "Labels that this query forbids, or needs on most branches, now count on all.";
    draft.findings.add("differs", message, node);
  }
  for (const limit of [node.get("author"), node.get("milestone")].filter((each) => each.text())) {
    draft.holdBack("The gate cannot ask for an author or a milestone.", limit);
  }
  if (node.get("reviewApprovedRequired").flag()) {
    draft.holdBack("Have the branch's rules require a review.", node.get("reviewApprovedRequired"));
  }
}

/** `a,b` means either. */
function requireLabel(label: string, branches: readonly string[], from: Node, draft: Draft): void {
  const slug = label.toLowerCase().replace(/[^a-z\d]+/g, "-");
  const choices = label.split(",").map((name) => RE2JS.quote(name.trim()));
  const rule = {
    label: `do-not-merge/needs-${slug}`.slice(0, MAX_LABEL_LENGTH),
    until: choices.length > 1 ? `(?i)^(${choices.join("|")})$` : `(?i)^${choices.join()}$`,
    issues: false,
  };
  const rules = branches.map((branch) => (branch === "*" ? rule : { ...rule, branch }));
  if (!draft.add("needsLabels.rules", rules, from)) {
    draft.holdBack(`The gate could not be made to wait for the label ${label}.`, from);
  }
  const message = `The gate waits for the label ${label}, so whatever adds it must go on doing so.`;
  draft.findings.add("todo", message, from);
}
