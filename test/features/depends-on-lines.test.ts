import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { parseDependsOn } from "../../src/features/depends-on/lines.ts";

const home = { owner: "acme", name: "app", url: "https://github.com/acme/app" };
const read = (text) =>
  parseDependsOn(text, home).map(({ target }) =>
    target ? `${target.owner}/${target.name}#${target.number}` : "?",
  );
const LIB = "acme/lib#7";
const URL = "https://github.com/acme/lib/pull/7";

test.each([
  [`Depends-On: ${URL}`, [LIB]],
  [`depends-on:${URL}/files#diff-1\r\n`, [LIB]],
  ["Depends-On: www.github.com/acme/lib/pull/7.", [LIB]],
  ["Text first.\n\nDEPENDS ON: acme/lib#7 (the new client, with replicas=2)", [LIB]],
  ["Depends on #3, lib#7 and other/x.js#9", ["acme/app#3", LIB, "other/x.js#9"]],
  ["Depends-On: lib=7", [LIB]],
  [`- [ ] **Depends-On:** [the client](${URL})`, [LIB]],
  [`* Depends-On: <${URL}>`, [LIB]],
  ["Depends-On: `acme/lib#7`", [LIB]],
  [`Depends-On:\n\n- ${URL}\n- #3\n\nMore text about #4.`, [LIB, "acme/app#3"]],
  ["Depends-On: #1\nDepends-On: #2", ["acme/app#1", "acme/app#2"]],
  ["Depends-On: https://review.opendev.org/c/openstack/manila/+/123", ["?"]],
  ["Depends-On: https://gitlab.example/acme/lib/pull/7", ["?"]],
  ["Depends-On: https://github.com/acme/lib/issues/7", ["?"]],
  ["Depends-On: the other PR", ["?"]],
  ["Depends-On: #3 https://review.example/9", ["acme/app#3", "?"]],
  ["Depends-On: N/A", []],
  ["Depends-On: <!-- a link, if any -->", []],
  ["Depends on the weather.", []],
  ["```\nDepends-On: #3\n```\n> Depends-On: #4\n\n<!--\nDepends-On: #5\n-->", []],
])("%j", (text, expected) => {
  expect(read(text)).toEqual(expected);
});

test("no text makes it throw, or name a number that GitHub cannot take", async () => {
  const piece = fc.constantFrom(
    "Depends-On:",
    "\n",
    " ",
    "#",
    "7",
    "99999",
    "/",
    "pull",
    "https://",
    "github.com",
    "[",
    "](",
    ")",
    "- ",
    "=",
    "a",
    "%",
    ":",
  );
  const property = fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
    for (const { target } of parseDependsOn(`Depends-On:${pieces.join("")}`, home)) {
      expect(target?.number ?? 0).toBeLessThan(2 ** 31);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
