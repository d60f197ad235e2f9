import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { fewestApprovers, suggestApprovers } from "../../src/owners/cover.ts";
import { Owners } from "../../src/owners/owners.ts";

const covers = (people, needs) =>
  needs.every((need) => need.some((login) => people.includes(login)));

test("no smaller set of people would do", async () => {
  const people = "abcdefgh".split("");
  const subsets = people.reduce((all, login) => all.flatMap((set) => [set, [...set, login]]), [[]]);
  const need = fc.shuffledSubarray(people, { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.property(fc.array(need, { maxLength: 16, size: "max" }), (needs) => {
      const chosen = fewestApprovers(needs, () => 0);
      const sizes = subsets.filter((set) => covers(set, needs)).map(({ length }) => length);
      expect(covers(chosen, needs)).toBe(true);
      expect(chosen).toHaveLength(Math.min(...sizes));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("ties go to the lower preference, and a path without approvers is left out", () => {
  const order = ["d", "c", "b", "a"];
  expect(fewestApprovers([["a", "b"], [], ["c", "d"]], (login) => order.indexOf(login))).toEqual([
    "b",
    "d",
  ]);
});

test("a case too large to search is still covered", async () => {
  const person = fc.nat(199).map(String);
  const needs = await fc.sample(fc.array(person, { minLength: 4, maxLength: 4 }), {
    seed: 1,
    numRuns: 600,
  });
  expect(covers(fewestApprovers(needs, Number), needs)).toBe(true);
});

const owners = new Owners(
  new Map([
    ["OWNERS", "approvers: [root]"],
    ["a/OWNERS", "approvers: [ann, amy]"],
    ["a/x/OWNERS", "approvers: [xen]"],
    ["a/y/OWNERS", "approvers: [yan]"],
    ["b/OWNERS", "approvers: [bob]"],
  ]),
);

test.each([
  [["a/x/f"], [], ["xen"]],
  [["a/x/f", "a/y/f"], [], ["amy", "ann"]],
  [["a/f"], ["amy"], ["ann"]],
  [["a/f"], ["amy", "ann"], ["root"]],
  [["a/f", "b/f"], [], ["root"]],
  [["a/f", "b/f"], ["root", "ann"], ["amy+bob"]],
])("%j without %j goes, over many seeds, to %j", (paths, away, expected) => {
  const eligible = (login) => !away.includes(login);
  const answers = Array.from({ length: 20 }, (_, seed) =>
    suggestApprovers(owners, paths, { seed, eligible }).join("+"),
  );
  expect([...new Set(answers)].sort()).toEqual(expected);
});
