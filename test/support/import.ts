import { ConfigReader } from "../../src/config/reader.ts";
import { planJobs } from "../../src/features/jobs/select.ts";
import { features } from "../../src/features/registry.ts";
import { type ImportOptions, importConfig } from "../../src/import/index.ts";

const reader = new ConfigReader(features);

/** Imports the files, and reads the result as the App would. */
export function imported(files: Record<string, string>, options: ImportOptions = {}) {
  const inputs = Object.entries(files).map(([name, text]) => ({ name, text }));
  const { config, report } = importConfig(inputs, options, reader);
  const { settings, problems } = reader.parse([{ name: "imported", text: config }]);
  const plan = (branch: string, paths: string[]) =>
    planJobs(Object(settings).jobs, { branch, paths });
  return {
    config,
    report,
    problems,
    settings: Object(settings),
    plan,
    selected: (branch: string, ...paths: string[]) =>
      plan(branch, paths).flatMap(({ entry, isAutomatic }) => (isAutomatic ? entry.name : [])),
    said: (kind: string) =>
      report.findings
        .filter((finding) => finding.kind === kind)
        .flatMap(({ places }) => places.map(({ file, line, key }) => `${file}:${line} ${key}`)),
  };
}
