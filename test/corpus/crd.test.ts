import { expect, test } from "@jest/globals";
import { compareCrds } from "../../src/semver/index.ts";
import { corpusCases } from "../semver/corpus.ts";

const cases = corpusCases();

test("the corpus is whole, or absent", () => {
  expect([0, 67]).toContain(cases.length);
});

for (const { id, bump, rules, base, head } of cases) {
  test(`${id} is ${bump}`, () => {
    const report = compareCrds(base(), head());
    const found = report.changes.map((change) => change.rule);
    expect(report.problems).toEqual([]);
    expect(report.bump).toBe(bump);
    expect(found).toEqual(expect.arrayContaining(rules));
    expect(found).not.toContain("unknown-change");
  });
}
