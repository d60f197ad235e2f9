import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { CONFIG_PATH } from "../config/files.ts";
import { runGit } from "../git/run.ts";
import { isOwnersFile } from "../owners/paths.ts";
import { plural, series } from "../text/markdown.ts";
import { CODEOWNERS_PATHS } from "./codeowners.ts";
import { type Checkout, readText, textOf } from "./files.ts";
import { type Draft, ownersFromCodeOwners, ownersFromHistory } from "./first-owners.ts";
import { misplacedConfigs } from "./validate.ts";

/** A copy beside the config resolves in every contributor's editor, with nothing installed. */
const SCHEMA_FILE = "bowsprit.schema.json";
const RECENT_COMMITS = 500;
const WORKFLOWS_NAMED = 3;
const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;
const OTHER_BOTS = /^(\.?zuul\.(d|ya?ml)|\.prow(\.yaml)?)($|(?=\/))/;
const CRD = /^\s*kind:\s*["']?CustomResourceDefinition["']?\s*$/m;

interface Survey {
  crdFiles: string[];
  goModules: string[];
  workflows: string[];
  /** What `bowsprit import` can read. */
  importable: string[];
}

/** The files that a checkout lacks. None of them is there yet. */
export async function draftStarter(checkout: Checkout): Promise<Draft> {
  const parts = [draftConfig(checkout), await draftOwners(checkout)];
  return {
    files: new Map(parts.flatMap(({ files }) => [...files])),
    notes: parts.flatMap(({ notes }) => notes),
  };
}

function draftConfig(checkout: Checkout): Draft {
  const survey = surveyOf(checkout);
  const files = new Map<string, string>();
  const notes: string[] = [];
  const has = (path: string): boolean => existsSync(join(checkout.root, path));
  const misplaced = misplacedConfigs(checkout).find(has);
  if (has(CONFIG_PATH)) notes.push(`${CONFIG_PATH} is already there, and is kept.`);
  else if (misplaced) notes.push(`Bowsprit never reads ${misplaced}. Move it to ${CONFIG_PATH}.`);
  else files.set(CONFIG_PATH, starterConfig(survey));
  if (!has(`.github/${SCHEMA_FILE}`)) {
    const schema = createRequire(import.meta.url).resolve(`#root/config/${SCHEMA_FILE}`);
    files.set(`.github/${SCHEMA_FILE}`, readText(schema));
  }
  if (survey.importable.length > 0) {
    const output = files.has(CONFIG_PATH) ? ["-o", CONFIG_PATH, "--force"] : [];
    const words = [...survey.importable, ...output];
    notes.push(`To carry over what you have, run: bowsprit import ${words.join(" ")}`);
  }
  return { files, notes };
}

function surveyOf(checkout: Checkout): Survey {
  const own = checkout.paths.filter((path) => !/(^|\/)(vendor|testdata)\//.test(path));
  const having = (name: RegExp, content: RegExp): string[] =>
    own.filter((path) => name.test(path) && content.test(textOf(checkout, path) ?? ""));
  return {
    crdFiles: having(/\.ya?ml$/, CRD),
    goModules: own.filter((path) => /(^|\/)go\.mod$/.test(path)),
    workflows: having(WORKFLOW, /\bpull_request\b/),
    importable: [
      ...new Set(own.flatMap((path) => OTHER_BOTS.exec(path)?.[0] ?? [])),
      ...having(WORKFLOW, /uses:\s*["']?actions\/stale@/),
    ],
  };
}

function starterConfig({ crdFiles, goModules, workflows }: Survey): string {
  const names = workflows.map((path) => path.replace(/^.*\/|\p{Cc}/gu, ""));
  const sections = [
    `# yaml-language-server: $schema=${SCHEMA_FILE}
# Approvals, /lgtm, /hold, /retest and labels work with no settings. The schema lists every key.`,
    `# Decide everything but write nothing, to try Bowsprit beside another bot.
# shadow: true`,
    `merge:
  # "off" leaves merging to people. "direct" merges once bowsprit/gate is green, and "gate" first
  # tests each pull request on top of those ahead of it.
  mode: "off"`,
    crdFiles.length > 0 &&
      `# This repository has CRDs in ${plural(crdFiles.length, "file")}. A change to one is labelled major, minor or patch.
semver:
  label: touched # "always" labels every pull request`,
    names.length > 0 &&
      `# The gate waits for ${series(names, "and", WORKFLOWS_NAMED)}, and /retest runs what failed again.
# checks:
#   optional: ["codecov/*"] # these never block`,
    goModules.length > 0 &&
      `# Let the App that updates go.mod start jobs without /ok-to-test.
# trust:
#   apps: [dependabot]`,
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

async function draftOwners(checkout: Checkout): Promise<Draft> {
  if (checkout.paths.some(isOwnersFile) || existsSync(join(checkout.root, "OWNERS"))) {
    return { files: new Map(), notes: ["The OWNERS files are kept as they are."] };
  }
  const authors = await recentAuthors(checkout);
  for (const file of CODEOWNERS_PATHS) {
    const text = textOf(checkout, file);
    if (text !== undefined) return ownersFromCodeOwners(file, text, checkout.paths, authors);
  }
  return ownersFromHistory(authors);
}

async function recentAuthors({ root }: Checkout): Promise<string[]> {
  if (!existsSync(join(root, ".git"))) return [];
  const log = ["log", "--no-merges", `-${RECENT_COMMITS}`, "--format=%aE"];
  // Git exits with 128 when there is no commit yet.
  const { output } = await runGit(log, { cwd: root, accept: [128] });
  return output.split("\n").filter(Boolean);
}
