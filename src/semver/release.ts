import { posix } from "node:path";
import semver from "semver";
import { code } from "../text/markdown.ts";
import { readModule } from "./go/layout.ts";
import { isModuleFile } from "./go/paths.ts";
import type { Bump } from "./policy.ts";
import { qualifiers, subject } from "./render.ts";
import type { Change, Report } from "./report.ts";
import type { PathFilter } from "./sources.ts";

export interface Release {
  /** The last release's tag. */
  previous: string;
  /** The tag to give the revision. Null when the change cannot be assessed. */
  next: string | null;
  /** What a maintainer should know before tagging. */
  remarks: string[];
}

const HEADINGS: [Bump, string][] = [
  ["major", "Breaking API changes"],
  ["minor", "Compatible API changes"],
];

/** The highest of the tags that are a version. A pre-release is no release. */
export function lastRelease(tags: string[], tagPrefix: string): string {
  const [highest] = tags
    .filter((tag) => tag.startsWith(tagPrefix))
    .map((tag) => tag.slice(tagPrefix.length))
    .filter((version) => semver.parse(version)?.prerelease.length === 0)
    .sort(semver.rcompare);
  if (highest) return tagPrefix + highest;
  throw new Error(
    `No release tag such as ${tagPrefix}v1.2.3 leads to this revision. Fetch the tags, or tag a first release: ${tagPrefix}v0.1.0.`,
  );
}

/**
 * Go tags each module of a repository apart, with its folder as the prefix. So a release holds that
 * folder, without the Go code of the modules inside it.
 */
export function moduleFilter(paths: string[], tagPrefix: string): PathFilter {
  const root =
    paths.some((path) => path.startsWith(tagPrefix)) && tagPrefix.endsWith("/") ? tagPrefix : "";
  const modules = paths
    .filter(isModuleFile)
    .map((path) => `${posix.dirname(path)}/`.replace(/^\.\/$/, ""));
  const nested = modules.includes(root) ? modules.filter((each) => each.length > root.length) : [];
  return (path) =>
    path.startsWith(root) &&
    !(path.endsWith(".go") && nested.some((each) => path.startsWith(each)));
}

export function describeRelease(
  { bump }: Report,
  { previous, tagPrefix, goMod = "" }: { previous: string; tagPrefix: string; goMod?: string },
): Release {
  if (!bump) return { previous, next: null, remarks: [] };
  const written = previous.slice(tagPrefix.length);
  const version = new semver.SemVer(written);
  const modulePath = readModule("go.mod", goMod)?.path;
  const majorInPath = Number(/(?:\/|^gopkg\.in\/.*\.)v(\d+)$/.exec(modulePath ?? "")?.[1] ?? 0);
  const remarks: string[] = [];
  let next: semver.SemVer;
  if (majorInPath > version.major) {
    next = new semver.SemVer(`${majorInPath}.0.0`);
  } else if (bump === "major" && version.major === 0) {
    next = version.inc("minor");
    remarks.push("Before 1.0.0, a breaking change raises the minor version.");
  } else {
    next = version.inc(bump);
  }
  if (modulePath && bump === "major" && next.major > Math.max(1, majorInPath))
    remarks.push(
      `Go needs the module path ${code(modulePath)} changed to end in v${next.major} first.`,
    );
  return {
    previous,
    next: `${tagPrefix}${written.startsWith("v") ? "v" : ""}${next.version}`,
    remarks,
  };
}

/** Markdown for release notes, with the next tag as its heading. */
export function renderNotes({ previous, next, remarks }: Release, { changes }: Report): string {
  const sections = HEADINGS.flatMap(([bump, heading]) => {
    const items = changes.filter((change) => change.bump === bump).map(item);
    return items.length > 0 ? [`### ${heading}`, items.join("\n")] : [];
  });
  const since = `${sections.length > 0 ? "API changes" : "The API has not changed"} since ${code(previous)}.`;
  return [`## ${next}`, [since, ...remarks].join(" "), ...sections].join("\n\n");
}

function item(change: Change): string {
  const { path, message, before, after } = change;
  const what = [...subject(change), ...(path === "." ? [] : [path])].map(code).join(" ");
  const notes = qualifiers(change);
  const how = before && after ? ` From ${code(before)} to ${code(after)}.` : "";
  return `- ${what}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}: ${message}${how}`;
}
