import semver from "semver";
import { code } from "../text/markdown.ts";
import { readModule } from "./go/layout.ts";
import { isModuleFile } from "./go/paths.ts";
import type { Bump } from "./policy.ts";
import { qualifiers, subject } from "./render.ts";
import type { Change, Report } from "./report.ts";
import type { PathFilter, Tags } from "./sources.ts";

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

/** Those of the tags that are a version, the highest first. A pre-release is no release. */
function releasesAmong(tags: string[], tagPrefix: string): string[] {
  return tags
    .filter((tag) => tag.startsWith(tagPrefix))
    .map((tag) => tag.slice(tagPrefix.length))
    .filter((version) => semver.parse(version)?.prerelease.length === 0)
    .sort(semver.rcompare)
    .map((version) => tagPrefix + version);
}

function adviceFor({ aside }: Tags, tagPrefix: string): string {
  const [highest] = releasesAmong(aside, tagPrefix);
  return highest
    ? `Name the release that this one follows, as in --since ${highest}.`
    : `Fetch the tags, or tag a first release: ${tagPrefix}v0.1.0.`;
}

export function lastRelease(tags: Tags, tagPrefix: string, since?: string): string {
  const [last] = releasesAmong(since === undefined ? tags.behind : [since], tagPrefix);
  if (last) return last;
  const example = `${tagPrefix}v1.2.3`;
  if (since !== undefined) throw new Error(`--since takes a release tag such as ${example}.`);
  throw new Error(
    `No release tag such as ${example} leads to this revision. ${adviceFor(tags, tagPrefix)}`,
  );
}

/** Where releases are tagged on branches, the last one behind a revision may be long outdated. */
export function refuseIfOvertaken(
  { previous, next }: Release,
  tags: Tags,
  tagPrefix: string,
): void {
  if (!next) return;
  const version = (tag: string): string => tag.slice(tagPrefix.length);
  // A patch release that is passed over adds no API.
  const range = `>${version(previous).replace(/\.\d+(\+.*)?$/, "")} <=${version(next)} || ${version(next)}`;
  const passed = releasesAmong(tags.aside, tagPrefix).find((tag) =>
    semver.satisfies(version(tag), range),
  );
  if (passed)
    throw new Error(
      `${next} would follow ${previous}, but another branch has released ${passed}. ${adviceFor(tags, tagPrefix)}`,
    );
}

/**
 * Go tags each module of a repository apart, with its folder as the prefix. So a release holds that
 * folder, without the Go code of the modules inside it. But a last part such as `v2` is in no prefix.
 */
export function releasedPart(
  paths: string[],
  previous: string,
  tagPrefix: string,
): { holds: PathFilter; goMod: string } {
  const root =
    paths.some((path) => path.startsWith(tagPrefix)) && tagPrefix.endsWith("/") ? tagPrefix : "";
  const modules = paths.filter(isModuleFile).map((path) => path.slice(0, -"go.mod".length));
  const versioned = `${root}v${semver.major(previous.slice(tagPrefix.length))}/`;
  const home = modules.includes(versioned) && !/v[01]\/$/.test(versioned) ? versioned : root;
  const nested = modules.includes(home) ? modules.filter((each) => each.length > home.length) : [];
  const isInModule = (path: string): boolean =>
    path.startsWith(home) && !nested.some((each) => path.startsWith(each));
  return {
    holds: (path) => (path.endsWith(".go") ? isInModule(path) : path.startsWith(root)),
    goMod: `${home}go.mod`,
  };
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
