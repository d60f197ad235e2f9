export const MAX_GO_FILE_BYTES = 16_000_000;

/** The go command skips these too. */
const LEFT_OUT = /(^|\/)((vendor|testdata|node_modules)\/|[._])|_test\.go$/;

/** Whether a file can be part of a Go API, or say where one is. */
export function mayHoldGo(path: string): boolean {
  return (path.endsWith(".go") || isModuleFile(path)) && !LEFT_OUT.test(path);
}

export function isModuleFile(path: string): boolean {
  return path === "go.mod" || path.endsWith("/go.mod");
}
