import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { Owners } from "../../src/owners/owners.ts";
import { verifyOwnersFile } from "../../src/owners/verify.ts";

const root = (text) => new Owners(new Map([["OWNERS", text]]));

test.each([
  ["\ufeffapprovers:\r\n- Ann\r\n- bob", ["ann", "bob"]],
  ["approvers:\n  - @Ann # lead\n  - '@bob'\n", ["ann", "bob"]],
  ["approvers: [@ann, @bob]", ["ann", "bob"]],
  ["approvers: [\n  ann,\n  bob,\n]\n", ["ann", "bob"]],
  ["approvers:\n\u00a0\u00a0-\u00a0ann\u00a0\n", ["ann"]],
  ["approvers: [007, 1e3, 0x1f, 2024-01-01]", ["007", "0x1f", "1e3", "2024-01-01"]],
  ["approvers: [no, null, true]", ["no", "null", "true"]],
  ["approvers:\n- ann\n-\n- ~\n- ''\nreviewers:\nlabels: null\noptions:\nfilters: {}", ["ann"]],
  ["", []],
  ["# nobody yet\n", []],
  ["---\napprovers: [ann]\n---\n", ["ann"]],
  ["Approvers: [ann]\ncomponent: {any: [thing]}", ["ann"]],
  ["reviewers: &all [ann]\napprovers: *all", ["ann"]],
  ["base: &base {approvers: [ann]}\nfilters:\n  '.*':\n    <<: *base", ["ann"]],
  ["approvers: [old]\napprovers: [ann]", ["ann"]],
  ["__proto__: {approvers: [eve]}\nconstructor: x\napprovers: [constructor]", ["constructor"]],
  ["filters:\n  '^[@x]$':\n    approvers:\n    - @ann", ["ann"]],
])("%j names %j", (text, approvers) => {
  const owners = root(text);
  expect(owners.problemsOf("@")).toEqual([]);
  expect(owners.approversOf("@")).toEqual(approvers);
});

const many = (count, item) => Array.from({ length: count }, (_, index) => item(index)).join("");
const bomb = `a0: &a0 [x]\n${many(30, (i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]\n`)}`;

test.each([
  ["# team\napprovers: ann", 2, 'approvers must be a list with "- "'],
  ["approvers:\n  -ann", 1, 'not the text "-ann"'],
  ["- ann\n- bob", 1, 'must hold keys such as "approvers:", not a list'],
  ["approvers:\n- ann\n- name: bob", 3, "must be a name, not a map"],
  ["approvers:\n- ann, bob", 2, '"ann, bob" is not one name'],
  ["approvers:\n- ann\n  - bob", 2, "evenly indented"],
  [
    "approvers:\n- ann\nfilters:\n  '*.go':\n    approvers: [bob]",
    4,
    "not a Go regular expression",
  ],
  ["filters:\n  '(?=x)': {}", 2, "not a Go regular expression"],
  ["filters:\n  x: [ann]", 2, 'the filter "x" must hold keys'],
  ["options:\n  no_parent_owners: ture", 2, "true or false"],
  ["options:\n- no_parent_owners: true", 1, "options must hold keys"],
  ["approvers:\n<<<<<<< HEAD\n- ann\n=======\n- bob\n>>>>>>> main", 2, "merge conflict"],
  ["approvers:\n  - ann\n\t- bob", 3, "not tabs"],
  ["approvers:\n\t- ann\n\t- bob", 2, "not tabs"],
  ["```yaml\napprovers: [ann]\n```", 1, "code fence"],
  ["approvers: [ann", 1, "not valid YAML"],
  ["approvers: [ann]\n---\noptions: {no_parent_owners: true}", 2, "second YAML document"],
  ["a\0p\0", 1, "UTF-8"],
])("%j is broken on line %i", (text, line, cause) => {
  const owners = root(text);
  expect(owners.problemsOf("x")).toEqual([
    { file: "OWNERS", line, cause: expect.stringContaining(cause) },
  ]);
  expect(owners.approversOf("x")).toEqual([]);
});

test.each([
  ["250,000 characters", "#".repeat(250_001)],
  ["200 filters", `filters:\n${many(201, (i) => `  f${i}:\n`)}`],
  [
    "20,000 names",
    `a: &a [${many(500, () => "x,")}]\nfilters:\n${many(50, (i) => `  f${i}: {approvers: *a}\n`)}`,
  ],
  ["repeats too much", `filters: {'${"[ab]{1000}[cd]{1000}".repeat(6)}': {}}`],
  ["must be a name", `${bomb}approvers: *a30`],
])("a file past a limit is refused: %s", (cause, text) => {
  expect(root(text).problemsOf("x")[0].cause).toContain(cause);
});

test("the way a list is written does not change it", async () => {
  const login = fc.oneof(
    fc.stringMatching(/^[a-z0-9][a-z0-9-]{0,8}$/),
    fc.constantFrom("null", "no", "007"),
  );
  const style = fc.record({
    spell: fc.constantFrom(
      (name) => name,
      (name) => `@${name}`,
      (name) => `"${name.toUpperCase()}"`,
    ),
    indent: fc.constantFrom("", "  ", "    ", undefined),
    start: fc.constantFrom("", "\ufeff", "---\n", "# who @ what\n\n"),
    newline: fc.constantFrom("\n", "\r\n", " \n", " # note\n"),
    end: fc.constantFrom("", "\n", "\n\n...\n"),
  });
  await fc.assert(
    fc.property(fc.uniqueArray(login), style, (logins, { spell, indent, start, newline, end }) => {
      const names = logins.map(spell);
      const list =
        indent === undefined
          ? ` [${names.join(", ")}]`
          : names.map((name) => `\n${indent}- ${name}`).join("");
      const owners = root(`${start}approvers:${list}${end}`.replaceAll("\n", newline));
      expect([owners.problemsOf("x"), owners.approversOf("x")]).toEqual([[], logins.toSorted()]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("any text either reads or blocks, with a line that exists", async () => {
  const keys = [
    "approvers:",
    "filters:",
    "options:",
    "aliases:",
    "no_parent_owners:",
    "<<:",
    "__proto__:",
  ];
  const piece = fc.constantFrom(
    ...keys,
    ..."\n\n\n  \t[]{},'\"@#?|%(a".split(""),
    "- ",
    "&a ",
    "*a",
    "!!map ",
    "---",
  );
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 25, size: "max" }), (pieces) => {
      const text = pieces.join("");
      const owners = root(text);
      expect(owners.problemsOf("x").length * owners.approversOf("x").length).toBe(0);
      for (const file of ["OWNERS", "OWNERS_ALIASES"]) {
        for (const { line } of verifyOwnersFile(file, text).problems) {
          expect(text.split("\n")[line - 1]).toBeDefined();
        }
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});
