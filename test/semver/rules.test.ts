import { readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { CRD_RULES } from "../../src/semver/crd/rules.ts";
import { compare, crd, integer, object, rulesOf, version, withField } from "./fixtures.ts";
import { RULE_CASES } from "./rule-cases.ts";

test.each(RULE_CASES)("$name", ({ rules, verdict, old, next, effect }) => {
  const report = compare(old, next);
  const [worst] = report.changes;
  expect(rulesOf(report).sort()).toEqual(rules);
  expect(`${report.bump}${worst.unproven ? "?" : ""}`).toBe(verdict);
  expect(worst.example?.effect).toBe(effect);
});

test("every rule has a case here, but for the two about files", () => {
  const tested = new Set(RULE_CASES.flatMap(({ rules }) => rules));
  expect(Object.keys(CRD_RULES).filter((id) => !tested.has(id))).toEqual([
    "crd-moved",
    "template-changed",
  ]);
});

test("the manual gives every rule with its bump", () => {
  const manual = readFileSync(new URL("../../docs/semver.md", import.meta.url), "utf8");
  const rows = manual.matchAll(/^\| `([a-z-]+)` +\| (major\??|minor|patch) +\|/gm);
  const bumps = Object.entries(CRD_RULES).map(([id, [bump]]) => [id, bump]);
  expect(Array.from(rows, ([, id, bump]) => [id, bump])).toEqual(bumps);
});

test("a change says where it is and what it was", () => {
  const [old, next] = [10, 5].map((maximum) => withField({ ...integer, maximum }));
  expect(compare(old, next).changes).toMatchObject([
    {
      crd: "widgets.example.com",
      version: "v1",
      path: "spec.field",
      before: "maximum: 10",
      after: "maximum: 5",
      file: "crd.yaml",
      line: 24,
      example: {
        effect: "refused",
        object: { apiVersion: "example.com/v1", kind: "Widget", spec: { field: 6 } },
      },
    },
  ]);
});

test("a policy gives a rule another bump", () => {
  const report = compare(crd(), crd({ scope: "Cluster" }), { rules: { "scope-changed": "minor" } });
  expect(report).toMatchObject({ bump: "minor", changes: [{ defaultBump: "major" }] });
});

test.each([
  ["v1alpha1", undefined, "major"],
  ["v1alpha1", "minor", "minor"],
  ["v1beta1", "minor", "major"],
])("breaking %s with alpha: %s is %s", (name, alpha, bump) => {
  const old = crd({ versions: [version({ name })] });
  expect(compare(old, crd({ versions: [version({ name }, object())] }), { alpha }).bump).toBe(bump);
  expect(compare(old, undefined, { alpha }).bump).toBe(bump);
});
