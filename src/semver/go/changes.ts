import { shorten } from "../../text/markdown.ts";
import { distinct, groupBy } from "../crd/values.ts";
import { type Change, fingerprint } from "../report.ts";
import type { Finding } from "./compare/comparison.ts";
import type { Platform } from "./read/platforms.ts";
import { GO_RULES } from "./rules.ts";

export interface PlatformFinding extends Finding {
  /** Absent when it holds on all that were compared. A system alone stands for all of its own. */
  platforms?: string[];
}

const MAX_SHOWN_LENGTH = 300;

function identify({ rule, pkg, path, meaning, before, after }: Finding): string {
  return fingerprint([rule, pkg, path, meaning ?? [before, after]]);
}

/** Joins what each group of platforms found. */
export function acrossPlatforms(results: [Platform[], Finding[]][]): PlatformFinding[] {
  const compared = results.flatMap(([platforms]) => platforms);
  const found = results.flatMap(([platforms, findings]) =>
    findings.map((each) => ({ ...each, platforms })),
  );
  return [...groupBy(found, identify).values()].map((group) => {
    const platforms = group.flatMap((each) => each.platforms);
    const others = compared.filter((each) => !platforms.includes(each));
    const system = (platform: Platform): string => platform.replace(/\/.*/, "");
    const names = platforms.map((each) =>
      others.map(system).includes(system(each)) ? each : system(each),
    );
    return { ...group[0], platforms: others.length > 0 ? [...new Set(names)] : undefined };
  });
}

function isAlpha(pkg: string): boolean {
  return /(^|\/)v\d+alpha\d*(\/|$)/.test(pkg);
}

/**
 * One edit is one change, however many types embed or expose what was edited. But an alpha package
 * cannot stand for a stable one, as its bump may be capped.
 */
export function toChanges(
  findings: PlatformFinding[],
  currentPath: (pkg: string) => string,
): Change[] {
  const edit = ({ rule, pkg, path, old, next, meaning, before, after }: Finding): string =>
    JSON.stringify([
      rule,
      isAlpha(pkg),
      path.split(".").at(-1),
      old,
      next,
      meaning ?? [before, after],
    ]);
  const ownFirst = findings.toSorted(
    (a, b) => Number(a.isPromoted ?? false) - Number(b.isPromoted ?? false),
  );
  return distinct(ownFirst, edit).map((finding) => toChange(finding, currentPath(finding.pkg)));
}

function toChange(finding: PlatformFinding, pkg: string): Change {
  const { rule, path, old, next, before, after, platforms } = finding;
  const [bump, message] = GO_RULES[rule];
  const places = [next, old].filter((place) => place !== undefined).filter(({ file }) => file);
  return {
    rule,
    bump: bump.startsWith("major") ? "major" : "minor",
    unproven: bump.endsWith("?") || (finding.unproven ?? false),
    package: pkg,
    alpha: isAlpha(pkg),
    path,
    message,
    before: before && shorten(before, MAX_SHOWN_LENGTH),
    after: after && shorten(after, MAX_SHOWN_LENGTH),
    file: places[0]?.file ?? ".",
    line: next?.file ? next.line : undefined,
    generated: (places.length > 0 && places.every(({ generated }) => generated)) || undefined,
    platforms,
    fingerprint: identify(finding),
  };
}
