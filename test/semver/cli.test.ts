import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import yaml from "js-yaml";
import { crd, files, integer, object, rulesOf, text, withSpec } from "./fixtures.ts";

const root = join(import.meta.dirname, "../..");
const folder = mkdtempSync(join(tmpdir(), "bowsprit-semver-"));
const small = withSpec(object({ size: integer }));
const big = withSpec(object({ size: integer, colour: text }));
const gadget = crd({}, { kind: "Gadget", plural: "gadgets" });

function write(contents) {
  for (const { path, text } of files(contents)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

const IDENTITY = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
const git = (...args) => execFileSync("git", ["-C", join(folder, "repo"), ...IDENTITY, ...args]);

function commit(branch, from, change) {
  git("checkout", "-q", "-B", branch, ...from);
  change();
  git("add", "-A");
  git("commit", "-q", "-m", branch);
}

function semver(...args) {
  const command = [join(root, "dist/src/cli/main.js"), "semver", ...args];
  return spawnSync(process.execPath, command, { cwd: folder, encoding: "utf8" });
}

const report = (...args) => JSON.parse(semver(...args, "--format", "json").stdout);

beforeAll(() => {
  write({
    "small.yaml": small,
    "big.yaml": big,
    "broken.yaml": "kind: CustomResourceDefinition\n\ta",
  });
  write({
    "a/x/widgets.yaml": big,
    "a/y/widgets.yaml": big,
    "b/x/widgets.yaml": big,
    "b/vendor/g.yaml": gadget,
  });
  write({ "repo/config/widgets.yaml": small, "repo/api/widgets.yaml": small });
  git("init", "-q");
  commit("start", [], () => {});
  commit("feature", ["start"], () => write({ "repo/config/widgets.yaml": big }));
  commit("tidy", ["start"], () => git("rm", "-q", "api/widgets.yaml"));
  commit("trunk", ["start"], () => write({ "repo/config/gadgets.yaml": gadget }));
});
afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  ["big.yaml small.yaml", 0, /property-removed.*major: 1 major change\./s],
  ["big.yaml small.yaml --fail-on minor", 1, /major/],
  ["small.yaml big.yaml --fail-on major --format markdown", 0, /^\*\*minor\*\*/],
  [
    "small.yaml big.yaml --fail-on major --rule property-added=major",
    1,
    /minor but for the policy/,
  ],
  ["small.yaml broken.yaml --fail-on patch", 2, /broken\.yaml:2: /],
  ["small.yaml missing.yaml", 2, /no file or folder 'missing.yaml'/],
  ["small.yaml a", 2, /two files or two folders/],
  ["small.yaml big.yaml --fail-on huge", 2, /Allowed choices/],
  ["small.yaml big.yaml --rule nonsense=major", 2, /--rule takes/],
  ["trunk feature --repo repo --path confg", 0, /--path matches no file/],
  ["trunk nowhere --repo repo", 2, /'nowhere' is not a commit/],
])("semver %s exits %d", (args, status, output) => {
  const result = semver(...args.split(" "));
  expect(result.stdout + result.stderr).toMatch(output);
  expect(result.status).toBe(status);
});

test("a commit on the base branch is not blamed on the head", () => {
  expect(report("trunk", "feature", "--repo", "repo")).toMatchObject({
    bump: "minor",
    changes: [{ rule: "property-added", path: "spec.colour", file: "config/widgets.yaml" }],
  });
});

test("deleting a copy is patch while its unchanged twin stays, in git as in folders", () => {
  expect(rulesOf(report("trunk", "tidy", "--repo", "repo"))).toEqual(["crd-moved"]);
  expect(rulesOf(report("a", "b"))).toEqual(["crd-moved"]);
});

test.each([
  ["./config/", "minor"],
  ["**/widgets.yaml", "minor"],
  ["api", "patch"],
])("--path %s gives %s", (path, bump) => {
  expect(report("trunk", "feature", "--repo", "repo", "--path", path).bump).toBe(bump);
});

test("the action reports the bump, fails when asked to, and takes its inputs as text", () => {
  const { steps } = yaml.load(readFileSync(join(root, "action.yml"), "utf8")).runs;
  expect(steps.filter(({ run }) => run?.includes("${{"))).toEqual([]);
  const [output, summary] = [join(folder, "output"), join(folder, "summary")];
  const inputs = {
    BASE: "trunk",
    HEAD: "feature",
    REPO: "repo",
    ALPHA: "major",
    FAIL_ON: "minor",
    RULES: "",
  };
  const runner = {
    GITHUB_ACTION_PATH: root,
    GITHUB_OUTPUT: output,
    GITHUB_STEP_SUMMARY: summary,
    RUNNER_TEMP: folder,
  };
  const env = { PATH: process.env.PATH, ...runner, ...inputs, PATHS: "$(exit 9) x\n\nconfig\n" };
  const { status } = spawnSync("bash", ["-eo", "pipefail", "-c", steps.at(-1).run], {
    cwd: folder,
    env,
  });
  expect(status).toBe(1);
  expect(readFileSync(output, "utf8")).toContain("bump=minor\n");
  expect(readFileSync(summary, "utf8")).toContain("`spec.colour`");
});
