import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "@jest/globals";

/** Returns a function that makes a folder of these files. All are removed after the tests. */
export function useFolders() {
  const scratch = mkdtempSync(join(tmpdir(), "bowsprit-"));
  afterAll(() => rmSync(scratch, { recursive: true }));
  return (files: Record<string, string>) => {
    const root = mkdtempSync(join(scratch, "checkout-"));
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
    return root;
  };
}
