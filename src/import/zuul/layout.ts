import { posix } from "node:path";
import { isMapping } from "../../config/layers.ts";
import { compilePattern } from "../../text/regex.ts";
import type { Draft } from "../draft.ts";
import { fromStart } from "../patterns.ts";
import type { Node, Source } from "../source.ts";

/** What Zuul's files say, as far as one repository uses it. */
export interface Layout {
  /** Every definition of a job, in order. */
  definitionsOf(name: string): Node[];
  /** The repository's `project` stanzas, each after the templates that it names. */
  stanzas: Node[];
}

const UNUSED = new Map([
  ["job", "The imported pipeline does not use this."],
  ["project-template", "The imported pipeline does not use this."],
  ["pipeline", "Bowsprit has one pipeline, for pull requests, and its own rules for merging."],
  ["pragma", "Implied branches are not followed. Give a job branches by hand."],
]);

export function readLayout(
  sources: readonly Source[],
  repository: string | undefined,
  draft: Draft,
): Layout {
  const items = sources.flatMap(({ root }) => root.items()).flatMap((item) => item.fields());
  for (const item of items) item.explainRest(UNUSED.get(item.key) ?? "Only Zuul needs this.");
  const named = (kind: string, name: string): Node[] =>
    items.filter(({ key, raw }) => key === kind && Object(raw).name === name);
  const projects = ownProjects(
    items.filter(({ key }) => key === "project"),
    repository,
    sources,
  );
  const stanzas = projects.flatMap((project) => {
    const templates = project
      .get("templates")
      .items()
      .flatMap((item) => {
        const found = named("project-template", item.text() ?? "");
        const message =
          "These templates are defined elsewhere, so their jobs are missing. Import the folder that has them too.";
        if (found.length === 0) draft.findings.add("todo", message, item);
        return found;
      });
    return [...templates, project];
  });
  return { definitionsOf: (name) => named("job", name), stanzas };
}

/** `owner/name`, without the host that a canonical name starts with. */
export function projectName(project: unknown): string | undefined {
  const name: unknown = isMapping(project) ? project.name : undefined;
  if (typeof name !== "string" || name.startsWith("^")) return undefined;
  return name.split("/").slice(-2).join("/").toLowerCase();
}

function ownProjects(
  projects: readonly Node[],
  repository: string | undefined,
  sources: readonly Source[],
): Node[] {
  const home = ownHome([...new Set(sources.map(homeOf))], repository);
  return projects.filter((project) => {
    const name = project.get("name").text();
    const isOwn = name === undefined ? homeOf(project.source) === home : names(project, repository);
    if (!isOwn && name === undefined) {
      project.drop(
        "A project with no name is taken for another repository's, as its folder is not named like this one.",
      );
    } else if (!isOwn) project.accept();
    return isOwn;
  });
}

function names(project: Node, repository: string | undefined): boolean {
  const name = project.get("name").text() ?? "";
  if (repository === undefined) return false;
  if (!name.startsWith("^")) {
    return [repository, repository.split("/")[1]].includes(projectName(project.raw));
  }
  const compiled = compilePattern(`(?i)${fromStart(name)}`);
  if ("problem" in compiled) project.drop(`The name's pattern ${compiled.problem}.`);
  const spellings = [repository, `github.com/${repository}`];
  return "pattern" in compiled && spellings.some((each) => compiled.pattern.matches(each));
}

/** The checkout that a file is in. */
function homeOf({ name }: Source): string {
  return posix.normalize(
    /^(.*\/)?\.?zuul\.d\//.exec(name)?.[0].concat("..") ?? posix.dirname(name),
  );
}

/** A `project` with no name is for the repository that its file is in, so tell which that is. */
function ownHome(homes: readonly string[], repository: string | undefined): string | undefined {
  if (homes.length === 1) return homes[0];
  const name = repository?.split("/")[1];
  return (
    homes.find((home) => posix.basename(home).toLowerCase() === name) ??
    homes.find((home) => home === ".")
  );
}
