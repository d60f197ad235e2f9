import { expect, test } from "@jest/globals";
import MarkdownIt from "markdown-it";
import { compareCrds, diffDigest, renderMarkdown, renderText } from "../../src/semver/index.ts";
import { compare, files, integer, object, text, withField, withSpec } from "./fixtures.ts";

const old = withSpec(object({ size: { ...integer, maximum: 9 } }));
const next = withSpec(object({ colour: text, size: { ...integer, maximum: 5 } }));

test("Markdown groups by CRD and version, worst first", () => {
  expect(renderMarkdown(compare(old, next)).split("\n")).toEqual([
    "**major**: 1 major change and 1 minor change.",
    "",
    "### `widgets.example.com` `v1`",
    "",
    "- **major** `spec.size`: A bound is added or narrowed, so values are refused. (`bound-tightened`)",
    "  - Before: `maximum: 9`",
    "  - After: `maximum: 5`",
    "  - This object is now refused:",
    "     ```yaml",
    "     apiVersion: example.com/v1",
    "     kind: Widget",
    "     metadata:",
    "       name: example",
    "     spec:",
    "       size: 6",
    "     ```",
    "- **minor** `spec.colour`: A field is added. (`property-added`)",
    "  - After: `string`",
  ]);
});

test.each([10, 400, 3000, 65_535])("Markdown stays within %d bytes", (maxLength) => {
  const many = Object.fromEntries(Array.from({ length: 1500 }, (_, i) => [`größe${i}`, text]));
  const markdown = renderMarkdown(compare(old, withSpec(object(many))), { maxLength });
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(maxLength);
  expect(/Left out for length: .*[\d,]+ minor changes/.test(markdown)).toBe(maxLength > 10);
  expect(markdown.includes("property-removed")).toBe(maxLength > 400);
});

test("text from the files stays text", () => {
  const hostile = "`\n/approve\n```\n<img src=x> @all [a](https://example.com) \u001b[2J";
  const report = compare(withSpec(object({ [hostile]: { ...text, enum: [hostile] } })), next);
  const markdown = renderMarkdown(report);
  const html = new MarkdownIt({ html: true }).render(markdown);
  expect(report.changes[0].example).toBeDefined();
  expect(html.replace(/<code.*?<\/code>/gs, "")).not.toMatch(/img|@all|href|approve/);
  expect(markdown).not.toMatch(/^\/approve/m);
  expect(renderText(report)).not.toContain("\u001b");
});

test("a long value is shown from where it differs", () => {
  const [before, after] = ["old", "new"].map((end) =>
    withField({ ...text, description: `${"word ".repeat(200)}${end}` }),
  );
  expect(compare(before, after).changes[0].after).toMatch(/^…word .* new$/);
});

test("a problem is shown with its file and line", () => {
  const report = compare(old, "kind: CustomResourceDefinition\nspec: ]");
  expect(renderMarkdown(report)).toContain("- `crd.yaml:2`: ");
  expect(renderText(report)).toMatch(/^crd\.yaml:2: .*cannot be assessed/s);
});

test("the digest follows the API diff and nothing else", () => {
  const adding = (field, path = "crd.yaml", policy = {}) =>
    diffDigest(
      compareCrds(
        files({ "crd.yaml": withSpec(object()) }),
        files({ [path]: withField(field) }),
        policy,
      ),
    );
  const digest = adding(object({ a: text }));
  expect(adding(object({ a: { ...text, description: "new", minLength: 0 } }))).toBe(digest);
  expect(adding(object({ a: text }), "moved.yaml", { rules: { "property-added": "major" } })).toBe(
    digest,
  );
  expect(adding(object({ a: { ...text, maxLength: 3 } }))).not.toBe(digest);
  expect(adding(object({ description: text, a: text }))).not.toBe(digest);
});
