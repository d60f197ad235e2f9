import { posix } from "node:path";

/** `GOOS/GOARCH`. */
export type Platform = string;

export interface Constrained {
  path: string;
  constraint: string | undefined;
}

/** A longer one could exhaust the stack, so its file counts on every platform. */
const MAX_CONSTRAINT = 1000;

const words = (text: string): string[] => text.split(" ");
/** Go's first-class ports. */
const USUAL_PLATFORMS = words(
  "linux/amd64 linux/arm64 linux/386 linux/arm darwin/amd64 darwin/arm64 windows/amd64 windows/386",
);
const UNIX = words(
  "linux darwin freebsd netbsd openbsd dragonfly solaris illumos aix android ios hurd",
);
const SYSTEMS = [...UNIX, ...words("windows js wasip1 plan9 zos nacl")];
const ARCHITECTURES = words(
  "amd64 arm64 386 arm wasm ppc64 ppc64le s390x riscv64 loong64 mips mipsle mips64 mips64le sparc64",
);
const ALSO_BUILDS = new Map([
  ["android", "linux"],
  ["ios", "darwin"],
  ["illumos", "solaris"],
]);
const EVERY_PLATFORM = [
  ...USUAL_PLATFORMS,
  "js/wasm",
  "wasip1/wasm",
  ...SYSTEMS.flatMap((system) => ARCHITECTURES.map((architecture) => `${system}/${architecture}`)),
];

/** The usual platforms, and one more for each of these files that none of those builds. */
export function platformsFor(files: readonly Constrained[]): Platform[] {
  const needed = files.flatMap((file) => EVERY_PLATFORM.find((each) => isBuilt(file, each)) ?? []);
  return [...new Set([...USUAL_PLATFORMS, ...needed])];
}

/** As `go build` with cgo decides it, given no tags. */
export function isBuilt({ path, constraint }: Constrained, platform: Platform): boolean {
  const [system = "", architecture] = platform.split("/");
  const holds = (tag: string): boolean =>
    [system, architecture, ALSO_BUILDS.get(system), "gc", "cgo"].includes(tag) ||
    (tag === "unix" ? UNIX.includes(system) : /^go1\.\d+$/.test(tag));
  if (!tagsInName(path).every(holds)) return false;
  return (
    constraint === undefined || constraint.length > MAX_CONSTRAINT || evaluate(constraint, holds)
  );
}

function tagsInName(path: string): string[] {
  const parts = posix.basename(path).replace(/\..*/s, "").split("_").slice(1);
  const [last = "", previous = ""] = parts.reverse();
  if (ARCHITECTURES.includes(last)) return SYSTEMS.includes(previous) ? [previous, last] : [last];
  return SYSTEMS.includes(last) ? [last] : [];
}

function evaluate(constraint: string, holds: (tag: string) => boolean): boolean {
  const tokens = (constraint.match(/[\w.]+|&&|\|\||[!()]/g) ?? []).reverse();
  const joined = (operator: string, read: () => boolean): boolean[] => {
    const values = [read()];
    while (tokens.at(-1) === operator && tokens.pop()) values.push(read());
    return values;
  };
  const expression = (): boolean =>
    joined("||", () => joined("&&", operand).every(Boolean)).some(Boolean);
  const operand = (): boolean => {
    const token = tokens.pop() ?? "";
    if (token === "!") return !operand();
    if (token !== "(") return holds(token);
    const value = expression();
    tokens.pop();
    return value;
  };
  return expression();
}
