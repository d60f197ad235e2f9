import type { Draft } from "../draft.ts";
import type { Node } from "../source.ts";
import type { Scope } from "./scope.ts";

/** A top-level key's value in each file that has it. */
export type Sections = (key: string) => Node[];

interface Counterpart {
  feature?: string;
  /** It keeps code from merging or running, so a list that may be partial never turns it off. */
  isGuard?: true;
  differs?: string;
}

const CHERRY_PICK = {
  feature: "cherryPick",
  differs: "/cherry-pick with several branches backports to each at once, not in a chain.",
};

const PLUGINS = new Map<string, Counterpart>(
  Object.entries<Counterpart>({
    approve: {
      feature: "approve",
      isGuard: true,
      differs:
        "An approval survives a push only for the OWNERS areas that it was given for (Prow's way is approve.survivesPush: always). An approving review counts as /approve, a label added by hand does not, and a rename needs both paths' owners.",
    },
    lgtm: {
      feature: "lgtm",
      isGuard: true,
      differs:
        "/lgtm survives a squash or a clean rebase, and nothing else. An approving review counts as one, and a label added by hand does not.",
    },
    hold: {
      feature: "hold",
      isGuard: true,
      differs: "Only members and collaborators can lift someone else's /hold.",
    },
    trigger: {
      feature: "trust",
      isGuard: true,
      differs: "/ok-to-test covers the code that was there, and /ok-to-test always later pushes.",
    },
    "verify-owners": { feature: "policyFiles", isGuard: true },
    wip: { feature: "wip", isGuard: true },
    assign: { feature: "assign", differs: "Outsiders cannot assign other people." },
    blunderbuss: {
      feature: "reviewers",
      differs:
        "Reviewers are picked by their load, at most reviewers.maxCount, and only once a draft is ready.",
    },
    label: { feature: "labels", differs: "No label command sets a label that the gate acts on." },
    help: { feature: "helpWanted" },
    lifecycle: {
      feature: "lifecycle",
      differs: "Only the author, members and collaborators set a stage or close what is stale.",
    },
    retitle: { feature: "retitle" },
    milestone: { feature: "milestone" },
    size: { feature: "size" },
    "owners-label": { feature: "ownersLabels" },
    override: { feature: "override", differs: "Only admins can /override on their own PRs." },
    skip: { feature: "override" },
    dco: {
      feature: "dco",
      differs: "A sign-off must be the author's, unless dco.matchAuthor is off.",
    },
    "release-note": { feature: "releaseNotes" },
    "require-matching-label": {},
    refresh: {},
    "needs-rebase": { feature: "needsRebase" },
    cherrypick: CHERRY_PICK,
    cherrypicker: CHERRY_PICK,
  }),
);

/** Each stops merges with a `do-not-merge/*` label, which the gate obeys but does not add. */
const BLOCKING = ["blockade", "cherry-pick-unapproved", "invalidcommitmsg", "mergecommitblocker"];

/** Turns on what Prow had on for the repository, and turns off what it had not. */
export function convertPlugins(sections: Sections, scope: Scope, draft: Draft): void {
  const lists = scope.keyed(sections("plugins")).flatMap((entry) => pluginsOf(entry, scope));
  const external = scope
    .keyed(sections("external_plugins"))
    .flatMap((list) => list.items())
    .map((entry) => {
      for (const key of ["endpoint", "events"]) entry.get(key).accept();
      return entry.get("name");
    });
  const enabled = new Set([...lists, ...external].map((node) => enable(node, draft)));
  if (lists.length === 0) return;
  for (const [name, { feature, isGuard }] of PLUGINS) {
    if (!feature || enabled.has(feature)) continue;
    if (isGuard) {
      const message = `These files do not turn on Prow's ${name}. Bowsprit's stays on, unless you set ${feature}: false.`;
      draft.findings.add("differs", message);
    } else {
      draft.set(`${feature}.enabled`, false);
      draft.comments.set(feature, "Prow's plugin was not on.");
    }
  }
  draft.findings.add(
    "differs",
    "Commands in code blocks and HTML comments are ignored. Depends-On lines, reruns of Actions workflows and semver labels for CRDs are on.",
  );
}

function pluginsOf(entry: Node, scope: Scope): Node[] {
  if (Array.isArray(entry.raw)) return entry.items();
  const excluded = entry.get("excluded_repos").texts();
  if (!excluded.some((name) => scope.covers(`${scope.owner}/${name}`))) {
    return entry.get("plugins").items();
  }
  entry.accept();
  return [];
}

function enable(node: Node, draft: Draft): string | undefined {
  const name = node.text() ?? "";
  const counterpart = PLUGINS.get(name);
  const place = { ...node.place, key: name };
  if (name.startsWith("jira")) {
    const message =
      "To link Jira tickets, set tickets.projects and tickets.url. Bowsprit does not validate or move bugs.";
    draft.findings.add("todo", message, place);
  } else if (BLOCKING.includes(name)) {
    const message =
      "Keep these plugins on in Prow, or what they block can merge. The gate obeys their labels, and does not add them.";
    draft.findings.add("todo", message, place);
  } else if (!counterpart) {
    draft.findings.add("dropped", "Bowsprit has no such plugin.", place);
  }
  if (counterpart?.differs) draft.findings.add("differs", counterpart.differs);
  if (counterpart?.feature) draft.set(`${counterpart.feature}.enabled`, true);
  return counterpart?.feature;
}
