import { isDeepStrictEqual } from "node:util";
import { expect, test } from "@jest/globals";
import Ajv from "ajv";
import * as fc from "fast-check";
import yaml from "js-yaml";
import { parseDocument } from "../../src/semver/crd/read/parse.ts";
import { parseRevisions } from "../../src/semver/crd/read/revisions.ts";
import { diffDigest } from "../../src/semver/index.ts";
import { compare, dump, list, object, withField } from "./fixtures.ts";

const some = (type, keywords) =>
  fc.record(
    { type: fc.constant(type), ...keywords },
    { requiredKeys: ["type"], noNullPrototype: true },
  );
const [low, high] = [fc.nat(2), fc.integer({ min: 2, max: 4 })];
const WORDS = ["", "a", "b", "ab", "a1", "abab", "B", "aaaaa"];

const schema = fc.letrec((tie) => ({
  any: fc.oneof(
    { maxDepth: 3 },
    tie("string"),
    tie("integer"),
    tie("list"),
    tie("object"),
    tie("object"),
  ),
  string: some("string", {
    minLength: low,
    maxLength: high,
    pattern: fc.constantFrom("a", "^a", "^[ab]*$", "^[a-z]+$", "^\\w*$"),
    enum: fc.subarray(WORDS, { minLength: 3 }),
  }),
  integer: some("integer", { minimum: low, maximum: high, multipleOf: fc.constantFrom(1, 2, 4) }),
  list: fc
    .tuple(some("array", { minItems: low, maxItems: high }), tie("any"))
    .map(([own, items]) => list(items, own)),
  object: fc
    .tuple(
      fc.dictionary(fc.constantFrom("p", "q", "r"), tie("any"), { noNullPrototype: true }),
      fc.subarray(["p", "q", "r"]),
    )
    .map(([fields, names]) => object(fields, { required: names.filter((name) => name in fields) })),
})).any;

/** Takes each keyword from one schema or the other, which gives a near relative of the first. */
function blend(first, second, coins) {
  if (first.type !== second.type) {
    const lighter = Object.entries(first).filter(
      ([key]) => !/^(m|enum|pattern)/.test(key) || !coins.next().value,
    );
    second = Object.fromEntries(lighter);
  }
  const result = {};
  for (const key of Object.keys({ ...first, ...second })) {
    const value = (coins.next().value ? second : first)[key];
    if (value !== undefined) result[key] = value;
  }
  if (first.items) result.items = blend(first.items, second.items, coins);
  if (!first.properties) return result;
  const fields = Object.entries({ ...second.properties, ...first.properties });
  result.properties = Object.fromEntries(
    fields.map(([name, field]) => [name, blend(field, second.properties[name] ?? field, coins)]),
  );
  return result;
}

const change = fc
  .tuple(schema, schema, fc.array(fc.boolean(), { minLength: 40, maxLength: 40 }))
  .map(([old, other, coins]) => [old, blend(old, other, coins.values())]);

function valuesOf({ type, items, properties, required }) {
  if (type === "string") return fc.constantFrom(...WORDS);
  if (type === "integer") return fc.integer({ min: -1, max: 6 });
  if (type === "array") return fc.array(valuesOf(items), { maxLength: 5 });
  const fields = Object.entries(properties).map(([name, field]) => [name, valuesOf(field)]);
  return fc.record(Object.fromEntries(fields), { requiredKeys: required });
}

/** The judge here is a validator that shares nothing with ours. */
const ajv = new Ajv({ strict: false, validateSchema: false, code: { optimize: false } });

function reversed(value) {
  if (Array.isArray(value)) return value.map(reversed).reverse();
  if (typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value)
      .map(([key, item]) => [key, reversed(item)])
      .reverse(),
  );
}

const rewrite = fc
  .record({
    indent: fc.integer({ min: 2, max: 5 }),
    flowLevel: fc.integer({ min: -1, max: 9 }),
    forceQuotes: fc.boolean(),
  })
  .map((style) => (value) => yaml.dump(reversed(value), { ...style, noRefs: true }));

test("a CRD against itself, reordered and reformatted, is patch", async () => {
  await fc.assert(
    fc.property(schema, rewrite, (field, write) => {
      const crd = withField(field);
      expect(compare(crd, crd).changes).toEqual([]);
      expect(compare(crd, write(crd)).bump).toBe("patch");
    }),
    { seed: 1 },
  );
});

test("order and formatting alter neither a change's bump nor its digest", async () => {
  await fc.assert(
    fc.property(change, rewrite, ([before, after], write) => {
      const [old, next] = [withField(before), withField(after)];
      const [plain, rewritten] = [compare(old, next), compare(old, write(next))];
      expect([rewritten.bump, diffDigest(rewritten)]).toEqual([plain.bump, diffDigest(plain)]);
    }),
    { seed: 2 },
  );
});

test("valid objects stay valid after a non-major change, and a major's examples are right", async () => {
  const seen = { minor: 0, examples: 0 };
  for (const [old, next] of await fc.sample(change, { seed: 3, numRuns: 250 })) {
    const { bump, changes } = compare(withField(old), withField(next));
    const [wasValid, isValid] = [old, next].map((field) => ajv.compile(field));
    const values = bump === "major" ? [] : await fc.sample(valuesOf(old), { seed: 4, numRuns: 40 });
    const shown = changes.flatMap(({ example }) => (example ? [example.object.spec.field] : []));
    expect(values.filter((value) => wasValid(value) && !isValid(value))).toEqual([]);
    expect(shown.filter((value) => !wasValid(value) || isValid(value))).toEqual([]);
    seen.minor += Number(bump === "minor" && values.some((value) => wasValid(value)));
    seen.examples += shown.length;
  }
  expect(Math.min(seen.minor, seen.examples)).toBeGreaterThan(25);
});

test("parsing shared text once gives what parsing each side gives", async () => {
  const prose = "first: line\nsecond:\n  - line\n\n# no comment\n";
  const block = object({
    p: list({ enum: ["a", "b"], description: prose }),
    q: { description: "a: b ".repeat(30) },
  });
  const padding = `# ${"-".repeat(20_000)}\n`;
  const lines = yaml
    .dump(withField(object({ a: block, b: block })), { noRefs: true, noArrayIndent: true })
    .split("\n");
  const content = fc.constantFrom(
    "new: 1",
    "type: x",
    "- item",
    "text",
    "# c",
    "",
    'k: "open',
    'close"',
    "k: |+",
    "k: [",
    "]",
    "k:",
    "? k",
    ": v",
    "\tk: 1",
    "...",
  );
  const inserted = fc.tuple(fc.integer({ min: -4, max: 4 }), content);
  const edit = fc.tuple(fc.nat(lines.length - 2), fc.nat(2), fc.array(inserted, { maxLength: 2 }));
  const edited = ([at, removed, additions]) => {
    const margin = (shift) => " ".repeat(Math.max(lines[at].search(/\S/) + shift, 0));
    const added = additions.map(([shift, line]) => margin(shift) + line);
    return padding + lines.toSpliced(at, removed, ...added).join("\n");
  };
  let shortcuts = 0;
  await fc.assert(
    fc.property(edit, fc.option(edit, { freq: 2 }), (one, other) => {
      const texts = [edited(one), edited(other ?? [0, 0, []])];
      const values = parseRevisions(...texts);
      shortcuts += Number(values !== undefined);
      return !values || isDeepStrictEqual(values, texts.map(parseDocument));
    }),
    { seed: 5, numRuns: 1000 },
  );
  expect(shortcuts).toBeGreaterThan(100);
});

test("a schema whose smallest object is huge gets no example", () => {
  const nested = (leaf, wrap) => Array.from({ length: 12 }).reduce(wrap, leaf);
  const wraps = [
    (inner) => list(inner, { minItems: 50 }),
    (inner) => object({ p: list(inner, { default: Array.from({ length: 50 }, () => ({})) }) }),
  ];
  for (const wrap of wraps) {
    const report = compare(dump(withField(nested(object(), wrap))), withField({ type: "string" }));
    expect(report.changes.map(({ rule, example }) => [rule, example])).toEqual([
      ["type-changed", undefined],
    ]);
  }
});
