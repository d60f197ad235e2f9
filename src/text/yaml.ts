import yaml from "js-yaml";

/** Something wrong in a user's file, told so that they can find it. */
export interface FileProblem {
  file: string;
  line: number;
  cause: string;
}

export type ParsedYaml = { value: unknown } | { problem: FileProblem };

const PASTED = [
  [/^```/, "a Markdown code fence was pasted in"],
  [/^[ -]*(\S+:)?\u00a0/, "this line has a non-breaking space; type a plain one"],
] as const;

export function parseYaml(file: string, text: string, schema?: yaml.Schema): ParsedYaml {
  try {
    return { value: yaml.load(text, { schema }) };
  } catch (error) {
    return { problem: syntaxProblem(file, text, error) };
  }
}

/** The parser's own words help nobody who pasted the text from a web page. */
export function syntaxProblem(file: string, text: string, error: unknown): FileProblem {
  if (!(error instanceof yaml.YAMLException)) throw error;
  const stop = error.mark?.line ?? 0;
  const lines = text.split("\n");
  for (const [sign, cause] of PASTED) {
    const index = lines.findIndex((line, at) => Math.abs(at - stop) <= 2 && sign.test(line));
    if (index >= 0) return { file, line: index + 1, cause };
  }
  return { file, line: stop + 1, cause: error.reason };
}

export function describeProblem({ file, line, cause }: FileProblem): string {
  return `${file}:${line}: ${cause}`;
}
