import { describe, expect, test } from "@jest/globals";
import { Owners } from "../../src/owners/owners.ts";
import { isOwnersFile, ownersFilesAbove } from "../../src/owners/paths.ts";

const repo = (files) => new Owners(new Map(Object.entries(files)));
const STOP = "options: {no_parent_owners: true}\n";

const owners = repo({
  OWNERS_ALIASES: "aliases: {API-Team: [Ann, nested], nested: [deep], set: {sam, sue}, empty: }",
  OWNERS: `
approvers: [root]
reviewers: [rita]
emeritus_approvers: [gone]
labels: [Area/All]
filters:
  '(?i)\\.md$': {approvers: [writer], labels: [docs]}`,
  "api/OWNERS": "{approvers: [api-team, empty], reviewers: [set], required_reviewers: [lead]}",
  "api/v1/OWNERS": "filters: {'^types': {approvers: [typist]}}",
  "secret/OWNERS": `${STOP}filters: {'\\.go$': {approvers: [guard], labels: [secret]}}`,
  "open/OWNERS": "options: {auto_approve_unowned_subfolders: true}",
  "vendor/a/b/OWNERS": "approvers: [stranger]",
});

test.each([
  ["main.go", "", ["root"], ["Area/All"]],
  ["README.MD", "", ["root", "writer"], ["Area/All", "docs"]],
  ["api/x.go", "api", ["ann", "nested", "root"], ["Area/All"]],
  ["api/v1/types.go", "api/v1", ["ann", "nested", "root", "typist"], ["Area/All"]],
  ["api/v1/sub/types.go", "api", ["ann", "nested", "root"], ["Area/All"]],
  ["apix/x.go", "", ["root"], ["Area/All"]],
  ["secret/key.go", "secret", ["guard"], ["secret"]],
  ["secret/key.txt", "secret", [], ["Area/All"]],
  ["open/new/x.go", "", ["root"], ["Area/All"]],
  ["vendor/a/b/x.go", "", ["root"], ["Area/All"]],
])("%s is in area %j", (path, area, approvers, labels) => {
  expect([owners.areaOf(path), owners.approversOf(path), owners.labelsOf(path)]).toEqual([
    area,
    approvers,
    labels,
  ]);
});

test("reviewers climb apart from approvers, and the leaf is the nearest file that names any", () => {
  const path = "api/v1/types.go";
  expect(owners.reviewersOf(path)).toEqual(["rita", "sam", "sue"]);
  expect(owners.leafReviewersOf(path)).toEqual(["sam", "sue"]);
  expect(owners.leafApproversOf(path)).toEqual(["typist"]);
  expect(owners.requiredReviewersOf(path)).toEqual(["lead"]);
  expect(owners.reviewersOf("secret/key.go")).toEqual([]);
});

describe("evaluate", () => {
  test("tells who covered what", () => {
    expect(
      owners.evaluate(["main.go", "api/x.go", "a.md", "a.md"], ["Writer", "ANN", "gone"]),
    ).toEqual({
      approved: false,
      unapproved: [""],
      areas: [
        {
          directory: "",
          ownersFile: "OWNERS",
          paths: ["a.md", "main.go"],
          uncovered: ["main.go"],
          coveredBy: ["writer"],
        },
        {
          directory: "api",
          ownersFile: "api/OWNERS",
          paths: ["api/x.go"],
          uncovered: [],
          coveredBy: ["ann"],
        },
      ],
    });
  });

  test.each([
    [[], ["root"], false],
    [["main.go", "api/x.go"], ["root"], true],
    [["README.md", "api/x.go"], ["writer"], false],
    [["api/x.go"], ["api-team"], false],
    [["open/new/x.go"], [], false],
    [["main.go", "api/x.go"], [{ login: "root", areas: [""] }], false],
    [["main.go", "api/x.go"], [{ login: "Root", areas: ["", "api"] }], true],
    [["main.go"], [{ login: "root", areas: [] }], false],
    [["main.go"], [{ login: "root" }], true],
  ])("%j with %j is approved: %s", (paths, approvals, approved) => {
    expect(owners.evaluate(paths, approvals).approved).toBe(approved);
  });
});

describe("a broken file", () => {
  const files = {
    OWNERS: "approvers: [root]",
    "a/OWNERS": { unreadable: "too large" },
    "a/b/OWNERS": "approvers: [bob]",
    "a/c/OWNERS": `${STOP}approvers: [cat]`,
  };

  test("blocks the paths that it governs, and no others", () => {
    const broken = repo(files);
    expect(broken.problemsOf("a/b/x")).toEqual([{ file: "a/OWNERS", line: 1, cause: "too large" }]);
    expect(broken.evaluate(["x", "a/x", "a/b/x", "a/c/x"], ["root", "bob", "cat"])).toMatchObject({
      approved: false,
      areas: [
        { uncovered: [] },
        { directory: "a", uncovered: ["a/b/x", "a/x"] },
        { uncovered: [] },
      ],
    });
  });

  test.each(["aliases: {root: alice}", "aliases: {root: {inner: [alice]}}", "aliases: [root]"])(
    "blocks everything when it is the aliases: %s",
    (OWNERS_ALIASES) => {
      const broken = repo({ ...files, OWNERS_ALIASES });
      expect([broken.approversOf("x"), broken.approversOf("a/c/x")]).toEqual([[], []]);
      expect(broken.problemsOf("x")).toMatchObject([{ file: "OWNERS_ALIASES" }]);
    },
  );
});

test("only OWNERS files outside ignored folders, and the root aliases, count", () => {
  const counted = ["OWNERS", "OWNERS_ALIASES", "vendor/a/OWNERS", ".github/OWNERS"];
  const others = ["a/OWNERS_ALIASES", "CODEOWNERS", "x/vendor/a/b/OWNERS", "_output/a/OWNERS"];
  expect([...counted, ...others].filter(isOwnersFile)).toEqual(counted);
  expect([...ownersFilesAbove(["vendor/a/b/x.go", "README.md"])].sort()).toEqual([
    "OWNERS",
    "OWNERS_ALIASES",
    "vendor/OWNERS",
    "vendor/a/OWNERS",
  ]);
});
