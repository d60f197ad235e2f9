export const ALIASES_FILE = "OWNERS_ALIASES";

/** Prow's `\.git$`, `_output$` and `vendor/.+/.+`, as they show in the path of a file inside. */
const IGNORED_FOLDER = /\.git\/|_output\/|vendor\/[^/]*\/[^/]*\//;

/** Whether OWNERS files in and below this directory do not count. */
export function isIgnoredDirectory(directory: string): boolean {
  return IGNORED_FOLDER.test(`${directory}/`);
}

export function isOwnersFile(path: string): boolean {
  const directory = parentOf(path);
  return (
    path === ALIASES_FILE || (path === ownersFileIn(directory) && !isIgnoredDirectory(directory))
  );
}

/** Every OWNERS path that could govern these paths, and OWNERS_ALIASES. */
export function ownersFilesAbove(paths: Iterable<string>): Set<string> {
  const directories = new Set([""]);
  for (const path of paths) {
    for (let above = parentOf(path); !directories.has(above); above = parentOf(above)) {
      directories.add(above);
    }
  }
  return new Set([ALIASES_FILE, ...[...directories].map(ownersFileIn).filter(isOwnersFile)]);
}

export function ownersFileIn(directory: string): string {
  return directory === "" ? "OWNERS" : `${directory}/OWNERS`;
}

/** The root is "", and is its own parent. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}
