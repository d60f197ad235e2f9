import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import { filterIn, matcher, parseCodeOwners } from "../../src/checkout/codeowners.ts";
import { openCheckout } from "../../src/checkout/files.ts";
import { ownersFromCodeOwners, ownersFromHistory } from "../../src/checkout/first-owners.ts";
import { draftStarter } from "../../src/checkout/starter.ts";
import { validateCheckout } from "../../src/checkout/validate.ts";
import { Owners } from "../../src/owners/owners.ts";
import { bowsprit } from "../support/cli.ts";
import { useFolders } from "../support/folders.ts";

const folderWith = useFolders();

const CONFIG = ".github/bowsprit.yml";
const checkoutWith = (files: Record<string, string>) => openCheckout(folderWith(files));

describe("CODEOWNERS", () => {
  test.each([
    ["*", ["a", "a/b"], []],
    ["*.js", ["a.js", "x/y/a.js"], ["a.json", "ajs"]],
    ["/build/logs/", ["build/logs/a", "build/logs/x/a"], ["x/build/logs/a", "build/logs"]],
    ["docs/*", ["docs/a.md"], ["docs/x/a.md", "x/docs/a.md"]],
    ["apps/", ["apps/a", "x/apps/y/a"], ["apps", "myapps/a"]],
    ["**/logs", ["logs/a", "x/y/logs/a", "x/logs"], ["logs2/a"]],
    ["/a/**/b?.go", ["a/b1.go", "a/x/y/b2.go"], ["a/b.go", "x/a/b1.go"]],
    ["/my\\ docs/c++", ["my docs/c++/a"], ["my docs/c"]],
  ])("%s means the same at the root and in any folder", (pattern, matching, others) => {
    const [rule] = parseCodeOwners(`${pattern} @ann # a comment`).rules;
    for (const path of [...matching, ...others]) {
      const parts = path.split("/");
      for (const depth of parts.keys()) {
        const matches = matcher(rule && filterIn(parts.slice(0, depth).join("/"), rule));
        const found = matches(parts.slice(depth).join("/"));
        expect([path, depth, found]).toEqual([path, depth, matching.includes(path)]);
      }
    }
  });

  const paths = ["Makefile", "api/a.go", "docs/a.md", "docs/x/b.md", "old/a"];
  const convert = (text: string, authors: string[] = []) => {
    const { files, notes } = ownersFromCodeOwners("CODEOWNERS", text, paths, authors);
    const owners = new Owners(files);
    return { files, notes, approvers: paths.map((path) => owners.approversOf(path).join()) };
  };

  test("the last match wins for folders", () => {
    const { approvers, notes } = convert("/old/ @gone\r\n* @Ann\r\n/docs/ @bo\r\n/docs/x @cy\r\n");
    expect(approvers).toEqual(["ann", "ann", "bo", "cy", "ann"]);
    expect(notes).toEqual([]);
  });

  test("one folder's owner does not become the only approver of all the rest", () => {
    const { approvers } = convert("/docs/ @bo", ["1+ann@users.noreply.github.com"]);
    expect(approvers).toEqual(["ann,bo", "ann,bo", "bo", "bo", "ann,bo"]);
  });

  test("says who gains a right, and what it could not map", () => {
    const text = "* @ann\n*.go @bo cy@example.com\n/docs/ @acme/writers\n/old/\n!x @di";
    const { approvers, notes, files } = convert(text);
    expect(approvers).toEqual(["ann", "ann,bo", "", "", "ann"]);
    expect(files.get("OWNERS_ALIASES")).toContain("acme-writers: []");
    expect(notes).toEqual([
      expect.stringMatching(/^CODEOWNERS:5: GitHub does not accept/),
      expect.stringMatching(/^CODEOWNERS:2: .*cy@example.com/),
      expect.stringMatching(/^CODEOWNERS:2: .*ann can also approve 1 file, such as api\/a.go/),
      expect.stringMatching(/^CODEOWNERS:4: nobody owns 1 file/),
      expect.stringContaining("Fill in @acme/writers"),
    ]);
  });
});

test("history names only busy people whose login is certain", () => {
  const { files, notes } = ownersFromHistory([
    ...Array(30).fill("1+dependabot[bot]@users.noreply.github.com"),
    ...Array(20).fill("bo@example.com"),
    ...Array(9).fill("7+Ann@users.noreply.github.com"),
    "passer-by@users.noreply.github.com",
  ]);
  expect(new Owners(files).approversOf("a")).toEqual(["ann"]);
  expect(notes.join()).toContain("bo@example.com");
  expect(ownersFromHistory(["bo@example.com"]).files.size).toBe(0);
});

describe("validate", () => {
  test.each<[Record<string, string>, string, RegExp]>([
    [{ [CONFIG]: "\ufeffhold: true\r\nmerge:\r\n  mod: gate" }, `${CONFIG}:3`, /mean mode/],
    [{ [CONFIG]: `#${"x".repeat(500_000)}` }, `${CONFIG}:1`, /larger than/],
    [{ ".github/bowsprit.yaml": "" }, ".github/bowsprit.yaml:1", /never reads/],
    [{ OWNERS: "approvers: [a]", "x/OWNERS": "\naprovers: [b]" }, "x/OWNERS:2", /approvers/],
  ])("finds problem %#", async (files, place, cause) => {
    const { problems } = validateCheckout(await checkoutWith(files));
    expect(problems.map(({ file, line }) => `${file}:${line}`)).toEqual([place]);
    expect(problems[0]?.cause).toMatch(cause);
  });

  test("lays the config over the organization's", async () => {
    const checkout = await checkoutWith({ [CONFIG]: "jobs: [{ name: unit, optional: true }]" });
    const text = "jobs: [{ name: unit, workflow: unit.yml }]";
    expect(validateCheckout(checkout).valid).toBe(false);
    expect(validateCheckout(checkout, { name: "org.yml", text }).valid).toBe(true);
  });

  test("warns of files that nobody can approve", async () => {
    const files = { OWNERS: "approvers: [core]", OWNERS_ALIASES: "aliases: { core: [] }" };
    const { warnings } = validateCheckout(await checkoutWith(files));
    expect(warnings.map(({ cause }) => cause)).toEqual([expect.stringMatching(/^nobody can/)]);
  });
});

describe("init", () => {
  test("keeps what is there, and points to import", async () => {
    const files = { [CONFIG]: "", "a/OWNERS": "", CODEOWNERS: "* @ann", "zuul.d/a.yaml": "" };
    const draft = await draftStarter(await checkoutWith(files));
    expect([...draft.files.keys()]).toEqual([".github/bowsprit.schema.json"]);
    expect(draft.notes.join()).toContain("bowsprit import zuul.d");
  });

  test("writes files that validate, with a schema line that resolves", async () => {
    const root = folderWith({
      "go.mod": "module example.com/x",
      "config/crd.yaml": "kind: CustomResourceDefinition\n",
      ".github/workflows/unit.yml": "on: pull_request",
    });
    const author = ["-c", "user.name=A", "-c", "user.email=1+ann@users.noreply.github.com"];
    execFileSync("git", ["init", "-q"], { cwd: root });
    execFileSync("git", [...author, "commit", "-qm", "Start", "--allow-empty"], { cwd: root });
    expect((await bowsprit(["init", root])).stdout).toContain("Wrote OWNERS");
    const config = readFileSync(join(root, CONFIG), "utf8");
    const schema = join(root, ".github", /\$schema=(.*)/.exec(config)?.[1] ?? "");
    expect(JSON.parse(readFileSync(schema, "utf8")).properties).toHaveProperty("semver");
    expect(config).toMatch(/CRDs in 1 file.*unit\.yml.*go\.mod/s);
    expect(await bowsprit(["validate", root])).toMatchObject({
      code: 0,
      stdout: "Checked 2 files: no problems.\n",
    });
  });
});

test("validate exits 1 for a problem, and 2 when it cannot check", async () => {
  const root = folderWith({ [CONFIG]: "nope: 1" });
  const broken = await bowsprit(["validate", root, "--format", "json"]);
  expect([broken.code, JSON.parse(broken.stdout).valid]).toEqual([1, false]);
  expect((await bowsprit(["validate", join(root, "missing")])).code).toBe(2);
});
