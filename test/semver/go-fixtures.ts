import { compareGo, joinReports } from "../../src/semver/index.ts";

const MODULE = "example.com/m";

/** Adds `go.mod`, and to each Go file that starts with no clause or comment, its folder's package. */
export function tree(files) {
  const all = {
    "go.mod": `module ${MODULE}\n`,
    ...(typeof files === "string" ? { "p.go": files } : files),
  };
  return Object.fromEntries(
    Object.entries<string>(all)
      .filter(([, text]) => text !== null)
      .map(([path, text]) => {
        const needsClause = path.endsWith(".go") && !/^(package |\/[/*]|\ufeff)/.test(text);
        return [path, needsClause ? `package ${path.split("/").at(-2) ?? "p"}; ${text}` : text];
      }),
  );
}

/** The report, and the paths that each round of reading asked for. */
export async function compare(base, head, options?, policy?) {
  const blobs = (files) => Object.entries(tree(files)).map(([path, id]) => ({ path, id }));
  const reads = [];
  const read = async (wanted) => {
    reads.push([...new Set(wanted.map(({ path }) => path))]);
    return wanted.map(({ id }) => id);
  };
  const found = await compareGo({ base: blobs(base), head: blobs(head), read }, options);
  return { ...joinReports([found], policy), reads };
}

/** Each finding as `rule path`, with `?` if it is unproven. */
export function findings({ changes, problems }) {
  return [
    ...problems.map(({ file, line, cause }) => `${file}:${line}: ${cause}`),
    ...changes
      .map(({ rule, path, unproven }) => `${rule.slice(3)}${unproven ? "?" : ""} ${path}`)
      .sort(),
  ].join(", ");
}
