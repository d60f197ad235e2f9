import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";

const main = createRequire(import.meta.url).resolve("#built/cli/main.js");
const root = mkdtempSync(join(tmpdir(), "bowsprit-owners-"));
afterAll(() => rmSync(root, { recursive: true }));

for (const [path, text] of Object.entries({
  ".git/HEAD": "",
  OWNERS: "approvers: [root]\nreviewers: [rita]",
  "api/OWNERS": "approvers: [ann]\nlabels: [area/api]",
  "broken/OWNERS": "\napprovers: bob",
  "linked/x.go": "",
})) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
}
symlinkSync("../api/OWNERS", join(root, "linked/OWNERS"));

const owners = (folder, ...args) =>
  spawnSync(process.execPath, [main, "owners", ...args], {
    cwd: join(root, folder),
    encoding: "utf8",
  });

test("paths are read from the current folder, and a folder has its own owners", () => {
  expect(owners("api", "new.go", ".")).toMatchObject({
    status: 0,
    stdout: `api/OWNERS
  Paths         api/, api/new.go
  Approvers     ann, root
  Reviewers     rita
  Labels        area/api

Fewest approvers: ann
`,
  });
});

test("a broken file is reported with its line, and a linked one is skipped", () => {
  const { status, stdout } = owners(
    "api",
    "--repo",
    "..",
    "--format",
    "json",
    "broken/x",
    "linked/x.go",
  );
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    areas: [
      { directory: "", paths: ["linked/x.go"], approvers: ["root"] },
      { directory: "broken", approvers: [] },
    ],
    fewestApprovers: ["root"],
    problems: [{ file: "broken/OWNERS", line: 2 }],
  });
});

test("with no OWNERS file, it says who approves", () => {
  expect(owners(".", "--repo", "linked", "x.go").stdout).toContain(
    "people with write access approve",
  );
});

test.each([
  [["../elsewhere"], "outside the checkout"],
  [["--repo", "missing", "x"], "must be a folder"],
  [[], "missing required argument"],
])("%j is refused", (args, message) => {
  expect(owners(".", ...args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});
