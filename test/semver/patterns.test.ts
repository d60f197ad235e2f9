import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { findMatch, matches } from "../../src/semver/crd/patterns.ts";
import { compare, object, rulesOf, text, withField } from "./fixtures.ts";

const LABEL = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";

test.each([
  ["^abc$", "abc", "pattern-widened"],
  ["abc", "^abc$", "pattern-changed"],
  ["^a|b$", "^(a|b)$", "pattern-changed"],
  ["[a-z]+", "[a-z]", "pattern-equivalent"],
  ["[a-z]*", "", "pattern-removed"],
  ["^.*$", "(?s)^.*$", "pattern-widened"],
  ["(?m)^a$", "^a$", "pattern-changed"],
  ["\\Aa\\z", "^a$", "pattern-equivalent"],
  ["\\bcat\\b", "cat", "pattern-widened"],
  ["^[kK]$", "(?i)^k$", "pattern-widened"],
  ["^[[:alpha:]]+$", "^\\pL+$", "pattern-widened"],
  [`^${LABEL}(\\.${LABEL})*$`, `^(\\*\\.)?${LABEL}(\\.${LABEL})*$`, "pattern-widened"],
  ["^.{1,253}$", "^.{1,252}$", "pattern-changed"],
  ["a", "(?=a)", "pattern-changed, unproven"],
  ["^[ab]*a[ab]{30}$", "^[abc]*a[ab]{30}$", "pattern-changed, unproven"],
])("%s to %s is %s", (before, after, expected) => {
  const [old, next] = [before, after].map((pattern) => withField({ ...text, pattern }));
  const [{ rule, unproven }] = compare(old, next).changes;
  expect(unproven ? `${rule}, unproven` : rule).toBe(expected);
});

test("a report gives up on many hard patterns, and still decides a simple one after them", () => {
  const [old, next] = ["ab", "abc"].map((letters) => {
    const hard = Array.from({ length: 12 }, (_, index) => `^${index}[${letters}]*a[ab]{30}$`);
    const patterns = [...hard, `^[${letters}]+$`];
    const fields = patterns.map((pattern, index) => [`field${index}`, { ...text, pattern }]);
    return withField(object(Object.fromEntries(fields)));
  });
  expect(rulesOf(compare(old, next))).toEqual([
    ...Array(12).fill("pattern-changed"),
    "pattern-widened",
  ]);
});

test("a proof of inclusion holds for every short string, and a counter-example is one", async () => {
  const piece = fc.constantFrom(
    "a",
    "b",
    ".",
    "[^a]",
    "a*",
    "b?",
    "(a|-)+",
    "^",
    "$",
    "\\b",
    "|",
    "(?m)",
    "(?i)A",
  );
  const pattern = fc.array(piece, { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(""));
  const strings = [""];
  for (const start of strings) {
    if (start.length < 3) strings.push(...["a", "b", "A", "-", "\n"].map((last) => start + last));
  }
  await fc.assert(
    fc.property(pattern, pattern, (wanted, unwanted) => {
      const isLost = (candidate) => matches(wanted, candidate) && !matches(unwanted, candidate);
      const found = findMatch(wanted, unwanted, 0);
      return found === "none" ? !strings.some(isLost) : isLost(found.text);
    }),
    { seed: 1, numRuns: 300 },
  );
});
