import { expect, test } from "@jest/globals";
import { freezes } from "../../src/features/freeze/freeze.ts";
import { GitHubError } from "../../src/github/errors.ts";
import { isStackedOnUnmerged } from "../../src/github/merges.ts";

test.each([
  ["Main is red", "main", true],
  ["Freeze branch:main", "main", true],
  ["Freeze Branch: `main`.", "main", true],
  ['Freeze branch:"release-1.2", branch:release/2', "release/2", true],
  ["Freeze branch:release-1.2.", "release-1.2", true],
  ["Freeze branch:release-1.2", "release-1", false],
  ["Freeze branch:release-1.2", "main", false],
])("the blocker issue %j freezes %s: %s", (title, branch, isFrozen) => {
  expect(freezes(title, branch)).toBe(isFrozen);
});

const isStacked = (query) => isStackedOnUnmerged({ query }, { owner: "acme", name: "widgets" }, 7);

test.each([
  [1, ["OPEN", "OPEN"], false],
  [2, ["OPEN", "OPEN"], true],
  [2, ["MERGED", "OPEN", "OPEN"], false],
  [3, ["MERGED", undefined, "OPEN"], true],
])("position %i in the stack %j is above unmerged ones: %s", async (position, states, expected) => {
  const nodes = states.map((state, index) => ({
    position: index + 1,
    pullRequest: state ? { state } : null,
  }));
  const pullRequest = { stackEntry: { position, stack: { entries: { nodes } } } };
  expect(await isStacked(async () => ({ repository: { pullRequest } }))).toBe(expected);
});

test("only a server that has no stacks counts as no stack", async () => {
  const failing = (message) => () => Promise.reject(new GitHubError(message, 502));
  const unknownField = "Field 'stackEntry' doesn't exist on type 'PullRequest'";
  expect(await isStacked(failing(unknownField))).toBe(false);
  await expect(isStacked(failing("Bad gateway"))).rejects.toThrow("Bad gateway");
});
