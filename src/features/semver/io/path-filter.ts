import picomatch from "picomatch";

export function pathFilter(paths: string[]): (path: string) => boolean {
  const globs = paths.flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`]);
  const isIncluded = globs.length > 0 ? picomatch(globs, { dot: true }) : () => true;
  return (path) => isIncluded(path);
}
