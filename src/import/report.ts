import { plural, series } from "../text/markdown.ts";
import type { Node, Place } from "./source.ts";

const HEADINGS = {
  todo: "To do before you switch",
  dropped: "Not carried over",
  differs: "What works differently",
};
const MAX_SKIPPED_SHOWN = 5;
const MAX_REPOSITORIES_SHOWN = 20;

export interface Finding {
  kind: keyof typeof HEADINGS;
  message: string;
  places: Place[];
}

export interface Report {
  /** Null if only what applies to every repository was imported. */
  repository: string | null;
  /** The others that the files name. Their settings are left out. */
  otherRepositories: string[];
  files: { file: string; format: string }[];
  /** Files in the given folders that are of no format known here. */
  skipped: string[];
  findings: Finding[];
}

/** Says each thing once, with all the places that it concerns. */
export class Findings {
  readonly #byMessage = new Map<string, Finding>();

  add(kind: Finding["kind"], message: string, at?: Node | Place): void {
    const finding = this.#byMessage.get(message) ?? { kind, message, places: [] };
    this.#byMessage.set(message, finding);
    if (at) finding.places.push("place" in at ? at.place : at);
  }

  list(): Finding[] {
    return [...this.#byMessage.values()].map((finding) => ({
      ...finding,
      places: [...new Map(finding.places.map((place) => [JSON.stringify(place), place])).values()],
    }));
  }
}

export function reportAsText(report: Report): string {
  const sections = Object.entries(HEADINGS).flatMap(([kind, heading]) => {
    const lines = report.findings.filter((each) => each.kind === kind).flatMap(findingLines);
    return lines.length > 0 ? [heading, ...lines].join("\n") : [];
  });
  return [summary(report), ...sections].join("\n\n");
}

function summary({ repository, otherRepositories: others, files, skipped }: Report): string {
  const formats = series([...new Set(files.map(({ format }) => format))]);
  const read = `Read ${plural(files.length, "file")} (${formats})`;
  const names = series(others, "or", MAX_REPOSITORIES_SHOWN);
  return [
    repository ? `${read} for ${repository}.` : `${read}.`,
    others.length > 0 &&
      (repository
        ? `What concerns only other repositories is left out: the files name ${others.length}.`
        : `Only what applies to every repository was imported. Add --repo with ${names}.`),
    skipped.length > 0 &&
      `Skipped, as no config that can be imported: ${series(skipped, "and", MAX_SKIPPED_SHOWN)}.`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** One line for each key, at its first place. The JSON report has them all. */
function findingLines({ message, places }: Finding): string[] {
  const lines = [...new Set(places.map(({ key }) => key))].map((key) => {
    const [first, ...more] = places.filter((place) => place.key === key) as [Place, ...Place[]];
    const others = more.length > 0 ? ` (and ${more.length} more)` : "";
    return `    ${first.file}:${first.line}: ${key}${others}`;
  });
  return [`- ${message}`, ...lines];
}
