import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { mergeLayers, parseLayer } from "../../src/config/layers.ts";
import { ConfigReader } from "../../src/config/reader.ts";
import { features } from "../../src/features/registry.ts";
import { describeProblem } from "../../src/text/yaml.ts";

const reader = new ConfigReader(features);
const files = (...texts) =>
  texts.map((text, index) => ({ name: index < texts.length - 1 ? "org" : "repo", text }));
const parse = (...texts) => reader.parse(files(...texts));

test.each([
  ["CRLF", "semver:\r\n  label: always\r\n"],
  ["a BOM", "\uFEFFsemver:\n  label: always"],
  [
    "a document marker and an empty section",
    "---\nhold:\n  # enabled: false\nsemver: { label: always }",
  ],
  ["anchors and merge keys", "semver:\n  <<: &base { label: always }"],
])("a file with %s reads like a clean one", (_name, text) => {
  expect(parse(text)).toEqual(parse("semver: { label: always }"));
  expect(parse(text).settings.semver.label).toBe("always");
});

test.each([
  ["semver:\n  label: never", /^repo:2: semver\.label: expected touched or always, not "never"/],
  ["lgtm: no", /^repo:1: lgtm: .*not "no"; to turn it on or off, write true or false/],
  ["checks:\n  optional:\n  # - x", /^repo:2: .*no value; give it a list, or remove it/],
  ["trust: { apps: renovate }", /expected a list, not "renovate"; put it in \[brackets\]/],
  ["mergeRules: [{ milestone: 1.30 }]", /expected text, not 1.3; put it in quotes/],
  ["size: { s: '3' }", /expected a number, not "3"; leave out the quotes/],
  ["jobs: [{ workflow: a.yml }]", /jobs\[0\]\.name: this key is missing/],
  ["approve: { survives_push_: never }", /did you mean survivesPush\?/],
  ["hold: true\n\nsemvar: {}", /^repo:3: semvar: unknown key; did you mean semver\?/],
  ["approve:\n  colour: red", /^repo:2: approve\.colour: unknown key; the keys here are enabled, /],
  ["trust:\n  apps:\n    - renovate\n    - [x]", /^repo:4: trust\.apps\[1\]: /],
  ["semver:\n  rules:\n    no-such-rule: minor", /^repo:3: semver\.rules.*no-such-rule/],
  ["semver:\n\tlabel: always", /^repo:2: .*tab/],
  ["hold: false\nhold: true", /^repo:2: duplicated/],
  ["- hold", /^repo:1: The file must be a map/],
  ["a: &a [*a]", /^repo:1: The limit is/],
  [{ unreadable: "it is not UTF-8 text" }, /^repo:1: .*not UTF-8/],
])("%j is told by line and key", (text, message) => {
  const { settings, problems } = parse(text);
  expect(settings).toBeUndefined();
  expect(describeProblem(problems[0])).toMatch(message);
});

test("an alias bomb is refused", () => {
  const levels = Array.from(
    { length: 30 },
    (_, n) => `l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`).join()}]`,
  );
  expect(parse(["l0: &l0 x", ...levels].join("\n")).problems[0].cause).toMatch(/limit/);
});

test("a problem is blamed on the file that has it", () => {
  const { problems } = parse("semver:\n  alpha: huge", "semver:\n  label: always");
  expect(problems).toMatchObject([{ file: "org", line: 2 }]);
});

test("maps merge, jobs merge by name, and other lists replace", () => {
  const layers = files(
    "checks: { required: [a], optional: [b] }\njobs: [{ name: unit, workflow: u.yml }, { name: e2e }]",
    "checks: { required: [c] }\njobs: [{ name: unit, manual: true }]",
  ).map(parseLayer);
  expect(mergeLayers(layers)).toEqual({
    checks: { required: ["c"], optional: ["b"] },
    jobs: [{ name: "e2e" }, { name: "unit", workflow: "u.yml", manual: true }],
  });
});

test("a broken config falls back to the last valid one, and without one is unusable", () => {
  const kept = reader.effective(files("hold: 3"), files("lgtm: false"));
  expect(kept.isUsable).toBe(true);
  expect(kept.features.map(({ name }) => name)).not.toContain("lgtm");
  expect(reader.effective(files("hold: 3"), []).isUsable).toBe(false);
});

test.each(["yes", "'true'", "true\nnope: 1"])(
  "shadow: %j breaks the file, and is obeyed",
  (value) => {
    const { problems, settings } = reader.effective(files(`shadow: ${value}`), files("hold: true"));
    expect([problems.length, settings.shadow]).toEqual([1, true]);
  },
);

test("any document gives settings or problems, never an exception", async () => {
  const keys = fc.constantFrom(
    ...features.map(({ name }) => name),
    "shadow",
    "enabled",
    "name",
    "__proto__",
  );
  const document = fc.object({ key: keys, maxDepth: 3 }).map((value) => JSON.stringify(value));
  const property = fc.property(fc.oneof(document, fc.string()), document, (shared, own) => {
    const { settings, problems } = parse(shared, own);
    expect(settings === undefined).toBe(problems.length > 0);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
