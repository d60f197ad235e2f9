import { expect, test } from "@jest/globals";
import { noteKind } from "../../src/features/release-notes/note.ts";
import { generatedBy } from "../../src/features/size/generated.ts";
import { saysWip } from "../../src/features/wip/wip.ts";

test.each([
  ["*.pb.go linguist-generated", "a/b.pb.go", true],
  ["*.pb.go linguist-generated", "a/bxpb.go", false],
  ["\ufeff*.gen\ttext linguist-generated=true\r\n", "a.gen", true],
  ["# *.go linguist-generated", "a.go", false],
  ["*.go linguist-vendored", "a.go", false],
  ["/go.sum linguist-generated", "go.sum", true],
  ["/go.sum linguist-generated", "a/go.sum", false],
  ["gen/* linguist-generated", "gen/a/b", false],
  ["gen/** linguist-generated", "gen/a/b", true],
  ["**/zz_*.go linguist-generated", "zz_a.go", true],
  ["a/**/v[0-9]/?.go linguist-generated", "a/b/c/v1/x.go", true],
  ['"my docs/*" linguist-generated', "my docs/a", true],
  ["c++/* linguist-generated", "c++/a", true],
  ["gen/** linguist-generated\ngen/own.go -linguist-generated", "gen/own.go", false],
  ["gen/** linguist-generated\nown.go linguist-generated=false", "gen/own.go", false],
  [`${"*a".repeat(30)}b linguist-generated`, "a".repeat(200), false],
])(".gitattributes %j calls %s generated: %s", (text, path, expected) => {
  expect(generatedBy(new Map([[".gitattributes", text]]))(path)).toBe(expected);
});

test(".generated_files names files by path, name and prefix", () => {
  const text = "# Made\nfile-prefix zz_\nfile-name\tBUILD\r\npath a/b\npath-prefix vendor/\n";
  const generated = ["x/zz_a.go", "x/BUILD", "a/b", "vendor/x"];
  const paths = [...generated, "zz_/a.go", "BUILD.md", "a/bc", "x/vendor/y"];
  expect(paths.filter(generatedBy(new Map([[".generated_files", text]])))).toEqual(generated);
});

test.each([
  ["No block.", "missing"],
  ["```release-note\r\n\r\n```", "missing"],
  ["```release-note\n<!-- Write it here -->\n```", "missing"],
  ["<!--\n```release-note\nAn example\n```\n-->", "missing"],
  ["<!-- ```release-note\nx\n``` -->\n```release-note\r\nNONE\r\n```", "none"],
  ['```release-note "None."```', "none"],
  ["```release-note\nNo longer crashes.\n```", "note"],
  ["```release-note\n修正\n```", "note"],
  ["```release-note\nACTION REQUIRED: migrate.\n```", "action-required"],
])("the release note in %j is %s", (body, kind) => {
  expect(noteKind(body)).toBe(kind);
});

test("a title says WIP only with its first word", () => {
  const unfinished = ["WIP", "[wip] x", "WIP: x", " 🚧 WIP x", "(WIP)x"];
  expect([...unfinished, "Wipe it", "Drop WIP", "修正 WIP"].filter(saysWip)).toEqual(unfinished);
});
