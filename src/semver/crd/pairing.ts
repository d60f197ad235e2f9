import { compareCrd } from "./compare/crd.ts";
import { type Finding, finding } from "./compare/finding.ts";
import { crdEssence } from "./compare/essence.ts";
import type { Copy } from "./read/documents.ts";
import { CRD_RULES } from "./rules.ts";
import { same } from "./values.ts";

/** What differs between two copies. An added or removed CRD has one side only. */
export interface Comparison {
  old?: Copy;
  next?: Copy;
  findings: Finding[];
}

export interface Pairing {
  comparisons: Comparison[];
  /** Whether a copy came or went, so that one in an unchanged file matters. */
  wantsContext: boolean;
}

/** From the surest sign that two copies are the same one to the weakest. */
const AFFINITIES: ((old: Copy, next: Copy) => boolean)[] = [
  (old, next) => old.file === next.file && old.text === next.text,
  (old, next) => old.file === next.file,
  (old, next) => old.text !== undefined && old.text === next.text,
  (old, next) => folderName(old.file) === folderName(next.file),
  () => true,
];

/** Compares all the copies of one CRD. */
export function compareCopies(base: Copy[], head: Copy[], unchanged: Copy[]): Pairing {
  const [gone, come] = [new Set(base), new Set(head)];
  const comparisons: Comparison[] = [];
  for (const belongTogether of AFFINITIES) {
    for (const old of gone) {
      const next = [...come].find((candidate) => belongTogether(old, candidate));
      if (!next) continue;
      gone.delete(old);
      come.delete(next);
      comparisons.push(comparePair(old, next));
    }
  }
  const survivors = [...head, ...unchanged];
  const established = [...head.filter((copy) => !come.has(copy)), ...unchanged];
  for (const old of gone) comparisons.push(removedCopy(old, survivors));
  for (const next of come) comparisons.push(addedCopy(next, established));
  return { comparisons, wantsContext: gone.size + come.size > 0 };
}

function comparePair(old: Copy, next: Copy): Comparison {
  const findings = compareCrd(old.crd, next.crd);
  if (findings.length === 0 && old.text && next.text && old.text !== next.text) {
    findings.push(
      finding(same(old.crd, next.crd) ? "formatting-changed" : "implicit-value-spelled", []),
    );
  }
  if (old.file !== next.file) {
    findings.push(finding("crd-moved", [], { before: old.file, after: next.file }));
  }
  return { old, next, findings };
}

/** Its users must switch to a copy that is left, so it is judged against the closest. */
function removedCopy(old: Copy, survivors: Copy[]): Comparison {
  const [closest] = survivors
    .map((next) => ({ old, next, findings: compareCrd(old.crd, next.crd).filter(isMajor) }))
    .sort((a, b) => a.findings.length - b.findings.length);
  if (closest && closest.findings.length > 0) return closest;
  const found = closest
    ? finding("crd-moved", [], { before: old.file })
    : finding("crd-removed", [], { before: old.crd.spec.names.kind });
  return { old, findings: [found] };
}

/** It takes nothing from anyone, and is new API unless another copy offers the same. */
function addedCopy(next: Copy, established: Copy[]): Comparison {
  const isDuplicate = established.some(({ crd }) =>
    compareCrd(crd, next.crd).every(({ rule }) => CRD_RULES[rule][0] === "patch"),
  );
  const found = isDuplicate
    ? finding("crd-moved", [], { after: next.file })
    : finding("crd-added", [], { after: next.crd.spec.names.kind, meaning: crdEssence(next.crd) });
  return { next, findings: [found] };
}

function isMajor({ rule }: Finding): boolean {
  return CRD_RULES[rule][0].startsWith("major");
}

function folderName(path: string): string | undefined {
  return path.split("/").at(-2);
}
