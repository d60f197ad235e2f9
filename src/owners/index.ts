import { readdir, readFile } from "node:fs/promises";
import { join, posix } from "node:path";
import { Owners, type OwnersSource } from "./owners.ts";
import { isIgnoredDirectory, isOwnersFile } from "./paths.ts";

export type { FileProblem } from "../text/yaml.ts";
export { suggestApprovers } from "./cover.ts";
export { type Approval, type Area, type Evaluation, Owners, type OwnersSource } from "./owners.ts";
export { type Verification, verifyOwnersFile } from "./verify.ts";

/** Reads the OWNERS files of a checkout. Symbolic links and ignored folders are skipped. */
export async function loadOwners(directory: string): Promise<Owners> {
  const files = new Map<string, OwnersSource>();
  for (const path of await findOwnersFiles(directory, "")) {
    const source = await readFile(join(directory, path), "utf8").catch((error: Error) => ({
      unreadable: `the file cannot be read: ${error.message}`,
    }));
    files.set(path, source);
  }
  return new Owners(files);
}

async function findOwnersFiles(root: string, directory: string): Promise<string[]> {
  const entries = await readdir(join(root, directory), { withFileTypes: true });
  const found = entries.map(async (entry) => {
    const path = posix.join(directory, entry.name);
    if (entry.isDirectory()) return isIgnoredDirectory(path) ? [] : findOwnersFiles(root, path);
    return entry.isFile() && isOwnersFile(path) ? [path] : [];
  });
  return (await Promise.all(found)).flat();
}
