import { expect, test } from "@jest/globals";
import { verifyOwnersFile } from "../../src/owners/verify.ts";

test("a good file lists its people by line", () => {
  const text =
    "reviewers:\n- @Ann\nemeritus_approvers: [gone]\ncomponent: x\nfilters:\n  a@b:\n    approvers:\n    - 007";
  expect(verifyOwnersFile("OWNERS", text)).toMatchObject({
    problems: [],
    warnings: [],
    aliases: [],
    people: [
      { login: "ann", line: 2 },
      { login: "007", line: 8 },
    ],
  });
});

test.each([
  ["OWNERS", "reviewers: [ann]", 1, "names no approvers"],
  ["OWNERS", "approvers: ann", 1, "must be a list"],
  ["a/OWNERS", "labels:\n- docs\n- LGTM", 3, "given only by its command"],
  ["a/OWNERS", "filters:\n  x:\n    labels: [ok-to-test]", 3, "given only by its command"],
  ["a/OWNERS", "\naprovers: [ann]", 2, 'did you mean "approvers"'],
  ["a/OWNERS", "filters:\n  x:\n    reviewer: [ann]", 3, 'did you mean "reviewers"'],
  ["a/OWNERS", "options:\n  noParentOwners: true", 2, 'did you mean "no_parent_owners"'],
  ["a/OWNERS", "no_parent_owners: true", 1, 'belongs under "options:"'],
  ["a/OWNERS", "options:\n  approvers: [ann]", 2, "belongs at the top level"],
  ["a/OWNERS", "options: {no_parent_owners: yes}", 1, "nobody can approve"],
  ["OWNERS_ALIASES", "alias:\n  team: [ann]", 1, 'did you mean "aliases"'],
  ["OWNERS_ALIASES", "aliases:\n  team: ann", 2, 'the alias "team" must be a list'],
])("%s with %j has a problem on line %i", (file, text, line, cause) => {
  expect(verifyOwnersFile(file, text).problems).toEqual([
    { file, line, cause: expect.stringContaining(cause) },
  ]);
});

test.each([
  ["a/OWNERS", "approvers:\n- org/team", 2, "teams are not expanded"],
  ["a/OWNERS", "approvers:\n- ann@example.com", 2, "not a GitHub login"],
  ["a/OWNERS", "approvers: [ann]\napprovers: [bob]", 2, "only the last counts"],
  ["a/OWNERS", "options:\n  auto_approve_unowned_subfolders: true", 2, "has no effect"],
  ["OWNERS_ALIASES", "aliases:\n  a: [ann]\n  b: [a]", 3, "do not nest"],
  ["OWNERS_ALIASES", "aliases:\nteam: [ann]", 2, 'under "aliases:"'],
])("%s with %j has a warning on line %i", (file, text, line, cause) => {
  expect(verifyOwnersFile(file, text)).toMatchObject({
    problems: [],
    warnings: [{ file, line, cause: expect.stringContaining(cause) }],
  });
});
