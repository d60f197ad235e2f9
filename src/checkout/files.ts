import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import { runGit } from "../git/run.ts";

export interface Checkout {
  root: string;
  /** Every file that is or could be committed, relative to the root. */
  paths: string[];
}

/** The named folder, or else the checkout that the current folder is in. */
export async function openCheckout(directory: string | undefined): Promise<Checkout> {
  const root = directory === undefined ? checkoutRoot(resolve(".")) : resolve(directory);
  if (!isFolder(root)) throw new Error(`${root} is not a folder. Name the root of a checkout.`);
  if (!existsSync(join(root, ".git"))) return { root, paths: filesIn(root) };
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const { output } = await runGit(listing, { cwd: root });
  return { root, paths: [...new Set(output.split("\0"))].filter(Boolean).sort() };
}

/** Outside git, as in an unpacked archive, the root is the outermost folder with an OWNERS file. */
export function checkoutRoot(from: string): string {
  const folders = [from];
  for (let folder = from; dirname(folder) !== folder; folder = dirname(folder)) {
    folders.push(dirname(folder));
  }
  return (
    folders.find((folder) => existsSync(join(folder, ".git"))) ??
    folders.findLast((folder) => existsSync(join(folder, "OWNERS"))) ??
    from
  );
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** The files in and below a folder, relative to it. Links to folders are not followed. */
export function filesIn(root: string, directory = ""): string[] {
  return readdirSync(join(root, directory), { withFileTypes: true })
    .filter(({ name }) => name !== ".git" && name !== "node_modules")
    .flatMap((entry) => {
      const path = posix.join(directory, entry.name);
      return entry.isDirectory() ? filesIn(root, path) : path;
    })
    .sort();
}

/** Undefined for a deleted file and for a symbolic link, which the App does not follow. */
export function textOf({ root }: Checkout, path: string): string | undefined {
  const file = join(root, path);
  return lstatSync(file, { throwIfNoEntry: false })?.isFile() ? readText(file) : undefined;
}

export function readText(file: string): string {
  return new TextDecoder().decode(readFileSync(file));
}
