import { describe, expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { parseCommands } from "../../src/commands/parse.ts";
import { ConfigReader } from "../../src/config/reader.ts";
import { parseDependsOn } from "../../src/features/depends-on/lines.ts";
import { features } from "../../src/features/registry.ts";
import { noteKind } from "../../src/features/release-notes/note.ts";
import { pathFilter } from "../../src/features/semver/io/path-filter.ts";
import { findReferences } from "../../src/features/tickets/references.ts";
import { Owners } from "../../src/owners/owners.ts";
import { verifyOwnersFile } from "../../src/owners/verify.ts";
import { limitMatchingTime } from "../../src/service/matching-time.ts";
import { compilePattern } from "../../src/text/regex.ts";
import { setTimeCheck } from "../../src/text/time-check.ts";

/** `FUZZ=100 npm test -- test/security/parsers` tries a hundred times as many, with that seed. */
const FUZZ = Number(process.env.FUZZ ?? 1);

const HOME = { owner: "o", name: "r", url: "https://github.com/o/r" };
const reader = new ConfigReader(features);
const readConfig = (text) => reader.effective([{ name: "config", text }]);
const fill = (piece, length) => piece.repeat(Math.floor(length / piece.length));
const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Not a measure of speed: linear work stays far below it on a busy machine, and quadratic far above. */
function withoutHanging(work) {
  const before = process.cpuUsage();
  const result = work();
  expect(process.cpuUsage(before).user / 1e6).toBeLessThan(5);
  return result;
}

const ODD = [
  "\n",
  "\r",
  "\r\n",
  " ",
  "\t",
  "\0",
  "\ufeff",
  "\u2028",
  "\u202e",
  "\ud800",
  "😀",
  "a",
  "1",
  "\\",
];
const MARKDOWN = [
  ...ODD,
  ..."`~>-*_[]()<!\"'“,.:#/=@".split(""),
  "```",
  "<!--",
  "-->",
  "<pre>",
  "<a b=",
  "\n- ",
  "\n> ",
  "\n    ",
];
const YAML = [
  ...ODD,
  ..."[]{},:#'\"|>?@".split(""),
  "\n  ",
  "\n- ",
  ": ",
  "&a ",
  "*a ",
  "<<: ",
  "!!binary ",
  "---\n",
  "__proto__",
  "constructor: ",
];

/** A short text, or one with a stretch that is repeated up to the size limit, which is what slows a parser. */
function texts(starts, pieces, size) {
  const some = (most) =>
    fc.array(fc.constantFrom(...pieces), { maxLength: most }).map((all) => all.join(""));
  const stretch = fc.oneof(
    { weight: 9, arbitrary: some(10) },
    { weight: 1, arbitrary: some(3).map((piece) => fill(piece || "a", size)) },
  );
  return fc.tuple(fc.constantFrom(...starts), some(4), stretch, some(4)).map((all) => all.join(""));
}

async function expectAlways(arbitrary, numRuns, check) {
  const property = fc.property(arbitrary, (text) => void withoutHanging(() => check(text)));
  await fc.assert(property, { seed: FUZZ, numRuns: numRuns * FUZZ, endOnFailure: true });
}

describe("any text, up to its size limit, is read without an exception or a hang", () => {
  test("as a comment, whose commands are its own lines", async () => {
    const comments = texts(
      ["/hold ", "/a\n", "recheck"],
      [...MARKDOWN, "\n/lgtm", "\nrecheck "],
      65_000,
    );
    await expectAlways(comments, 150, (text) => {
      const lines = new Set(text.replace(/^\ufeff/, "").split(/\r\n?|\n/));
      expect(parseCommands(text).filter(({ source }) => !lines.has(source))).toEqual([]);
    });
  });

  test("as a description", async () => {
    const starts = [
      "Depends-On: ",
      "Depends-On: [a](https://",
      "Depends on\n",
      "Jira: ",
      "```release-note\n",
    ];
    const pieces = [
      ...MARKDOWN,
      "#1 ",
      "o/r#2",
      "https://github.com/o/r/pull/3",
      "\n- depends on:",
      "A-1",
    ];
    await expectAlways(texts(starts, pieces, 65_000), 150, (body) => {
      const unfit = parseDependsOn(body, HOME).filter(
        ({ line, target }) => line.length > 300 || target?.number >= 2 ** 31,
      );
      expect(unfit).toEqual([]);
      findReferences({ title: body.slice(0, 256), body }, { url: HOME.url, projects: ["A"] });
      noteKind(body);
    });
  });

  test("as an OWNERS file, which has problems or approvers but never both", async () => {
    const starts = ["approvers: [", "approvers:\n- ", "filters:\n  ", "aliases:\n  a: ", ""];
    await expectAlways(
      texts(starts, [...YAML, "approvers: ", "(", "{999}"], 249_000),
      60,
      (text) => {
        const owners = new Owners(new Map([["OWNERS", text]]));
        expect(owners.problemsOf("x").length * owners.approversOf("x").length).toBe(0);
        for (const file of ["OWNERS", "OWNERS_ALIASES"]) verifyOwnersFile(file, text);
      },
    );
  });

  test("as a config, which is usable or has problems", async () => {
    const starts = ["jobs: [{ name: a, runIfChanged: ", "checks:\n  required:\n  - ", "hold: ", ""];
    await expectAlways(
      texts(starts, [...YAML, "shadow: true", "}]", "{999}"], 499_000),
      60,
      (text) => {
        const { isUsable, problems } = readConfig(text);
        expect(isUsable).toBe(problems.length === 0);
      },
    );
  });
});

test.each([
  ["a list of keywords", fill("- depends on:\n", 65_000), 0],
  ["punctuation", `Depends-On: ${fill("!", 65_000)}x`, 1],
  ["an unclosed link", `Depends-On: [a](https://${fill("a", 65_000)}`, 1],
])("Depends-On reads %s at once", (_, body, count) => {
  expect(withoutHanging(() => parseDependsOn(body, HOME))).toHaveLength(count);
});

const heavy = numbered(200, (index) => `"${index}${"[a-z]{999}".repeat(9)}"`);

test.each([
  [
    "aliases of a long text",
    `x: [&a ${fill("a", 200_000)}, ${"*a,".repeat(900)}]`,
    /aliases included/,
  ],
  ["a long list", `x: [${"a,".repeat(1001)}]`, /1000 in one list/],
  ["many needs", `jobs: [{ name: a, endpoint: b, needs: [${"c,".repeat(101)}] }]`, /100/],
  ["large patterns", `jobs: [{ name: a, endpoint: b, branches: [${heavy.join()}] }]`, /together/],
  ["a long address", `tickets: { url: "https://a${"/".repeat(600)}" }`, /500/],
])("a config with %s is refused", (_, text, cause) => {
  expect(withoutHanging(() => readConfig(text)).problems[0].cause).toMatch(cause);
});

test("an OWNERS file with large patterns is refused, and the next file starts afresh", () => {
  const filters = (patterns) =>
    `filters: {${patterns.map((one) => `${one}: { approvers: [a] }`).join()}}`;
  expect(verifyOwnersFile("a/OWNERS", filters(heavy)).problems[0].cause).toMatch(/together/);
  expect(verifyOwnersFile("a/OWNERS", filters(heavy.slice(0, 2))).problems).toEqual([]);
});

test("matching that goes on too long is stopped, and the next piece of work is not", () => {
  const { pattern } = compilePattern("a+b");
  setTimeCheck(limitMatchingTime(20));
  expect(() => {
    for (;;) pattern.test("aaa");
  }).toThrow(/Use fewer or simpler ones/);
  expect(pattern.test("ab")).toBe(true);
  setTimeCheck(() => {});
});

test.each([
  ["api", "api/v1/a.yaml", true],
  ["./api/", "api/a.yaml", true],
  ["api", "apis/a.yaml", false],
  ["api", "pkg/api/a.yaml", false],
  ["**/crds/*.{yaml,yml}", ".hidden/crds/a.yml", true],
  ["config/**", "config/a/b.yaml", true],
  ["*a*a*a*a*a*a*a*a*a*b", "a".repeat(60), false],
])("semver.paths %s on %s: %s", (glob, path, isIncluded) => {
  expect(pathFilter([glob])(path)).toBe(isIncluded);
});
