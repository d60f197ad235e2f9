import { CONFIG_PATH, type ConfigFile } from "../../config/files.ts";
import { differences, type Mapping, parseLayer } from "../../config/layers.ts";
import { JOBS, type Jobs } from "../../features/jobs/types.ts";
import { features } from "../../features/registry.ts";
import { commandsOf } from "../../model/feature.ts";
import { storedConfig } from "../../reconcile/read/repo.ts";
import type { FileProblem } from "../../text/yaml.ts";
import { isPublic, type Viewer } from "../viewer.ts";
import { type Parameters, type RepoView, repoOf, repoView } from "./shared.ts";

export interface CommandView {
  feature: string;
  usage: readonly string[];
  /** These two are Markdown. */
  description: string;
  who: string;
  worksOn: string;
}

export interface CommandList {
  repo: RepoView;
  query: string;
  commands: CommandView[];
  /** What `/test` takes here. */
  jobs: string[];
  /** Features with commands that this repository has off. */
  off: string[];
}

export interface ConfigView {
  repo: RepoView;
  settings: Mapping;
  /** Those of `settings` that are not the defaults. */
  changed: Mapping;
  /** Sections that are left out of both, as a file that the viewer cannot see sets them. */
  withheld: string[];
  /** False when it is broken and no valid one was ever seen. */
  isUsable: boolean;
  problems: FileProblem[];
  /** How many more there are in an organization's file that the viewer cannot see. */
  hiddenProblems: number;
  files: { name: string; text: string }[];
}

function matches({ feature, usage, description, who }: CommandView, query: string): boolean {
  const text = [feature, ...usage, description, who].join(" ").toLowerCase();
  return query.split(/\s+/).every((word) => text.includes(word.toLowerCase()));
}

export async function loadCommands(viewer: Viewer, parameters: Parameters): Promise<CommandList> {
  const row = await repoOf(viewer, parameters);
  const config = storedConfig(viewer.runtime, row);
  const query = parameters.q ?? "";
  const commands = config.features.flatMap((feature) =>
    commandsOf(feature, config.settings[feature.name]).map(({ usage, description, who }) => ({
      feature: feature.name,
      usage,
      description,
      who,
      worksOn: feature.runsOn,
    })),
  );
  const jobs = (config.settings[JOBS.name] as Jobs["settings"]).filter(
    ({ enabled, external }) => enabled !== false && !external,
  );
  return {
    repo: repoView(row),
    query,
    commands: commands.filter((command) => matches(command, query)),
    jobs: [...new Set(jobs.map(({ name }) => name))],
    off: features
      .filter((feature) => feature.commands && !config.features.includes(feature))
      .map(({ name }) => name),
  };
}

function sectionsIn(file: ConfigFile): string[] {
  const layer = parseLayer(file);
  return "values" in layer ? Object.keys(layer.values) : [];
}

export async function loadConfig(viewer: Viewer, parameters: Parameters): Promise<ConfigView> {
  const row = await repoOf(viewer, parameters);
  const { configFiles = [], lastValidConfigFiles = [] } = row;
  const { settings, isUsable, problems } = storedConfig(viewer.runtime, row);
  const shared = [...configFiles, ...lastValidConfigFiles].filter(
    ({ name }) => name !== CONFIG_PATH,
  );
  // Only a public repository's read says whether the organization's file is private.
  const mention = { owner: row.owner, name: ".github", isPrivate: !isPublic(row) };
  const isVeiled =
    shared.some(({ isHidden }) => isHidden) || (await viewer.veil(row, [mention])).hidesAnything;
  const isShown = (file: string): boolean => !isVeiled || file === CONFIG_PATH;
  const secret = isVeiled ? shared.flatMap(sectionsIn) : [];
  const open = Object.fromEntries(
    Object.entries(settings).filter(([key]) => !secret.includes(key)),
  );
  const shown = problems.filter(({ file }) => isShown(file));
  return {
    repo: repoView(row),
    settings: open,
    changed: differences(open, viewer.runtime.configReader.parse([]).settings ?? {}),
    withheld: Object.keys(settings).filter((key) => secret.includes(key)),
    isUsable,
    problems: shown,
    hiddenProblems: problems.length - shown.length,
    files: configFiles.flatMap(({ name, text }) =>
      typeof text === "string" && isShown(name) ? { name, text } : [],
    ),
  };
}
