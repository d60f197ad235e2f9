import yaml from "js-yaml";

/** Something wrong in a user's file, told so that they can find it. */
export interface FileProblem {
  file: string;
  line: number;
  cause: string;
}

export type ParsedYaml = { value: unknown } | { problem: FileProblem };

export function parseYaml(file: string, text: string, schema?: yaml.Schema): ParsedYaml {
  try {
    return { value: yaml.load(text, { schema }) };
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    return { problem: { file, line: (error.mark?.line ?? 0) + 1, cause: error.reason } };
  }
}

export function describeProblem({ file, line, cause }: FileProblem): string {
  return `${file}:${line}: ${cause}`;
}
