import { series } from "../text/markdown.ts";
import { describeProblem, type FileProblem } from "../text/yaml.ts";
import { suggestApprovers } from "./cover.ts";
import type { Owners } from "./owners.ts";
import { isLogin } from "./read.ts";

/** An area appears more than once when filters give its paths different owners. */
interface ReportedArea {
  directory: string;
  ownersFile: string;
  paths: string[];
  approvers: string[];
  reviewers: string[];
  requiredReviewers: string[];
  labels: string[];
}

export interface OwnersReport {
  hasOwnersFile: boolean;
  areas: ReportedArea[];
  fewestApprovers: string[];
  problems: FileProblem[];
}

/** What `bowsprit owners` answers. */
export function ownersReport(owners: Owners, paths: readonly string[]): OwnersReport {
  const groups = new Map<string, ReportedArea>();
  for (const { directory, ownersFile, paths: inArea } of owners.evaluate(paths, []).areas) {
    for (const path of inArea) {
      const lists = {
        approvers: owners.approversOf(path),
        reviewers: owners.reviewersOf(path),
        requiredReviewers: owners.requiredReviewersOf(path),
        labels: owners.labelsOf(path),
      };
      const key = JSON.stringify([directory, lists]);
      if (!groups.has(key)) groups.set(key, { directory, ownersFile, paths: [], ...lists });
      groups.get(key)?.paths.push(path || "./");
    }
  }
  return {
    hasOwnersFile: owners.hasOwnersFile(),
    areas: [...groups.values()],
    fewestApprovers: suggestApprovers(owners, paths, { seed: 0, eligible: isLogin }),
    problems: [...new Set(paths.flatMap((path) => owners.problemsOf(path)))],
  };
}

export function reportAsText({
  hasOwnersFile,
  areas,
  fewestApprovers,
  problems,
}: OwnersReport): string {
  if (!hasOwnersFile && problems.length === 0) {
    return "This checkout has no OWNERS file, so people with write access approve.";
  }
  const blocks = areas.map(areaLines);
  if (fewestApprovers.length > 0) {
    const scope = areas.every(({ approvers }) => approvers.length > 0)
      ? ""
      : " for the other paths";
    blocks.push([`Fewest approvers${scope}: ${series(fewestApprovers, "and", Infinity)}`]);
  }
  if (problems.length > 0) {
    const lines = problems.map((problem) => `  ${describeProblem(problem)}`);
    blocks.push(["Nobody can approve the paths under a broken file. To repair:", ...lines]);
  }
  return blocks.map((lines) => lines.map(printable).join("\n")).join("\n\n");
}

function areaLines(area: ReportedArea): string[] {
  const rows = Object.entries({
    Paths: area.paths,
    Approvers: area.approvers.length > 0 ? area.approvers : ["(nobody)"],
    Reviewers: area.reviewers,
    "Always asked": area.requiredReviewers,
    Labels: area.labels,
  }).filter(([, items]) => items.length > 0);
  return [
    area.ownersFile,
    ...rows.map(([name, items]) => `  ${name.padEnd(13)} ${items.join(", ")}`),
  ];
}

/** A checkout's file names and labels must not be able to send escape codes to the terminal. */
function printable(line: string): string {
  return line.replace(/\p{Cc}/gu, "?");
}
