import { globExpression } from "../../../text/glob.ts";
import { compilePattern } from "../../../text/regex.ts";

/** `{a,b}`, as `globExpression` escapes it. */
const CHOICE = /\\\{([^{}]*)\\\}/g;

/** Each of `paths` is a glob for files, or for folders that hold them. */
export function pathFilter(paths: string[]): (path: string) => boolean {
  const patterns = paths.map((path) => {
    const expression = globExpression(path.replace(/^\.?(\/|$)|\/$/g, "") || "**").replace(
      CHOICE,
      (_, choices: string) => `(?:${choices.replaceAll("\\,", "|")})`,
    );
    return compilePattern(`(?s)^${expression}(?:/|$)`);
  });
  // A glob that cannot be read hides no API.
  return (path) =>
    paths.length === 0 || patterns.some((one) => "problem" in one || one.pattern.test(path));
}
