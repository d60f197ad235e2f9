import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "@jest/globals";
import * as fc from "fast-check";
import yaml from "js-yaml";
import { filesIn } from "../../src/checkout/files.ts";
import { imported } from "../support/import.ts";

const ROOT = join(import.meta.dirname, "../../../shared/data/config");
const NAMES = filesIn(ROOT).filter((name) => /\.ya?ml$/.test(name));
const read = (names: string[]) =>
  Object.fromEntries(names.map((name) => [name, readFileSync(join(ROOT, name), "utf8")]));
const load = (names: string[]) => Object.values(read(names)).map((text) => Object(yaml.load(text)));

test.each(NAMES)("%s imports by itself", (name) => {
  const { problems, report } = imported(read([name]));
  expect([problems, report.skipped]).toEqual([[], []]);
});

test("all files import together, and for the repositories that they name", () => {
  const files = read(
    NAMES.filter((name) => name.startsWith("prow/kubernetes/") && !/jobs/.test(name)),
  );
  const named = imported(files).report.otherRepositories.filter((name) => !name.endsWith("*"));
  expect(named.length).toBeGreaterThan(100);
  for (const repository of named.filter((_, index) => index % 10 === 0)) {
    expect(imported(files, { repository }).problems).toEqual([]);
  }
  for (const executor of [{ kind: "external" }, { kind: "kubernetes", name: "ci" }] as const) {
    for (const repository of [undefined, "kubernetes-sigs/cluster-api"]) {
      expect(imported(read(NAMES), { repository, executor }).problems).toEqual([]);
    }
  }
});

// What follows reads the originals by Prow's and Zuul's own rules, with none of the importer's code.
const found = (pattern: string, text: string) => new RegExp(pattern).test(text);
const atStart = (pattern: string, text: string) => new RegExp(pattern, "y").test(text);

function prowRuns(jobs, branch: string, paths: string[]): string[] {
  return jobs
    .filter((job) => !job.branches || job.branches.some((each) => found(each, branch)))
    .filter((job) => !job.skip_branches?.some((each) => found(each, branch)))
    .filter(
      (job) =>
        job.always_run ||
        (job.run_if_changed && paths.some((path) => found(job.run_if_changed, path))) ||
        (job.skip_if_only_changed && !paths.every((path) => found(job.skip_if_only_changed, path))),
    )
    .map((job) => `${job.context ?? job.name} ${job.optional ? "optional" : "required"}`);
}

function zuulJobs(items, repository: string) {
  const all = (kind: string, name: string) =>
    items.flatMap((item) => (item[kind]?.name === name ? item[kind] : []));
  const frozen = (name: string) =>
    Object.assign(
      {},
      ...all("job", name).flatMap((job) => [job.parent && frozen(job.parent), job]),
    );
  const jobs = new Map();
  const stanzas = all("project", repository).flatMap((project) => [
    ...(project.templates ?? []).flatMap((name) => all("project-template", name)),
    project,
  ]);
  for (const item of stanzas.flatMap((stanza) => stanza["github-check"].jobs)) {
    const [name, keys] = typeof item === "string" ? [item, {}] : Object.entries<object>(item)[0];
    jobs.set(name, { ...(jobs.get(name) ?? frozen(name)), ...keys, name });
  }
  return [...jobs.values()];
}

/** Undefined for Zuul's config error: a selected job depends on one that is filtered out. */
function zuulRuns(jobs, paths: string[]): string[] | undefined {
  const matchedBy = (patterns) => (path) => [patterns].flat().some((each) => atStart(each, path));
  const selected = jobs
    .filter((job) => !job.files || paths.some(matchedBy(job.files)))
    .filter((job) => !job["irrelevant-files"] || !paths.every(matchedBy(job["irrelevant-files"])));
  const needed = selected.flatMap((job) => job.dependencies ?? []);
  if (!needed.every((name) => selected.some((job) => job.name === name))) return undefined;
  return selected.map((job) => `${job.name} ${job.voting === false ? "optional" : "required"}`);
}

const FOLDERS = `. . . docs x/docs api/v1 test/functional tests/functional tests/kuttl x/tests/functional
  .github/workflows roles/a/molecule roles/artifacts zuul.d ci/playbooks hack scripts test/e2e`;
const FILES = `README.md READMExmd a.md a.mdx cmd.go main.go LICENSE LICENSE.txt OWNERS OWNERS_ALIASES
  PROJECT renovate.json .gitignore Makefile go.mod a.yaml a.adoc Dockerfile`;
const BRANCHES = "main main main main-2 maintenance x-main master release-1.9 18.0-fr3";
const oneOf = (words: string) => fc.constantFrom(...words.split(/\s+/));
const path = fc.tuple(oneOf(FOLDERS), oneOf(FILES)).map((parts) => join(...parts));
const CHANGES = await fc.sample(
  fc.tuple(oneOf(BRANCHES), fc.array(path, { minLength: 1, maxLength: 2 })),
  { seed: 1, numRuns: 1000 },
);

describe.each([
  "openstack-k8s-operators/manila-operator",
  "openstack-k8s-operators/openstack-operator",
  "openstack-k8s-operators/ci-framework",
  "kubernetes-sigs/cluster-api",
  "kubernetes-sigs/cluster-api-provider-openstack",
])("%s", (repository) => {
  test("the same changes select the same jobs as before", () => {
    const presubmits = load(NAMES.filter((name) => name.includes("presubmits"))).flatMap(
      (file) => file.presubmits[repository] ?? [],
    );
    const zuul = zuulJobs(
      load(NAMES.filter((name) => name.startsWith("zuul/"))).flat(),
      repository,
    );
    const { plan } = imported(read(NAMES), { repository });
    const outcomes = new Set<string>();
    let compared = 0;
    for (const [branch, paths] of CHANGES) {
      const automatic = plan(branch, paths).flatMap((job) => (job.isAutomatic ? job.entry : []));
      const after = (isZuul: boolean) =>
        automatic
          .filter(({ external }) => String(external).endsWith("/github-check") === isZuul)
          .map(({ name, external, optional }) => {
            const check = isZuul || external === true ? name : external;
            return `${check} ${optional ? "optional" : "required"}`;
          });
      const before = zuulRuns(zuul, paths);
      expect([branch, paths, after(false)]).toEqual([
        branch,
        paths,
        prowRuns(presubmits, branch, paths),
      ]);
      if (before === undefined) continue;
      expect([paths, after(true)]).toEqual([paths, before]);
      compared += 1;
      outcomes.add(automatic.map(({ name }) => name).join());
    }
    expect(compared).toBeGreaterThan(CHANGES.length / 2);
    expect(outcomes.size).toBeGreaterThan(1);
  });
});
