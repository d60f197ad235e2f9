import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { RE2JS } from "re2js";
import { fromStart, wholeName } from "../../src/import/patterns.ts";
import { bowsprit } from "../support/cli.ts";
import { useFolders } from "../support/folders.ts";
import { imported } from "../support/import.ts";

const folderWith = useFolders();

const PRESUBMITS = `presubmits:
  acme/app:
  - name: pull-app-unit
    context: ci/prow/unit
    rerun_command: /test unit
    always_run: yes
    branches: [main]
    max_concurrency: 2
    spec: { containers: [{ image: go }] }
  - { name: docs, run_if_changed: '\\.md$', optional: true, skip_branches: [^release-] }
  - { name: soak, invented: 1 }
`;

test("converted patterns match what the originals did", async () => {
  const pieces = ["a", "b", "^", "$", "|", ".*", "?", "*", "(a|b)", "[|]", "\\$", "\\.", "(?i)a"];
  const joined = (parts: string[]) =>
    fc.array(fc.constantFrom(...parts), { maxLength: 5 }).map((each) => each.join(""));
  const compile = (source: string) => {
    try {
      return RE2JS.compile(source);
    } catch {
      return undefined;
    }
  };
  const property = fc.property(joined(pieces), joined("aAb$|.".split("")), (source, text) => {
    const original = compile(source);
    fc.pre(original !== undefined);
    expect(compile(wholeName(source))?.matches(text)).toBe(original.test(text));
    expect(compile(fromStart(source))?.test(text)).toBe(original.matcher(text).lookingAt());
  });
  await fc.assert(property, { seed: 1, numRuns: 3000 });
});

describe("Prow's jobs", () => {
  test("keep their contexts, commands and filters, and every unread key is reported", () => {
    const { settings, selected, said } = imported({ jobs: PRESUBMITS });
    expect(settings.jobs[0]).toEqual({
      name: "unit",
      external: "ci/prow/unit",
      branches: ".*main.*",
    });
    expect(selected("maintenance", "a.md")).toEqual(["unit", "docs"]);
    expect(selected("release-1", "a.md")).toEqual([]);
    expect(said("dropped")).toEqual(["jobs:8 max_concurrency", "jobs:9 spec", "jobs:11 invented"]);
  });

  test("take their pod and limits to a named executor", () => {
    const executor = { kind: "kubernetes", name: "ci" } as const;
    const [unit, docs] = imported({ jobs: PRESUBMITS }, { executor }).settings.jobs;
    expect(unit).toMatchObject({
      kubernetes: { cluster: "ci", pod: { containers: [{ image: "go" }] } },
      concurrency: 2,
      timeout: "2h",
    });
    expect(docs.external).toBe(true);
  });

  test("that share a command, or have a reserved name, all stay", () => {
    const job = (name: string) => `- { name: ${name}, always_run: true, rerun_command: /test e2e }`;
    const text = `presubmits:\n${job("a")}\n${job("b")}\n- { name: all, always_run: true }`;
    expect(imported({ text }).selected("main", "x")).toEqual(["e2e", "b", "job-all"]);
  });
});

describe("Prow's plugins", () => {
  const plugins = `plugins:
  acme: { plugins: [approve, size, cat], excluded_repos: [site] }
  acme/app: [dco]
  acme/site: [label]
approve:
- { repos: [acme], issue_required: true }
- { repos: [acme/app], require_self_approval: true }
label: { additional_labels: [ok, ${"x".repeat(51)}] }
`;

  test("add up, while a repository's settings replace the organization's", () => {
    const { settings, said } = imported({ plugins }, { repository: "Acme/App" });
    expect(settings).toMatchObject({
      approve: { authorApproves: false, issueRequired: false },
      dco: { enabled: true },
      size: { enabled: true },
      labels: { enabled: false, additional: ["ok"] },
      lgtm: { enabled: true },
    });
    expect(said("dropped")).toEqual(["plugins:2 cat", `plugins:8 ${"x".repeat(51)}`]);
    expect(imported({ plugins }, { remote: "acme/site" }).settings.size.enabled).toBe(false);
  });

  test("without a repository give what applies everywhere, and the choices", () => {
    const { settings, report } = imported({ plugins }, { remote: "other/thing" });
    expect(settings).toMatchObject({ labels: { additional: ["ok"] }, dco: { enabled: false } });
    expect(report.otherRepositories).toEqual(["acme/*", "acme/app", "acme/site"]);
  });
});

test("Prow's files are read out of ConfigMaps, and what it must go on doing is a to-do", () => {
  const manifest = `kind: Deployment
---
kind: ConfigMap
data:
  plugins.yaml: |
    plugins:
      acme/app: [dco, cat, blockade]
---
data:
  config.yaml: |
    in_repo_config: { enabled: { "*": true } }
    tide: { queries: [{ orgs: [acme], labels: [lgtm, approved] }] }
kind: ConfigMap
`;
  const { settings, said } = imported({ manifest });
  expect(settings).toMatchObject({ dco: { enabled: true }, merge: { mode: "gate" } });
  expect(said("dropped")).toEqual(["manifest:7 cat"]);
  expect(said("todo")).toEqual(["manifest:7 blockade", "manifest:11 *"]);
  const own = "presubmits:\n- { name: unit }";
  expect(imported({ manifest, own }).said("todo")).toEqual(["manifest:7 blockade"]);
});

describe("Tide", () => {
  const withQueries = (...queries: string[]) =>
    imported({
      tide: `tide:\n  merge_method: { acme: rebase, acme/app: squash }\n  queries:\n${queries.map((query) => `  - { repos: [acme/app], ${query} }\n`).join("")}`,
    });

  test("becomes the gate, with the labels that it needed and forbade", () => {
    const { settings, said } = withQueries(
      "author: bot, labels: [skip-review]",
      "labels: [lgtm, approved, 'qe,no-qe'], missingLabels: [needs-rebase, jira/invalid-bug]",
    );
    expect(settings.shadow).toBeUndefined();
    expect(settings).toMatchObject({
      merge: { mode: "gate", method: "squash" },
      mergeRules: [{ requiredLabels: [["qe", "no-qe"]], forbiddenLabels: ["jira/invalid-bug"] }],
    });
    expect(said("dropped")).toEqual([]);
  });

  test.each<[string, object | undefined]>([
    ["author: bot, labels: [cla, skip], missingLabels: [x]", { user: "bot", label: "skip" }],
    ["author: 'renovate[bot]', missingLabels: [do-not-merge/hold]", { app: "renovate[bot]" }],
    ["labels: [skip]", { label: "skip" }],
    ["labels: [cla]", undefined],
    ["author: bot, labels: [lgtm]", undefined],
    ["author: bot, labels: [a, b]", undefined],
    ["author: bot, labels: ['a,b']", undefined],
    ["author: bot, missingLabels: [y]", undefined],
    ["author: bot, includedBranches: [main]", undefined],
    ["author: bot, reviewApprovedRequired: true", undefined],
  ])("a query with %s gives the waiver %j, or is reported", (query, waiver) => {
    const ordinary = "labels: [lgtm, approved, cla], missingLabels: [x]";
    const { settings, said } = withQueries(query, ordinary);
    expect(settings.waivers).toEqual(waiver ? [{ ...waiver, paths: ["*"] }] : []);
    expect(said("dropped")).toEqual(waiver ? [] : ["tide:4 queries"]);
    expect(settings.mergeRules).toMatchObject([{ requiredLabels: ["cla"] }]);
  });

  test.each<[string[], object[]]>([
    [["includedBranches: [main]"], [{ branches: ["*"], skipBranches: ["main"], closed: true }]],
    [["excludedBranches: [old]"], [{ branches: ["old"], closed: true }]],
    [
      ["excludedBranches: [v1], missingLabels: [x]", "includedBranches: [v1], milestone: m"],
      [
        { branches: ["*"], skipBranches: ["v1"], forbiddenLabels: ["x"], closed: false },
        { branches: ["v1"], milestone: "m", forbiddenLabels: [], closed: false },
      ],
    ],
  ])("gives each branch the rules of %j", (queries, rules) => {
    const { settings } = withQueries(...queries.map((each) => `labels: [lgtm, approved], ${each}`));
    expect(settings.mergeRules).toMatchObject(rules);
  });

  test.each(["author: bot", "reviewApprovedRequired: true"])(
    "stays in shadow rather than lose %s",
    (limit) => {
      expect(withQueries(`labels: [lgtm, approved], ${limit}`).settings.shadow).toBe(true);
    },
  );
});

describe("Zuul", () => {
  const zuul = `- job: { name: base, parent: elsewhere, irrelevant-files: [docs/], timeout: 600 }
- job: { name: unit, parent: base, irrelevant-files: !inherit [a|b] }
- job: { name: e2e, parent: base, irrelevant-files: [tests/], branches: ^(?!stable).*$ }
- job: { name: lint, files: [src/] }
- job: { name: lint, branches: stable/, files: [], voting: false }
- job: { name: odd, files: ['(?!x)y'] }
- secret: { name: s, data: { key: !encrypted/pkcs1-oaep [abc] } }
- project-template: { name: common, check: { jobs: [unit, lint] } }
- project:
    templates: [common, unknown]
    check:
      jobs:
      - e2e: { dependencies: [{ name: lint, soft: true }] }
      - odd: { branches: [{ regex: main, negate: true }] }
    post: { jobs: [publish] }
`;

  test.each([
    ["main", "docs/x", ["e2e"]],
    ["main", "b.go", ["e2e"]],
    ["main", "x/docs/b.go", ["unit", "e2e"]],
    ["main-2", "src/a", ["unit", "lint", "e2e"]],
    ["main", "tests/a", ["unit"]],
    ["stable/1", "x", ["unit", "lint", "odd"]],
    ["unstable/1", "x", ["unit", "e2e", "odd"]],
  ])("on %s, %s selects %j", (branch, path, jobs) => {
    expect(imported({ zuul }).selected(branch, path)).toEqual(jobs);
  });

  test("reports what is missing or lost, and waits for one status", () => {
    const { said, settings } = imported({ zuul }, { zuulStatus: "acme/check" });
    expect(said("todo")).toEqual(["zuul:10 unknown", "zuul:1 elsewhere"]);
    expect(said("dropped").sort()).toEqual([
      "zuul:1 timeout",
      "zuul:15 post",
      "zuul:6 (?!x)y",
      "zuul:7 secret",
    ]);
    expect(settings.jobs[0].external).toBe("acme/check");
  });

  test("a project with no name is its own folder's", () => {
    const project = (job: string) => `- project: { check: { jobs: [${job}] } }`;
    const files = { "lib/zuul.d/p.yaml": project("theirs"), "app/.zuul.yaml": project("ours") };
    expect(imported(files, { repository: "acme/app" }).selected("main", "x")).toEqual(["ours"]);
  });

  test.each<[string, boolean[], boolean]>([
    ["files: [{ regex: docs/, negate: true }]", [false, true, true], false],
    ["files: ['^(?!docs/).*$']", [false, true, true], false],
    ["irrelevant-files: [{ regex: docs/, negate: true }]", [true, false, true], false],
    ["irrelevant-files: [docs/, 'a/(?!b)']", [false, true, true], true],
    ["files: [docs/, { regex: x, negate: true }]", [true, true, true], true],
  ])("%s runs on docs, code and both: %j", (keys, runs, isReported) => {
    const { selected, said } = imported({
      zuul: `- job: { name: a, ${keys} }\n- project: { check: { jobs: [a] } }`,
    });
    const changes = [["docs/a"], ["a.go"], ["docs/a", "a.go"]];
    expect(changes.map((paths) => selected("main", ...paths).length > 0)).toEqual(runs);
    expect(said("dropped").length > 0).toBe(isReported);
  });

  const gated = `- project:
    merge-mode: squash-merge
    check: { jobs: [lint, { unit: { voting: false } }, docs] }
    propagate: { jobs: [other] }
    gate: { queue: all, jobs: [lint, unit, { docs: { voting: false } }, e2e] }`;

  test("its gate becomes the queue where Bowsprit runs the jobs", () => {
    const { settings, said } = imported({ gated }, { executor: { kind: "actions" } });
    expect(settings.merge).toMatchObject({ mode: "gate", method: "squash", queue: "all" });
    expect(settings.jobs).toEqual(
      ["lint", "unit", "docs", "e2e"].map((name) => ({ name, workflow: `${name}.yml` })),
    );
    expect(said("dropped").sort()).toEqual(["gated:3 unit", "gated:4 propagate", "gated:5 docs"]);
  });

  test("a gate that stays with Zuul is not waited for", () => {
    const { settings, said } = imported({ gated }, { zuulStatus: "acme/check" });
    expect([settings.merge.mode, settings.checks.optional]).toEqual(["off", ["acme/gate"]]);
    expect(said("dropped")).toContain("gated:5 gate");
  });

  test("its jobs take a named executor", () => {
    const { settings } = imported({ zuul }, { executor: { kind: "actions" } });
    expect(settings.jobs[0]).toMatchObject({ workflow: "unit.yml", timeout: "10m" });
  });
});

describe("actions/stale", () => {
  const stale = (...inputs: string[]) =>
    imported({
      stale: `env: { DAYS: 3 }\njobs:\n  s:\n    steps:\n${inputs.map((each) => `    - { uses: actions/stale@v9, with: { ${each} } }\n`).join("")}`,
    }).settings.stale;

  test.each<[string[], object]>([
    [[""], { enabled: true, pulls: { daysUntilStale: 60, daysUntilClose: 7, label: "Stale" } }],
    [
      ["days-before-stale: '9', days-before-pr-close: -1, exempt-issue-labels: 'a, b'"],
      {
        issues: { daysUntilStale: 9, exemptLabels: ["a", "b"] },
        pulls: { daysUntilClose: "never" },
      },
    ],
    [
      ["days-before-pr-stale: -1", "days-before-issue-stale: -1, days-before-stale: 5"],
      { issues: { daysUntilStale: 60 }, pulls: { daysUntilStale: 5 } },
    ],
    [["any-of-issue-labels: 'a,b'"], { issues: { daysUntilStale: "never" } }],
    [["exempt-pr-labels: '${{ env.KEEP }}'"], { pulls: { daysUntilStale: "never" } }],
    [["days-before-close: '${{ vars.N }}'"], { issues: { daysUntilClose: "never" } }],
    [["exempt-draft-pr: '${{ vars.N }}'"], { pulls: { daysUntilStale: "never" } }],
    [["days-before-close: '${{ env.DAYS }}'"], { issues: { daysUntilClose: 3 } }],
    [["debug-only: true"], { enabled: false }],
    [["debug-only: '${{ inputs.dry }}'"], { enabled: false }],
  ])("%j", (inputs, expected) => {
    expect(stale(...inputs)).toMatchObject(expected);
  });
});

test("a broken file is refused by its line, and a repeated key is reported", () => {
  expect(() => imported({ bad: "tide:\n  a: [\n b: }" })).toThrow(/^bad:3: /);
  expect(() => imported({ bad: "```yaml\ntide: {}\n```" })).toThrow(/^bad:1: .*code fence/);
  expect(imported({ f: "tide: {}\ntide: {}" }).said("dropped")).toEqual(["f:2 the first repeat"]);
});

test("the command writes a new file, and replaces none unasked", async () => {
  const root = folderWith({ "ci/jobs.yaml": PRESUBMITS, "ci/other.yaml": "a: {{ b" });
  const args = ["import", join(root, "ci"), "-o", join(root, ".github/bowsprit.yml")];
  const first = await bowsprit(args);
  expect(first.stderr).toMatch(/for acme\/app.*ci\/other.yaml.*ci\/jobs.yaml:11: invented/s);
  expect(readFileSync(join(root, ".github/bowsprit.yml"), "utf8")).toContain("ci/prow/unit");
  const second = await bowsprit(args);
  expect([second.code, second.stderr]).toEqual([2, expect.stringContaining("--force")]);
});
