import { describe, expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { parseCommands, proseLines } from "../../src/commands/parse.ts";

const read = (markdown) =>
  parseCommands(markdown).map(({ name, words }) => [name, ...words].join("|"));

test("a command has its name, words, remaining text and line", () => {
  expect(parseCommands("Thanks!\r\n  /Hold Until v2, please. \r\nrecheck")).toEqual([
    {
      name: "hold",
      bare: false,
      words: ["Until", "v2", "please"],
      rest: "Until v2, please.",
      source: "  /Hold Until v2, please. ",
    },
    { name: "recheck", bare: true, words: [], rest: "", source: "recheck" },
  ]);
});

test.each([
  ["/LGTM.", "lgtm"],
  ["/lgtm!", "lgtm"],
  ["/lgtm, thanks", "lgtm|thanks"],
  ["/hold: flaky", "hold|flaky"],
  ["/approve cancel. I found a bug", "approve|cancel|I|found|a|bug"],
  ["/test a,b , e2e-4.19.", "test|a|b|e2e-4.19"],
  ["/test ?", "test|?"],
  ['/override "unit (1.22, linux)" “e2e aws” lint', "override|unit (1.22, linux)|e2e aws|lint"],
  ["\u00a0/test\u00a0unit\u00a0", "test|unit"],
  ["\ufeff/lgtm", "lgtm"],
  ["/kind bug <!-- or feature -->", "kind|bug"],
  ["/hold <!--\ncancel\n-->", "hold"],
  ["/hold\ncancel the launch first", "hold"],
  ["/retitle Fix `a <!-- b`", "retitle|Fix|`a|<!--|b`"],
  ["/recheck", "recheck"],
  ["Recheck: flaky DNS", "recheck|flaky|DNS"],
])("%j reads as %s", (markdown, command) => {
  expect(read(markdown)).toEqual([command]);
});

test.each([
  ["under a quotation", "> /hold\n/lgtm"],
  ["under a quoted fence", "> ```\n> /hold\n/lgtm"],
  ["under a list item", "- one\n/lgtm"],
  ["under a table", "a | b\n- | -\n1 | 2\n/lgtm"],
  ["above a rule", "/lgtm\n---"],
  ["after a fence", "```\n/hold\n```\n/lgtm"],
  ["after details", "<details>\n\nlog\n\n</details>\n/lgtm"],
  ["after an image", '<img src="a.png">\n/lgtm'],
  ["after a comment", "<!--\n/hold\n```\n-->\n/lgtm"],
  ["after a comment on its line", "<!-- note --> /lgtm"],
  ["after an empty comment", "<!-->\n/lgtm"],
  ["after pre", "<pre>\n/hold\n</pre>\n/lgtm"],
  ["after markup shown as code", "Use `<!--` or `<pre>`\n/lgtm"],
  ["after markup in a fence", "```\n<!-- <code>\n```\n/lgtm"],
  ["after a lone backtick", "it`s fine\n/lgtm\n\nit`s done"],
  ["between escaped backticks", "\\`\n/lgtm\n\\`"],
  ["above a quoted email", "/lgtm\n\nOn Monday, A <a@example.com> wrote:\n> /hold"],
  ["below a quoted email", "On Monday, A <a@example.com> wrote:\n\n> /hold\n\n/lgtm"],
  ["above an unquoted email", "/lgtm\n\nOn Monday, A ***@***.***> wrote:\n\n/hold"],
  ["above an Outlook email", "/lgtm\n________\nFrom: A <a@example.com>\nSent: Monday\n\n/hold"],
  ["above an original message", "/lgtm\n\n-----Original Message-----\n/hold"],
])("a command counts %s", (_, markdown) => {
  expect(read(markdown)).toEqual(["lgtm"]);
});

test.each([
  "please /lgtm",
  "/usr/bin/foo",
  "/approve.md",
  "/approve?",
  "// comment",
  "/ lgtm",
  "    /lgtm",
  "\t/lgtm",
  "text\n    /lgtm",
  "- /lgtm",
  "# /lgtm",
  "> /lgtm",
  "`/lgtm`",
  "```\n/lgtm",
  "~~~\n```\n/lgtm\n~~~",
  "````\n```\n/lgtm\n```\n````",
  "- ```\n  /lgtm\n  ```",
  "type `this\n/lgtm\nthere`",
  "type ``a ` b\n/lgtm``",
  "> quoted\n```\n/lgtm\n```",
  "<details>\n```\n/lgtm\n```\n</details>",
  "<!-- /lgtm -->",
  "<!--\n\n/lgtm",
  "text <!--\n/lgtm\n-->",
  "text <!--\n\n/lgtm",
  "text <!--\n--> /lgtm",
  "<!-- a --> <!--\n/lgtm\n-->",
  "<PRE lang=sh>\n\n/lgtm\n</PRE>",
  "see <code>\n/lgtm\n</code>",
  "<blockquote><blockquote>\n\n</blockquote>\n\n/lgtm\n\n</blockquote>",
  '<img alt="\n/lgtm\n">',
  "[//]: # (\n/lgtm\n)",
  "rechecking now",
  "recheck-gate",
  "recheck?",
  "please recheck",
])("%j holds no command", (markdown) => {
  expect(read(markdown)).toEqual([]);
});

describe("recheck under another line", () => {
  const wrapped = "The numbers in the second table look odd to me, so somebody had better";
  test.each([
    ["I think we should\nrecheck the logic", false],
    [`${wrapped}\nrecheck them.`, false],
    [`${wrapped}\nrecheck`, true],
    [`${wrapped} look.\nrecheck flaky DNS`, true],
    ["flaky again\nrecheck DNS timeout", true],
    ["> we should\nrecheck DNS timeout", true],
    [`/hold ${wrapped}\nrecheck DNS timeout`, true],
  ])("%j fires: %s", (markdown, fires) => {
    expect(parseCommands(markdown).some(({ bare }) => bare)).toBe(fires);
  });
});

test("prose lines leave out code, quotations and comments", () => {
  const description = [
    "Depends-On: a/b#1 <!-- or a/b#2 -->",
    "- Jira: `OSP-1`",
    "> Depends-On: a/b#3",
    "Depends-On: a/b#4",
    "",
    "    Depends-On: a/b#5",
    "- > Depends-On: a/b#6",
    "<!--",
    "Depends-On: a/b#7",
    "-->",
  ];
  expect(proseLines(description.join("\r\n"))).toEqual([
    "Depends-On: a/b#1 ",
    "- Jira: `OSP-1`",
    "Depends-On: a/b#4",
  ]);
});

describe("any Markdown", () => {
  const pieces = [
    "\n",
    "\n",
    "\n\n",
    " ",
    "    ",
    "> ",
    "- ",
    "`",
    "```",
    "<!--",
    "-->",
    "<pre>",
    "</pre>",
  ];
  const text = fc
    .array(
      fc.oneof(fc.constantFrom(...pieces), fc.constantFrom("\n/lgtm", "\nrecheck", "\\", '"', "a")),
      {
        size: "medium",
      },
    )
    .map((parts) => parts.join(""));
  const holds = (property) => fc.assert(fc.property(text, property), { seed: 1, numRuns: 500 });

  test("reads the same with CRLF and a BOM", async () => {
    await holds((markdown) => {
      expect(parseCommands(`\ufeff${markdown.replaceAll("\n", "\r\n")}`)).toEqual(
        parseCommands(markdown),
      );
    });
  });

  test.each([
    ["quoted", (markdown) => markdown.replace(/^/gm, "> ")],
    ["fenced", (markdown) => `~~~\n${markdown}\n~~~`],
    ["indented", (markdown) => markdown.replace(/^/gm, "    ")],
    ["commented out", (markdown) => `<!--\n${markdown.replaceAll("-->", " ")}\n-->`],
  ])("fires nothing once %s", async (_, wrap) => {
    await holds((markdown) => {
      expect(read(wrap(markdown))).toEqual([]);
    });
  });

  test("cannot hide a command above it", async () => {
    await holds((markdown) => {
      expect(read(`/hold\n${markdown}`)[0]).toBe("hold");
    });
  });
});
