import yaml from "js-yaml";
import { code, codeBlock, series } from "../text/markdown.ts";
import { describeProblem } from "../text/yaml.ts";
import { BUMPS, compareBumps } from "./policy.ts";
import type { Change, Example, Report } from "./report.ts";

const CANNOT_ASSESS = "The API change cannot be assessed, because some files cannot be read.";
const ROOM_FOR_OMISSION_NOTE = 200;

/** Within `maxLength` UTF-8 bytes, and so within as many characters. The worst changes are kept. */
export function renderMarkdown(report: Report, { maxLength = Infinity } = {}): string {
  const whole = markdown(report, Infinity);
  if (Buffer.byteLength(whole) <= maxLength) return whole;
  // Only a limit too small for the headline cuts anything here, and that text is ASCII.
  return markdown(report, maxLength - ROOM_FOR_OMISSION_NOTE).slice(0, maxLength);
}

function markdown(report: Report, room: number): string {
  const headline = report.bump ? `**${report.bump}**: ${tally(report)}` : CANNOT_ASSESS;
  let left = room - headline.length;
  const fits = (block: string): boolean => (left -= Buffer.byteLength(block) + 2) >= 0;

  const problems = report.problems
    .map(({ file, line, cause }) => `- ${code(`${file}:${line}`)}: ${code(cause)}`)
    .filter(fits);
  const sections = new Map<string, string[]>();
  let shown = 0;
  for (const change of report.changes) {
    const heading = `### ${subject(change).map(code).join(" ")}`;
    const item = markdownItem(change);
    if (!fits(sections.has(heading) ? item : `${heading}\n\n${item}`)) break;
    sections.getOrInsert(heading, []).push(item);
    shown++;
  }
  const omitted = [
    ...countOf(report.problems.length - problems.length, "problem"),
    ...countByBump(report.changes.slice(shown)),
  ];
  return [
    headline,
    problems.join("\n"),
    ...[...sections].map(([heading, items]) => `${heading}\n\n${items.join("\n")}`),
    omitted.length > 0 && `Left out for length: ${series(omitted)}. \`bowsprit semver\` lists all.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function markdownItem(change: Change): string {
  const { path, rule, message, before, after, example } = change;
  const lines = [`- **${verdict(change)}** ${code(path)}: ${message} (${code(rule)})`];
  if (before !== undefined) lines.push(`  - Before: ${code(before)}`);
  if (after !== undefined) lines.push(`  - After: ${code(after)}`);
  if (example) {
    const block = indent(codeBlock(manifests(example), "yaml"), 4);
    lines.push(`  - ${caption(example)}`, block);
  }
  return lines.join("\n");
}

export function renderText(report: Report): string {
  const sections = new Map<string, string[]>();
  for (const change of report.changes)
    sections.getOrInsert(subject(change).join(" "), []).push(textItem(change));
  const blocks = [
    ...[...sections].map(([heading, items]) => [heading, ...items].join("\n")),
    ...report.problems.map(describeProblem),
    report.bump ? `${report.bump}: ${tally(report)}` : CANNOT_ASSESS,
  ];
  // Text from the files must not be able to drive the terminal.
  return blocks.join("\n\n").replace(/(?!\n)\p{Cc}/gu, " ");
}

function textItem(change: Change): string {
  const { path, rule, message, before, after, example, file, line } = change;
  const details = [
    message,
    before !== undefined && `before: ${before}`,
    after !== undefined && `after:  ${after}`,
    `at ${file}${line ? `:${line}` : ""}`,
    example && `${caption(example)}\n${indent(manifests(example), 2)}`,
  ];
  return `  ${verdict(change)}  ${path}  [${rule}]\n${indent(details.filter(Boolean).join("\n"), 4)}`;
}

export function subject({ crd, package: pkg, file, version }: Change): string[] {
  return version === undefined ? [crd ?? pkg ?? file] : [crd ?? file, version];
}

function verdict(change: Change): string {
  return [change.bump, ...qualifiers(change)].join(", ");
}

export function qualifiers({ defaultBump, unproven, generated, platforms }: Change): string[] {
  return [
    unproven ? "unproven" : [],
    generated ? "generated" : [],
    platforms ? `on ${series(platforms)}` : [],
    defaultBump ? `${defaultBump} but for the policy` : [],
  ].flat();
}

function tally({ changes, touched }: Report): string {
  if (changes.length > 0) return `${series(countByBump(changes))}.${generatedNote(changes)}`;
  return touched ? "the API is unchanged." : "no API is among the changed files.";
}

function generatedNote(changes: Change[]): string {
  const [worst] = changes;
  const without = changes.find(({ generated }) => !generated)?.bump ?? "patch";
  if (!worst || compareBumps(worst.bump, without) <= 0) return "";
  return ` Only generated code makes it ${worst.bump}; without that it is ${without}.`;
}

function countByBump(changes: Change[]): string[] {
  return BUMPS.toReversed().flatMap((bump) =>
    countOf(changes.filter((change) => change.bump === bump).length, `${bump} change`),
  );
}

/** Not `plural`, whose number formatting loads locale data: a tenth of the command's whole time. */
function countOf(count: number, noun: string): string[] {
  return count > 0 ? [`${count} ${noun}${count === 1 ? "" : "s"}`] : [];
}

function caption({ effect, previous, subresource }: Example): string {
  const what = previous ? "This update, from the first object to the second," : "This object";
  const route = subresource ? " (status written to its subresource)" : "";
  return `${what} ${effect === "refused" ? "is now refused" : "now loses data"}${route}:`;
}

function manifests({ previous, object }: Example): string {
  return (previous ? [previous, object] : [object])
    .map((manifest) => yaml.dump(manifest, { noRefs: true, lineWidth: -1 }))
    .join("---\n")
    .trimEnd();
}

function indent(text: string, spaces: number): string {
  return text.replace(/^/gm, " ".repeat(spaces));
}
