import { CONFIG_PATH, type ConfigFile, MAX_CONFIG_BYTES } from "../config/files.ts";
import { ConfigReader } from "../config/reader.ts";
import { features } from "../features/registry.ts";
import { Owners } from "../owners/owners.ts";
import { isOwnersFile, parentOf } from "../owners/paths.ts";
import { verifyOwnersFile } from "../owners/verify.ts";
import { plural } from "../text/markdown.ts";
import type { FileProblem } from "../text/yaml.ts";
import { type Checkout, textOf } from "./files.ts";

export interface Validation {
  valid: boolean;
  checked: string[];
  problems: FileProblem[];
  warnings: FileProblem[];
}

type Findings = Omit<Validation, "valid">;

const MEANT_AS_CONFIG = /^(\.github\/)?\.?bowsprit\.(ya?ml|json)$/i;
const MEANT_AS_OWNERS = /(^|\/)owners(_aliases)?\.ya?ml$|\/OWNERS_ALIASES$/i;

export function validateCheckout(checkout: Checkout, organization?: ConfigFile): Validation {
  const parts = [checkConfig(checkout, organization), checkOwners(checkout)];
  const problems = parts.flatMap((part) => part.problems);
  return {
    valid: problems.length === 0,
    checked: parts.flatMap((part) => part.checked),
    problems,
    warnings: parts.flatMap((part) => part.warnings),
  };
}

/** Files that look meant for the App, which never reads them. */
export function misplacedConfigs({ paths }: Checkout): string[] {
  return paths.filter((path) => path !== CONFIG_PATH && MEANT_AS_CONFIG.test(path));
}

function checkConfig(checkout: Checkout, organization: ConfigFile | undefined): Findings {
  const text = textOf(checkout, CONFIG_PATH);
  const own = text === undefined ? [] : [{ name: CONFIG_PATH, text }];
  const files = [...(organization ? [organization] : []), ...own].map(withinLimit);
  const { problems } = new ConfigReader(features).parse(files);
  const misplaced = misplacedConfigs(checkout)
    .filter((file) => textOf(checkout, file) !== undefined)
    .map((file) => ({
      file,
      line: 1,
      cause: `Bowsprit never reads this; it reads ${CONFIG_PATH}`,
    }));
  const checked = files.map(({ name }) => name);
  return text === undefined
    ? { checked, problems: [...problems, ...misplaced], warnings: [] }
    : { checked, problems, warnings: misplaced };
}

function withinLimit({ name, text }: ConfigFile): ConfigFile {
  return typeof text === "string" && Buffer.byteLength(text) > MAX_CONFIG_BYTES
    ? { name, text: { unreadable: `it is larger than ${plural(MAX_CONFIG_BYTES, "byte")}` } }
    : { name, text };
}

function checkOwners(checkout: Checkout): Findings {
  const files = new Map(
    checkout.paths.filter(isOwnersFile).flatMap((path) => {
      const text = textOf(checkout, path);
      return text === undefined ? [] : [[path, text] as const];
    }),
  );
  const results = [...files].map(([path, text]) => verifyOwnersFile(path, text));
  const problems = results.flatMap((result) => result.problems);
  const misplaced = checkout.paths
    .filter((path) => MEANT_AS_OWNERS.test(path) && isOwnersFile(`${parentOf(path)}/OWNERS`))
    .map((file) => ({
      file,
      line: 1,
      cause: "Bowsprit reads only files named OWNERS, and OWNERS_ALIASES at the root",
    }));
  return {
    checked: [...files.keys()],
    problems,
    warnings: [
      ...results.flatMap((result) => result.warnings),
      ...misplaced,
      ...(problems.length === 0 ? unapprovable(new Owners(files), checkout.paths) : []),
    ],
  };
}

/** Each file can be sound while an empty alias or a gap in the filters leaves paths to nobody. */
function unapprovable(owners: Owners, paths: readonly string[]): FileProblem[] {
  if (!owners.hasOwnersFile()) return [];
  const orphans = paths.filter((path) => owners.approversOf(path).length === 0);
  return owners.evaluate(orphans, []).areas.map(({ ownersFile, uncovered }) => ({
    file: ownersFile,
    line: 1,
    cause: `nobody can approve ${plural(uncovered.length, "file")}, such as ${uncovered[0]}`,
  }));
}
