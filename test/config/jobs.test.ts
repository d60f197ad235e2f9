import { expect, test } from "@jest/globals";
import { ConfigReader } from "../../src/config/reader.ts";
import { timeTaken } from "../../src/features/jobs/durations.ts";
import { jobs } from "../../src/features/jobs/jobs.ts";
import { pathsOf, planJobs, selectJobs } from "../../src/features/jobs/select.ts";

const reader = new ConfigReader([jobs]);
const file = (entries) => `jobs:\n${entries.map((entry) => `  - { ${entry} }\n`).join("")}`;
const parse = (...layers) =>
  reader.parse(layers.map((entries, index) => ({ name: `file${index}`, text: file(entries) })));

function select(layers, branch = "main", paths = ["main.go"]) {
  const { settings, problems } = parse(...layers);
  expect(problems).toEqual([]);
  return selectJobs(settings.jobs, { branch, paths });
}

const names = (specs) => specs.map(({ name }) => name);

test("a job has defaults, and its keys reach the spec", () => {
  const entries = [
    "name: unit, workflow: unit.yml",
    "name: e2e, endpoint: ci, needs: [unit], optional: true, timeout: 2h30m, attempts: 1, concurrency: 2, env: { N: 4 }",
    "name: soak, workflow: soak.yml, manual: true",
    "name: images, external: ci/prow/images",
  ];
  expect(select([entries])).toEqual([
    {
      name: "unit",
      executor: { kind: "actions", workflow: "unit.yml" },
      env: {},
      isOptional: false,
      needs: [],
      timeoutMs: 21_600_000,
      attempts: 3,
    },
    {
      name: "e2e",
      executor: { kind: "http", endpoint: "ci" },
      env: { N: "4" },
      isOptional: true,
      needs: ["unit"],
      timeoutMs: 9_000_000,
      attempts: 1,
      concurrency: 2,
    },
  ]);
});

test.each([
  ["runIfChanged: '\\.go$'", ["docs/a.md", "api/a.go"], true],
  ["runIfChanged: [^api/, ^cmd/]", ["docs/api/a.md"], false],
  ["skipIfOnlyChanged: ['\\.md$', ^docs/]", ["a.md", "docs/a.png"], false],
  ["skipIfOnlyChanged: '\\.md$'", ["a.md", "a.go"], true],
  ["runIfChanged: ^api/, skipIfOnlyChanged: '\\.md$'", ["api/a.md"], false],
  ["runIfChanged: ^api/", [], true],
])("%s with %j runs: %s", (filter, paths, runs) => {
  expect(select([[`name: a, endpoint: ci, ${filter}`]], "main", paths).length > 0).toBe(runs);
});

test("a rename counts under both paths, and a diff that is not whole runs everything", () => {
  const { settings } = parse(["name: a, endpoint: ci, runIfChanged: ^api/"]);
  const count = (isWhole, changed) =>
    selectJobs(settings.jobs, { branch: "main", paths: pathsOf({ isWhole, files: [changed] }) })
      .length;
  expect(count(true, { path: "old/a.go" })).toBe(0);
  expect(count(true, { path: "old/a.go", previousPath: "api/a.go" })).toBe(1);
  expect(count(false, { path: "old/a.go" })).toBe(1);
});

test.each([
  [
    "main",
    [
      ["unit", "actions", false],
      ["docs", "http", false],
    ],
  ],
  ["maintenance", [["unit", "actions", false]]],
  ["release-2", [["unit", "http", true]]],
  ["release-1", []],
])("on %s the last variant that matches the whole name applies", (branch, expected) => {
  const entries = [
    "name: unit, branches: 'release-.*', endpoint: ci, optional: true",
    "name: unit, workflow: unit.yml",
    "name: unit, branches: [release-1], enabled: false",
    "name: docs, endpoint: ci, branches: main|next",
  ];
  const specs = select([entries], branch);
  expect(specs.map(({ name, executor, isOptional }) => [name, executor.kind, isOptional])).toEqual(
    expected,
  );
});

test("a hard need is brought along, and a soft one counts only where it runs anyway", () => {
  const entries = [
    "name: build, endpoint: ci, manual: true",
    "name: lint, endpoint: ci, runIfChanged: ^api/",
    "name: e2e, endpoint: ci, needs: [build, { name: lint, soft: true }]",
  ];
  expect(select([entries])).toMatchObject([{ name: "build" }, { name: "e2e", needs: ["build"] }]);
  expect(select([entries], "main", ["api/a.go"]).at(-1).needs).toEqual(["build", "lint"]);
});

test("a job whose need is not on the branch never starts without it", () => {
  const entries = [
    "name: a, endpoint: ci, branches: next",
    "name: b, endpoint: ci, needs: [a]",
    "name: c, endpoint: ci, needs: [b]",
  ];
  expect(select([entries])).toEqual([]);
  const plan = planJobs(parse(entries).settings.jobs, { branch: "main", paths: [] });
  expect(plan.map(({ lacks }) => lacks)).toEqual(["a", "a"]);
});

test("a repository changes, adds to and drops the organization's jobs", () => {
  const org = [
    "name: unit, branches: main, workflow: main.yml",
    "name: unit, branches: old, workflow: old.yml, attempts: 1",
    "name: lint, workflow: lint.yml",
    "name: scan, workflow: scan.yml",
  ];
  const own = [
    "name: unit, optional: true",
    "name: unit, branches: [old], endpoint: ci",
    "name: scan, enabled: false",
    "name: lint, branches: old, manual: true",
  ];
  expect(select([org, own])).toMatchObject([
    { name: "unit", executor: { workflow: "main.yml" }, isOptional: true },
    { name: "lint" },
  ]);
  expect(select([org, own], "old")).toMatchObject([
    { executor: { endpoint: "ci" }, attempts: 1, isOptional: true },
  ]);
  expect(names(select([org, own], "other"))).toEqual(["lint"]);
});

test.each([
  [
    "name: b, endpoint: ci, needs: [unti]",
    "jobs[1].needs[0]: no job is called unti; did you mean unit?",
  ],
  ["name: b, endpoint: ci, needs: [b]", "jobs[1].needs[0]: these form a cycle: b needs b"],
  ["name: b", "jobs[1]: say what runs b"],
  ["name: b, endpoint: ci, workflow: b.yml", "jobs[1].endpoint: a job cannot have both"],
  ["name: unit, endpoint: ci", "jobs[1].name: unit is declared twice"],
  ["name: Unit, endpoint: ci", "jobs[1].name: differs from unit only in case"],
  ["name: all, endpoint: ci", "jobs[1].name: that name is reserved"],
  ["name: a b, endpoint: ci", "jobs[1].name: use letters"],
  ["name: b, workflow: .github/workflows/b.yml", "such as unit.yml"],
  [
    "name: b, endpoint: ci, runIfChanged: '*.go'",
    "jobs[1].runIfChanged: the pattern is not a Go regular expression",
  ],
  ["name: b, endpoint: ci, branches: [a, '(']", "jobs[1].branches[1]: the pattern"],
  ["name: b, endpoint: ci, branches: [1.2]", "in quotes"],
  ["name: b, endpoint: ci, timeout: 90", "jobs[1].timeout: expected a duration"],
  ["name: b, endpoint: ci, needs: unit", "jobs[1].needs: "],
  ["name: b, endpoint: ci, env: { GO: 1.20 }", "put this number in quotes"],
  ["name: b, endpoint: ci, env: { A-B: c }", "a variable's name"],
  ["name: unit, branches: old, atempts: 2", "jobs[1].atempts: unknown key; did you mean attempts?"],
])("%s is told by line and key", (entry, cause) => {
  expect(parse(["name: unit, workflow: unit.yml", entry]).problems).toEqual([
    { file: "file0", line: 3, cause: expect.stringContaining(cause) },
  ]);
});

test("a cycle is named in full, and only an external job can need an external one", () => {
  const cycle = [
    "name: a, endpoint: ci, needs: [b]",
    "name: b, endpoint: ci, needs: [{ name: a, soft: true }]",
  ];
  expect(parse(cycle).problems).toMatchObject([
    { line: 3, cause: expect.stringContaining("a needs b needs a") },
  ]);
  expect(
    parse(["name: a, external: true", "name: b, external: true, needs: [a]"]).problems,
  ).toEqual([]);
  expect(
    parse(["name: a, external: true", "name: b, endpoint: ci, needs: [a]"]).problems,
  ).toHaveLength(1);
});

test("a problem in an inherited variant is blamed on its own line", () => {
  const org = ["name: a, endpoint: ci", "name: a, branches: old, attempts: 0"];
  expect(parse(org, ["name: a, optional: true"]).problems).toMatchObject([
    { file: "file0", line: 3 },
  ]);
});

test.each([
  [7900, " in 7s"],
  [1_324_000, " in 22m 04s"],
  [4_181_000, " in 1h 09m 41s"],
  [90_000_000, " in 25h 00m 00s"],
])("%d ms is told as Zuul tells it", (ms, text) => {
  expect(timeTaken({ startedAt: 1, finishedAt: 1 + ms })).toBe(text);
});
