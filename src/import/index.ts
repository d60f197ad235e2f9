import { CONFIG_PATH } from "../config/files.ts";
import type { ConfigReader } from "../config/reader.ts";
import { series } from "../text/markdown.ts";
import { filesInConfigMaps, type InputFile } from "./config-maps.ts";
import { Draft } from "./draft.ts";
import { prow } from "./prow/index.ts";
import { renderConfig } from "./render.ts";
import type { Report } from "./report.ts";
import { Source } from "./source.ts";
import { stale } from "./stale.ts";
import type { Format, Target } from "./target.ts";
import { zuul } from "./zuul/index.ts";

const FORMATS = [stale, prow, zuul];

export interface ImportOptions extends Partial<Target> {
  /** The repository of the checkout that the command runs in. */
  remote?: string;
}

export interface Imported {
  config: string;
  report: Report;
}

/** The file, or those inside it, as far as they can be imported. */
export function configsIn(file: InputFile): (InputFile & { format: Format })[] {
  const inner = filesInConfigMaps(file);
  return (inner.length > 0 ? inner : [file]).flatMap((each) => {
    const format = formatOf(each.text);
    return format ? { ...each, format } : [];
  });
}

function formatOf(text: string): Format | undefined {
  const lines = text.replace(/(^|[ \t])#.*|^---/gm, "").split(/\r\n?|\n/);
  const content = lines.filter((line) => line.trim());
  const indent = content[0]?.search(/\S/) ?? 0;
  const bare = content.map((line) => line.slice(indent).trimEnd()).join("\n");
  return FORMATS.find(({ marker }) => marker.test(bare));
}

/** Throws if a file is broken, or if what it says cannot be a valid config. */
export function importConfig(
  files: readonly InputFile[],
  options: ImportOptions,
  reader: ConfigReader,
): Imported {
  const inputs = files
    .flatMap(configsIn)
    .map(({ name, text, format }) => ({ format, source: new Source(name, text) }));
  const named = inputs.flatMap(({ format, source }) => format.names(source));
  const names = [...new Set(named.map((name) => name.toLowerCase()))].sort();
  const repository = chooseRepository(options, names);
  const { executor = { kind: "external" }, zuulStatus } = options;
  const draft = new Draft(reader);
  const formats = FORMATS.filter((format) => inputs.some((input) => input.format === format));
  for (const format of formats) {
    const sources = inputs.filter((input) => input.format === format).map(({ source }) => source);
    format.convert(sources, { repository, executor, zuulStatus }, draft);
  }
  for (const { source } of inputs) reportLeftovers(source, draft);
  if (repository && options.repository && !isNamed(repository, names)) {
    draft.findings.add("todo", `No file names ${repository} or its organization. Check --repo.`);
  }
  const read = new Set(inputs.map(({ source }) => source.name));
  const origins = series(formats.map(({ name }) => name));
  const heading = `Imported from ${origins}${repository ? ` for ${repository}` : ""}. Whatever is not set here has its default.`;
  return {
    config: checked(renderConfig(draft, heading), reader),
    report: {
      repository: repository ?? null,
      otherRepositories: names
        .filter((name) => name !== repository && name !== repository?.split("/")[0])
        .map((name) => (name.includes("/") ? name : `${name}/*`)),
      files: inputs.map(({ format, source }) => ({ file: source.name, format: format.name })),
      skipped: files.map(({ name }) => name).filter((name) => !read.has(name)),
      findings: draft.findings.list(),
    },
  };
}

function chooseRepository(options: ImportOptions, names: readonly string[]): string | undefined {
  if (options.repository) return options.repository.toLowerCase();
  const repositories = names.filter((name) => name.includes("/"));
  if (repositories.length === 1) return repositories[0];
  const remote = options.remote?.toLowerCase();
  return remote && isNamed(remote, names) ? remote : undefined;
}

/** Files that name nobody are for whichever repository they are used in. */
function isNamed(repository: string, names: readonly string[]): boolean {
  return names.length === 0 || names.some((name) => `${repository}/`.startsWith(`${name}/`));
}

function reportLeftovers({ name: file, root, repeatedKeyLine }: Source, draft: Draft): void {
  for (const { reason, node } of root.leftovers()) draft.findings.add("dropped", reason, node);
  if (repeatedKeyLine === undefined) return;
  const place = { file, line: repeatedKeyLine, key: "the first repeat" };
  draft.findings.add("dropped", "Of a key that is repeated, only the last value counts.", place);
}

function checked(text: string, reader: ConfigReader): string {
  const { problems } = reader.parse([{ name: CONFIG_PATH, text }]);
  if (problems.length === 0) return text;
  const causes = problems.map(({ cause }) => `\n  ${cause}`).join("");
  throw new Error(`These files make no valid config. Correct them, or import fewer:${causes}`);
}
