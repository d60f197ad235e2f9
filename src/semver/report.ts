import { createHash } from "node:crypto";
import type { FileProblem } from "../text/yaml.ts";
import { type Bump, compareBumps, type Policy, type RuleId } from "./policy.ts";

export interface SourceFile {
  path: string;
  text: string;
}

/** A file in a tree. Equal ids mean equal content. */
export interface Blob {
  path: string;
  id: string;
}

/** Two states of a tree of files, whose content is fetched on demand. */
export interface Trees {
  base: Blob[];
  head: Blob[];
  /** Each blob's text, or why it cannot be had. */
  read(blobs: Blob[]): Promise<(string | { unreadable: string })[]>;
}

/** Starts the cause of a problem whose line is in the base's file. */
export const IN_BASE = "in the base, ";

/** An object that the old API accepts and keeps, and what the new one does with it. */
export interface Example {
  effect: "refused" | "pruned";
  object: Record<string, unknown>;
  /** Set when it is the update from this stored object to `object` that is refused. */
  previous?: Record<string, unknown>;
  /** Set when the status is written through its own endpoint, after the rest. */
  subresource?: "status";
}

export interface Change {
  rule: RuleId;
  bump: Bump;
  /** The rule's own bump, when the policy replaced it. */
  defaultBump?: Bump;
  /** The files cannot settle it, so a person should look. */
  unproven: boolean;
  /** The CRD's name. Changes without one are grouped by file. */
  crd?: string;
  version?: string;
  /** A Go package's import path. */
  package?: string;
  /** Whether it touches alpha versions only. */
  alpha: boolean;
  /** Where in the API: `spec.ports[].name`, or `Client.Get`. */
  path: string;
  /** A sentence of our own. It never holds text from the files. */
  message: string;
  /** Shortened for display. */
  before?: string;
  after?: string;
  file: string;
  /** In the head's file. Absent when that file, or the Go declaration, is gone. */
  line?: number;
  example?: Example;
  /** Set when the Go declaration is in a generated file. */
  generated?: true;
  /** Set when it holds on only some of the platforms compared, as `GOOS` or `GOOS/GOARCH`. */
  platforms?: string[];
  /** Identifies the change's whole meaning. Absent when the API itself stays the same. */
  fingerprint?: string;
}

export interface Report {
  /** Null when there are problems. */
  bump: Bump | null;
  /** Whether any of the files holds an API. */
  touched: boolean;
  /** Worst first. */
  changes: Change[];
  problems: FileProblem[];
  /** CRDs whose verdict a copy in an unchanged file could alter. */
  wantsContext: string[];
}

export type Found = Omit<Report, "bump">;

/** One report from what several analysers found, with no policy applied yet. */
export function joinReports(parts: Found[], policy?: Policy): Report {
  return buildReport(
    {
      touched: parts.some(({ touched }) => touched),
      changes: parts.flatMap(({ changes }) => changes),
      problems: parts.flatMap(({ problems }) => problems),
      wantsContext: parts.flatMap(({ wantsContext }) => wantsContext),
    },
    policy,
  );
}

/** Applies the policy to what the analysers found, and gives the verdict. */
export function buildReport(found: Found, policy: Policy = {}): Report {
  const changes = found.changes
    .map((change) => underPolicy(change, policy))
    .sort((a, b) => compareBumps(b.bump, a.bump) || Number(a.unproven) - Number(b.unproven));
  const bump = found.problems.length > 0 ? null : (changes[0]?.bump ?? "patch");
  return { bump, ...found, changes };
}

function underPolicy(change: Change, { rules, alpha = "major" }: Policy): Change {
  const byRule = rules?.[change.rule] ?? change.bump;
  const bump = change.alpha && compareBumps(byRule, alpha) > 0 ? alpha : byRule;
  return bump === change.bump ? change : { ...change, bump, defaultBump: change.bump };
}

/** Changes when the API diff does, and not with wording, layout, file names or the policy. */
export function diffDigest({ changes, problems }: Report): string {
  const fingerprints = new Set(changes.flatMap((change) => change.fingerprint ?? []));
  const unreadable = new Set(problems.map((problem) => problem.file));
  return fingerprint([[...fingerprints].sort(), [...unreadable].sort()]);
}

export function fingerprint(parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32);
}
