import { expect, test } from "@jest/globals";
import { backportDescription, backportTitle } from "../../src/features/cherry-pick/wording.ts";
import { findReferences } from "../../src/features/tickets/references.ts";

const URL = "https://issues.example.com";

test.each([
  ["OSP-1: Fix", "", ["OSP-1"]],
  ["[release-4.1] osp-1, OSP-2 OTHER-3: Fix", "", ["OSP-1", "OSP-2"]],
  ["[OSP-1] Fix (OSP-2)", "", ["OSP-1", "OSP-2"]],
  ["utf-8: Fix like OSP-1 did", "Unlike OSP-2", []],
  ["XOSP-1: OSP-1x: OSP-0: OSP-17.1: Fix", "Jira: OSP-XXXX", []],
  ["Fix", "\ufeffJira: OSP-1\r\n- **JIRA:** osp-2, OSP-1\r\n", ["OSP-1", "OSP-2"]],
  ["Fix", `See [this](${URL}/browse/OSP-7?a=b), or https://other.example/browse/OSP-8`, ["OSP-7"]],
  ["Fix", "<!--\nJira: OSP-1\n-->\n> Jira: OSP-2\n\n```\nJira: OSP-3\n```", []],
])("%j with %j names %j", (title, body, keys) => {
  expect(findReferences({ title, body }, { projects: ["osp"], url: URL })).toEqual({
    keys,
    isOptedOut: false,
  });
});

test.each([
  ["NO-JIRA: Fix", "", true],
  ["[v1] no-issue: Fix", "", true],
  ["Fix", "Jira: NO-JIRA", true],
  ["Fix", "Without a ticket, write NO-JIRA: in the title.", false],
])("%j with %j opts out: %j", (title, body, isOptedOut) => {
  expect(findReferences({ title, body }, { projects: ["OSP"], url: URL }).isOptedOut).toBe(
    isOptedOut,
  );
});

test.each([
  ["[v2] OSP-1: Fix it", "[v1] OSP-1: Fix it"],
  ["Fixes #12, closes: a/b#3", "[v1] Fixes issue #12, closes issue: a/b#3"],
  ["Thank @ann and me@example.com", "[v1] Thank @\u200bann and me@example.com"],
  ["x".repeat(256), `[v1] ${"x".repeat(250)}…`],
])("the title %s becomes %s", (title, expected) => {
  expect(backportTitle({ title, base: "v2" }, "v1")).toBe(expected);
});

test("a release note stays inside its block, with no line that starts with a command", () => {
  const body =
    "<!--\n```release-note\nexample\n```\n-->\n```release-note\n/close\nfixes #1 for @bob\n```";
  expect(backportDescription({ number: 7, body, labels: [] })).toBe(
    "This is an automated cherry-pick of #7\n\n ```release-note\n /close\n fixes issue #1 for @bob\n ```",
  );
});

test("a backport of a PR whose note was waived needs none either", () => {
  expect(backportDescription({ number: 7, body: "", labels: ["release-note-none"] })).toMatch(
    /```release-note\n NONE\n/,
  );
});
