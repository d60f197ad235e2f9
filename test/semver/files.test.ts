import { describe, expect, test } from "@jest/globals";
import { compareCrds, MAX_FILE_BYTES, mayBeTwin, mayHoldCrd } from "../../src/semver/index.ts";
import {
  compare,
  crd,
  dump,
  files,
  integer,
  object,
  rulesOf,
  text,
  withField,
  withSpec,
} from "./fixtures.ts";

const NAME = "widgets.example.com";
const big = withSpec(object({ size: integer, colour: text }));
const small = withSpec(object({ size: integer }));
const gadget = crd({}, { kind: "Gadget", plural: "gadgets" });
const helm = (value) =>
  `{{- if .Values.crds }}\n${dump(value).replace("metadata:\n", 'metadata:\n  labels:\n    {{- include "labels" . }}\n')}{{- end }}\n`;
const trees = (base, head, unchanged = {}) =>
  compareCrds(files(base), files(head), {}, files(unchanged));

describe("a CRD is found and judged alike", () => {
  test.each([
    ["in indented JSON", (value) => JSON.stringify(value, null, 2), '"colour"'],
    ["in JSON with tabs", (value) => JSON.stringify(value, null, "\t"), '"colour"'],
    ["in JSON on one line", (value) => JSON.stringify(value), "{"],
    [
      "in a List",
      (value) => dump({ apiVersion: "v1", kind: "List", items: [gadget, value] }),
      "colour:",
    ],
    [
      "in a JSON List",
      (value) => JSON.stringify({ kind: "List", items: [gadget, value] }, null, 4),
      '"colour"',
    ],
    [
      "among other documents",
      (value) => `# x\n---\n${dump(gadget)}--- # y\n${dump(value)}---\n---`,
      "colour:",
    ],
    ["beside YAML that does not parse", (value) => `a: [\n---\n${dump(value)}`, "colour:"],
    [
      "with CRLF and a byte order mark",
      (value) => `\uFEFF---\n${dump(value)}`.replaceAll("\n", "\r\n"),
      "colour:",
    ],
    [
      "in files joined with their byte order marks",
      (value) => `kind: A\n\uFEFF---\n\uFEFF${dump(value)}`,
      "colour:",
    ],
    [
      "between end-of-document markers",
      (value) => `kind: A\n...\n${dump(value)}...\n%YAML 1.1\n---\nkind: B\n`,
      "colour:",
    ],
    ["with braces in a comment", (value) => `# {{ .Values.x }}\n${dump(value)}`, "colour:"],
  ])("%s", (_, write, expectedLine) => {
    const { changes, problems } = compare(write(small), write(big));
    expect(problems).toEqual([]);
    expect(changes).toMatchObject([{ rule: "property-added", path: "spec.colour" }]);
    expect(write(big).split("\n")[changes[0].line - 1]).toContain(expectedLine);
  });

  test("with carriage returns for line ends", () => {
    const write = (value) => `kind: A\n---\n${dump(value)}`.replaceAll("\n", "\r");
    expect(rulesOf(compare(write(small), write(big)))).toEqual(["property-added"]);
  });

  test.each([
    ["yes for true", "served: true", "served: yes"],
    ["an octal number", "default: 420", "default: 0644"],
    ["an anchor and a merge", "type: integer", "<<: &whole {type: integer}"],
    ["a bracket that closes at the margin", "type: integer", "<<: {\n  type: integer\n}"],
    ["a null keyword", "scope: Namespaced", "scope: Namespaced\n  conversion:"],
  ])("with %s, as kubectl reads it", (_, plain, other) => {
    const source = dump(withField({ ...integer, default: 420 }));
    expect(rulesOf(compare(source, source.replace(plain, other)))).toEqual(["formatting-changed"]);
  });
});

test.each([
  ["a kustomize patch", dump({ ...crd(), spec: { conversion: { strategy: "Webhook" } } })],
  [
    "an old kustomize patch",
    dump({ ...crd(), apiVersion: "apiextensions.k8s.io/v1beta1", spec: undefined }),
  ],
  [
    "a patch of the versions",
    dump({ ...crd(), spec: { versions: [{ name: "v1", served: false }] } }),
  ],
  [
    "a test's assertion",
    dump({ ...crd({ scope: undefined, versions: undefined }), status: { storedVersions: ["v1"] } }),
  ],
  ["a kustomization", "patches:\n- target:\n    kind: CustomResourceDefinition\n  path: [\n"],
  ["a sample resource", "apiVersion: example.com/v1\nkind: Widget\n"],
  ["a ConfigMap that holds one", dump({ kind: "ConfigMap", data: { crd: dump(crd()) } })],
  [
    "a template that refers to one",
    "kind: Policy\n{{ if .Values.x }}\nmatch:\n  kind: CustomResourceDefinition\n  names: []\n",
  ],
  ["an empty file", " "],
])("%s is not an API", (_, content) => {
  expect(compare(undefined, content)).toEqual({
    bump: "patch",
    touched: false,
    changes: [],
    problems: [],
    wantsContext: [],
  });
});

describe("a CRD that cannot be read", () => {
  const source = dump(small);
  const bomb = Array.from(
    { length: 30 },
    (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}, *a${i}]\n`,
  );
  test.each([
    ["bad YAML", source.replace("  scope", "\tscope"), 10, /tab/],
    ["bad YAML in a later document", `a: 1\n---\n${source}  group: again\n`, 26, /duplicated/],
    ["a missing document separator", `kind: Namespace\n${source}`, 3, /duplicated/],
    ["a no-break space", source.replace("scope: ", "scope:\u00a0"), 11, /no-break space/],
    ["a merge conflict", source.replace("  scope", "<<<<<<< HEAD\n  scope"), 11, /mapping/],
    ["cut-off JSON", JSON.stringify(small).slice(0, -9), 2, /end of the stream/],
    [
      "cut-off JSON with braces in its text",
      `${JSON.stringify({ ...small, note: "{{ .Values.x }}" }).slice(0, -1)}\n`,
      1,
      /template/,
    ],
    ["a cut-off file", source.slice(0, source.indexOf("  names")), 5, /incomplete/],
    ["no versions", dump(crd({ versions: undefined })), 5, /spec.versions must be set/],
    [
      "a keyword of the wrong type",
      dump(withField({ ...text, required: true })),
      24,
      /field.required must be a list/,
    ],
    ["a misspelt scope", dump(crd({ scope: "namespaced" })), 10, /Namespaced or Cluster/],
    ["the v1beta1 layout", source.replace("io/v1", "io/v1beta1"), 1, /v1beta1/],
    ["a template with no plain copy", helm(small), 1, /template/],
    ["a template that is valid YAML", source.replace("Namespaced", "{{ scope }}"), 10, /template/],
    ["UTF-16", Buffer.from(`\uFEFF${source}`, "utf16le").toString(), 1, /UTF-16/],
    ["an alias bomb", `${source}a0: &a0 [x]\n${bomb.join("")}`, 1, /aliases expand/],
    ["an alias to itself", `${source}a: &a [*a]\n`, 1, /aliases nest/],
    ["deep nesting", `${source}a: ${"[".repeat(9000)}`, 24, /depth/i],
    ["too large a file", source + "#".repeat(MAX_FILE_BYTES), 1, /50 MiB/],
  ])("gives no bump for %s", (_, content, line, cause) => {
    expect(compare(source, content)).toMatchObject({
      bump: null,
      touched: true,
      changes: [],
      problems: [{ file: "crd.yaml", line, cause: expect.stringMatching(cause) }],
    });
  });

  test("says when it is the base that is broken", () => {
    expect(compare(`${source}[`, source).problems[0].cause).toMatch(/^in the base/);
  });
});

describe("copies of a CRD", () => {
  test("give each finding once", () => {
    const report = trees(
      { "api/w.yaml": big, "config/w.yaml": big },
      { "api/w.yaml": small, "config/w.yaml": small },
    );
    expect(report).toMatchObject({ changes: [{ rule: "property-removed" }], wantsContext: [] });
  });

  test("in release channels are each compared with themselves, even when they move", () => {
    const base = { "a/experimental/w.yaml": big, "a/standard/w.yaml": small };
    const head = {
      "b/standard/w.yaml": `# x\n${dump(small)}`,
      "c/experimental/w.yaml": `# x\n${dump(big)}`,
    };
    expect(trees(base, head).bump).toBe("patch");
  });

  test("are followed from a bundle into files of their own", () => {
    const report = trees(
      { "all.yaml": `${dump(gadget)}---\n${dump(big)}` },
      { "w.yaml": small, "g.yaml": gadget },
    );
    expect(rulesOf(report)).toEqual(["property-removed", "crd-moved", "crd-moved"]);
  });

  test.each([
    ["deleting one", { "a.yaml": big }, {}, big, "crd-removed", "crd-moved"],
    ["deleting the fuller one", { "a.yaml": big }, {}, small, "crd-removed", "property-removed"],
    ["adding one", {}, { "a.yaml": big }, big, "crd-added", "crd-moved"],
    ["adding a different one", {}, { "a.yaml": small }, big, "crd-added", "crd-added"],
  ])("%s depends on the unchanged ones", (_, base, head, twin, alone, withTwin) => {
    expect(trees(base, head)).toMatchObject({ changes: [{ rule: alone }], wantsContext: [NAME] });
    expect(rulesOf(trees(base, head, { "b.yaml": twin, "c.yaml": gadget }))).toEqual([withTwin]);
  });
});

describe("a Helm template", () => {
  test("is judged through its plain twin", () => {
    const report = trees(
      { "t.yaml": helm(big), "w.yaml": big },
      { "t.yaml": helm(small), "w.yaml": small },
    );
    expect(report).toMatchObject({
      problems: [],
      changes: [{ rule: "property-removed", file: "w.yaml" }],
    });
  });

  test.each([
    ["in Jinja", `{% if crds %}\n${dump(big)}{% endif %}\n`],
    ["with an action inside a value", dump(big).replace("Namespaced", "x{{ $a }}: {{ $b }}")],
  ])("may be written %s", (_, template) => {
    expect(trees({}, { "t.yaml": template }, { "w.yaml": big }).problems).toEqual([]);
  });

  test("asks for a twin that did not change", () => {
    const sides = [{ "t.yaml": helm(big) }, { "t.yaml": `# note\n${helm(big)}` }];
    expect(trees(...sides)).toMatchObject({ bump: null, wantsContext: [NAME] });
    expect(rulesOf(trees(...sides, { "w.yaml": big }))).toEqual(["template-changed"]);
  });
});

test.each([
  ["config/crd/bases/example.com_widgets.yaml", true, true],
  ["charts/x/templates/Widget-crd.YML", true, true],
  ["dist/install.yaml", true, true],
  ["config/crd/bases/example.com_gadgets.json", true, false],
  ["config/crd/gadgets.crd.yaml", true, false],
  ["vendor/example.com/widgets.yaml", false, false],
  ["pkg/testdata/widgets.yaml", true, true],
  ["api/widgets.go", false, false],
])("%s: may hold a CRD %s, may be a twin %s", (path, holds, twin) => {
  expect([mayHoldCrd(path), mayBeTwin(path, NAME)]).toEqual([holds, twin]);
});
