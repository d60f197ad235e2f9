import { shorten } from "../../text/markdown.ts";
import type { FileProblem } from "../../text/yaml.ts";
import type { Policy } from "../policy.ts";
import {
  buildReport,
  type Change,
  fingerprint,
  IN_BASE,
  type Report,
  type SourceFile,
} from "../report.ts";
import type { Finding } from "./compare/finding.ts";
import { ExampleFinder } from "./example/index.ts";
import { type Comparison, compareCopies } from "./pairing.ts";
import { renewPatternBudget } from "./patterns.ts";
import type { Contents, Copy, Template } from "./read/documents.ts";
import { readSides, type Sides } from "./read/index.ts";
import { COSMETIC_RULES, CRD_RULES } from "./rules.ts";
import { canonical, distinct, without } from "./values.ts";

const MAX_SHOWN_LENGTH = 300;
const SHOWN_CONTEXT = 60;
const ALPHA = /^v\d+alpha\d*$/;

/**
 * Compares the CRDs in the changed files. When the report has `wantsContext`, call it again with
 * the `unchanged` files that `mayBeTwin` picks for those names.
 */
export function compareCrds(
  base: SourceFile[],
  head: SourceFile[],
  policy?: Policy,
  unchanged: SourceFile[] = [],
): Report {
  renewPatternBudget();
  const sides = readSides(base, head, unchanged);
  const [old, next, kept] = [byName(sides.base), byName(sides.head), byName(sides.unchanged)];
  const names = [...new Set([...old.keys(), ...next.keys()])].sort();
  const problems = findProblems(sides);
  // What cannot be read would look as if it had been added or removed.
  const isSure = ({ old, next }: Comparison): boolean => problems.length === 0 || !!(old && next);
  const pairings = names.map((name) => ({
    name,
    ...compareCopies(old.get(name) ?? [], next.get(name) ?? [], kept.get(name) ?? []),
  }));
  const templates = [...sides.base.templates, ...sides.head.templates];
  const found = pairings.flatMap(({ name, comparisons }) =>
    comparisons.filter(isSure).flatMap((comparison) => describe(name, comparison)),
  );
  const examples = new ExampleFinder();
  const changes = distinct(found, ({ identity }) => identity).map((each) =>
    withExample(each, examples),
  );
  const wanted = [
    ...pairings.flatMap(({ name, wantsContext }) => (wantsContext ? name : [])),
    ...templates.flatMap(({ name }) => (name && !(old.has(name) && next.has(name)) ? name : [])),
  ];
  return buildReport(
    {
      touched: names.length + templates.length + problems.length > 0,
      changes: problems.length > 0 ? changes : [...changes, ...templateChanges(sides, changes)],
      problems,
      wantsContext: [...new Set(wanted)],
    },
    policy,
  );
}

function byName({ copies }: Contents): Map<string, Copy[]> {
  return Map.groupBy(copies, ({ crd }) => crd.metadata.name);
}

function findProblems({ base, head, unchanged }: Sides): FileProblem[] {
  const problemsOf = (side: Contents, other: Contents): FileProblem[] => {
    const [here, kept, there] = [byName(side), byName(unchanged), byName(other)];
    const lone = side.templates.filter(({ name = "" }) => !here.has(name) && !kept.has(name));
    // What is left of a damaged CRD looks like a patch, but stands where the CRD did.
    const damaged = side.fragments.filter(({ name, file, hasGroup }) => {
      const holds = (copies: Map<string, Copy[]>): boolean | undefined =>
        copies.get(name)?.some((copy) => copy.file === file);
      return (holds(there) && !holds(here)) || (hasGroup && there.has(name) && !here.has(name));
    });
    return [...side.problems, ...lone.map(loneTemplate), ...damaged];
  };
  const inHead = problemsOf(head, base);
  const inBase = without(problemsOf(base, head), inHead, ({ file, cause }) => file + cause);
  return [
    ...inHead.map(({ file, line, cause }) => ({ file, line, cause })),
    ...inBase.map(({ file, line, cause }) => ({ file, line, cause: IN_BASE + cause })),
  ];
}

function loneTemplate({ file, firstLine, text }: Template): FileProblem {
  const line = firstLine + text.split("\n").findIndex((content) => /\{[{%]/.test(content));
  const cause = "the CRD is a template with no plain copy to judge it by; commit a rendered one";
  return { file, line, cause };
}

/** Says so when a template was edited and nothing else was, since that edit goes unjudged. */
function templateChanges({ base, head }: Sides, changes: Change[]): Change[] {
  const judged = new Set(changes.map(({ crd }) => crd));
  const [bump, message] = CRD_RULES["template-changed"];
  return without(head.templates, base.templates, ({ text }) => text)
    .filter(({ name }) => !judged.has(name))
    .map(({ name, file, firstLine }) => ({
      rule: "template-changed",
      bump,
      unproven: false,
      crd: name,
      alpha: false,
      path: ".",
      message,
      file,
      line: firstLine,
    }));
}

interface Described {
  change: Change;
  /** The same for the same finding in every copy of a CRD. */
  identity: string;
  found: Finding;
  comparison: Comparison;
}

function withExample({ change, found, comparison }: Described, examples: ExampleFinder): Change {
  const { old, next } = comparison;
  const example = change.bump === "major" && old && examples.find(found, old.crd, next?.crd);
  return example ? { ...change, example, unproven: false } : change;
}

function describe(name: string, comparison: Comparison): Described[] {
  const { old, next, findings } = comparison;
  const copy = old ?? next;
  if (!copy) return [];
  const allAlpha = copy.crd.spec.versions.every((version) => ALPHA.test(version.name));
  return findings.map((found) => {
    const { rule, path, version, keys, before, after } = found;
    const [bump, message] = CRD_RULES[rule];
    const meaning = canonical(found.meaning ?? [before, after]);
    const identity = fingerprint([rule, name, version, path, meaning]);
    const change: Change = {
      rule,
      bump: bump === "major?" ? "major" : bump,
      unproven: bump === "major?" && !found.proven,
      crd: name,
      version,
      alpha: version === undefined ? allAlpha : ALPHA.test(version),
      path,
      message,
      ...display(found),
      file: (next ?? copy).file,
      line: next?.lineOf(keys),
      fingerprint: COSMETIC_RULES.has(rule) ? undefined : identity,
    };
    return { change, identity, found, comparison };
  });
}

/** Both values on one short line each. Long ones start near where they begin to differ. */
function display({ before, after }: Finding): Pick<Change, "before" | "after"> {
  const [old = "", next = ""] = [before, after].map((value) =>
    (typeof value === "string" ? value : JSON.stringify(value))?.replace(/\s*\n\s*/g, " "),
  );
  let shared = 0;
  while (shared < old.length && old[shared] === next[shared]) shared++;
  const isLong = Math.max(old.length, next.length) > MAX_SHOWN_LENGTH;
  const start =
    isLong && shared > SHOWN_CONTEXT ? old.lastIndexOf(" ", shared - SHOWN_CONTEXT) + 1 : 0;
  const show = (text: string): string =>
    shorten(start > 0 ? `…${text.slice(start)}` : text, MAX_SHOWN_LENGTH);
  return {
    before: before === undefined ? undefined : show(old),
    after: after === undefined ? undefined : show(next),
  };
}
