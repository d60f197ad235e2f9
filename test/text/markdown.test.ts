import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import MarkdownIt from "markdown-it";
import { code, codeBlock, link } from "../../src/text/markdown.ts";
import { matchesWildcard } from "../../src/text/wildcard.ts";

const markdown = new MarkdownIt({ html: true });
const hostile = fc
  .array(
    fc.constantFrom("`", "```", "\n", "\r", " ", "/approve", "@ann", "<b>", "](x)", ")", "\\", "a"),
  )
  .map((parts) => parts.join(""));
const inlineTypes = (text) =>
  markdown.parse(text, {}).flatMap(({ children }) => (children ?? []).map(({ type }) => type));

test("any text in code() is one code span", async () => {
  const property = fc.property(hostile, (text) => {
    expect(inlineTypes(`x ${code(text)} y`)).toEqual(["text", "code_inline", "text"]);
  });
  await fc.assert(property, { seed: 1 });
});

test("any text in codeBlock() is one fence, with no line that Prow would obey", async () => {
  const property = fc.property(hostile, (text) => {
    expect(markdown.parse(codeBlock(text), {}).map(({ type }) => type)).toEqual(["fence"]);
    expect(codeBlock(text)).not.toMatch(/^\//m);
  });
  await fc.assert(property, { seed: 1 });
});

test("any address in link() is one link, if it is a web address", async () => {
  const property = fc.property(hostile, (text) => {
    expect(inlineTypes(link("x", `https://ci.example/${text}`))).toEqual([
      "link_open",
      "text",
      "link_close",
    ]);
  });
  await fc.assert(property, { seed: 1 });
  expect(link("x", "javascript:alert(1)")).toBe("x");
});

test.each([
  ["test (a, b)", "test (a, b)", true],
  ["codecov/*", "codecov/patch/unit", true],
  ["*e2e*", "ci/e2e-aws", true],
  ["a*a", "a", false],
  ["main", "maintenance", false],
  ["release-1.*", "release-1x2", false],
])("the wildcard %s against %s", (pattern, text, matches) => {
  expect(matchesWildcard(pattern, text)).toBe(matches);
});
