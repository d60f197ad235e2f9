/** Prow's, which a repository that is new to it lacks. A fixed list, so that no slip makes a label. */
export const USUAL_LABELS = Object.entries({
  kind: [
    "api-change",
    "bug",
    "cleanup",
    "deprecation",
    "design",
    "documentation",
    "failing-test",
    "feature",
    "flake",
    "regression",
    "support",
  ],
  priority: [
    "awaiting-more-evidence",
    "backlog",
    "critical-urgent",
    "important-longterm",
    "important-soon",
  ],
  triage: ["accepted", "duplicate", "needs-information", "not-reproducible", "unresolved"],
}).flatMap(([prefix, names]) => names.map((name) => `${prefix}/${name}`));
