import { expect, test } from "@jest/globals";
import yaml from "js-yaml";
import { PROJECT, useBot } from "../support/bot.ts";

const bot = useBot();
const FILE = "api/widgets.yaml";
const SIZE = { size: { type: "integer" } };
const BOTH = { ...SIZE, colour: { type: "string" } };

function crd(properties, description = "A widget.") {
  const spec = { type: "object", description, properties };
  const version = {
    name: "v1",
    served: true,
    storage: true,
    schema: { openAPIV3Schema: { type: "object", properties: { spec } } },
  };
  return yaml.dump({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.com" },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: [version],
    },
  });
}

const repoWith = (config, more = {}) =>
  bot.repo({ files: { ...PROJECT, [FILE]: crd(BOTH), ...more }, config });
const bumps = async (pr) => (await pr.labels()).filter((name) => name.startsWith("semver:"));
const check = async (pr) => (await pr.handle.checkRun("bowsprit/semver"))?.output;

test("the one label follows the verdict, and the check gives the reasons", async () => {
  const pr = await bot.open(await repoWith(), { files: { [FILE]: crd(SIZE) } });
  expect(await bumps(pr)).toEqual(["semver:major"]);
  expect(await check(pr)).toMatchObject({
    summary: expect.stringMatching(/spec\.colour/),
    annotations_count: 1,
  });
  await pr.push({ [FILE]: crd({ ...BOTH, shape: { type: "string" } }) });
  expect(await bumps(pr)).toEqual(["semver:minor"]);
  await pr.push({ [FILE]: crd(BOTH, "Reworded.") });
  expect(await bumps(pr)).toEqual(["semver:patch"]);
  await pr.push({ [FILE]: crd(BOTH), "main.go": "only code" });
  expect(await bumps(pr)).toEqual([]);
});

test("other YAML is no API, unless every PR is to be labelled", async () => {
  const files = { "deploy/broken.yaml": "a: [", "api/new.go": "x" };
  expect(await bumps(await bot.open(await repoWith(), { files }))).toEqual([]);
  expect(
    await bumps(await bot.open(await repoWith("semver: { label: always }"), { files })),
  ).toEqual(["semver:patch"]);
});

test("a change on the base is not blamed on the PR", async () => {
  const repo = await repoWith();
  const pr = await bot.open(repo, { files: { [FILE]: crd(BOTH, "Reworded.") } });
  await repo.commit({ [FILE]: crd({ ...BOTH, shape: { type: "string" } }) });
  await pr.push({ "main.go": "more" });
  expect(await bumps(pr)).toEqual(["semver:patch"]);
});

test("a CRD past GitHub's inline size limit is read whole", async () => {
  const long = "word ".repeat(250_000);
  const repo = await repoWith(undefined, { [FILE]: crd(BOTH, long) });
  expect(await bumps(await bot.open(repo, { files: { [FILE]: crd(SIZE, long) } }))).toEqual([
    "semver:major",
  ]);
});

test("deleting one of two copies removes no API", async () => {
  const repo = await repoWith(undefined, { "deploy/widgets.yaml": crd(BOTH) });
  expect(await bumps(await bot.open(repo, { files: { [FILE]: null } }))).toEqual(["semver:patch"]);
});

test("a CRD that cannot be read drops the label, and blocks with file and line", async () => {
  const pr = await bot.open(await repoWith(), { files: { [FILE]: crd(SIZE) } });
  await pr.push({ [FILE]: crd(SIZE).replace("scope: Namespaced", "scope: [Namespaced") });
  expect(await bumps(pr)).toEqual([]);
  expect(await pr.gate()).toMatch(/cannot be assessed.*api\/widgets\.yaml:\d+/);
});

test("an approver's /semver is shown, meets the branch's limit, and lasts until the API diff changes", async () => {
  const pr = await bot.open(await repoWith("semver: { maxBump: { 'ma*': minor } }"), {
    files: { [FILE]: crd(SIZE), "docs/a.md": "a" },
  });
  expect(await pr.gate()).toContain("major API change, and `main` takes minor at most");
  expect(await pr.say("bob", "/semver minor never released")).toContain(
    "Only an approver of the changed API",
  );
  expect(await pr.say("ann", "/semver minor")).toContain("say why");
  await pr.say("ann", "/semver minor never released");
  await pr.push({ "main.go": "more" });
  expect(await bumps(pr)).toEqual(["semver:minor"]);
  expect(await pr.status()).toContain(
    "`ann` set the API change to **minor**, from major: `never released`",
  );
  expect(await pr.gate()).not.toContain("API change");
  await pr.push({ [FILE]: crd({ shape: { type: "string" } }) });
  expect(await bumps(pr)).toEqual(["semver:major"]);
});

test.each([
  ["paths: [config]", []],
  ["paths: [api/], labels: { major: breaking }", ["breaking"]],
  ["rules: { property-removed: minor }", ["semver:minor"]],
])("config %s", async (settings, labels) => {
  const pr = await bot.open(await repoWith(`semver: { ${settings} }`), {
    files: { [FILE]: crd(SIZE) },
  });
  expect(await pr.labels()).toEqual(labels);
});

const goProject = (config, more = {}) =>
  repoWith(config, {
    "go.mod": "module example.com/m\n",
    "lib/lib.go": 'package lib\n\nimport "example.com/m/internal/x"\n\ntype T = x.T\n',
    "internal/x/x.go": "package x\n\ntype T struct{ A int }\n",
    ...more,
  });

test("with Go on, the label is the higher of the two verdicts, in one report", async () => {
  const pr = await bot.open(await goProject("semver: { go: true }"), {
    files: {
      [FILE]: crd({ ...BOTH, shape: { type: "string" } }),
      "internal/x/x.go": "package x\n\ntype T struct{ A bool }\n",
    },
  });
  expect(await bumps(pr)).toEqual(["semver:major"]);
  expect(await check(pr)).toMatchObject({
    summary: expect.stringMatching(/example\.com\/m\/lib.*`T\.A`.*spec\.shape/s),
    annotations_count: 2,
  });
  await pr.push({ "internal/x/x.go": "package x\n\ntype T struct{ A int\n" });
  expect(await bumps(pr)).toEqual([]);
  expect(await pr.gate()).toMatch(/cannot be assessed.*internal\/x\/x\.go:\d.*Go syntax/);
});

test("generated Go can be left out", async () => {
  const file = (body) => ({
    "lib/z.go": `// Code generated by z. DO NOT EDIT.\npackage lib\n${body}`,
  });
  const repo = await goProject("semver: { go: true, ignoreGenerated: true }", file("func F() {}"));
  expect(await bumps(await bot.open(repo, { files: file("") }))).toEqual(["semver:patch"]);
});

test("a problem in the base is not pinned on a line of the head", async () => {
  const repo = await goProject("semver: { go: true }", { "lib/a.go": "package lib\nfunc (" });
  const pr = await bot.open(repo, { files: { "lib/a.go": "package lib\n" } });
  expect(await check(pr)).toMatchObject({
    summary: expect.stringContaining("in the base, "),
    annotations_count: 0,
  });
});
