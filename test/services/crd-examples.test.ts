import { afterAll, beforeAll, expect, test } from "@jest/globals";
import yaml from "js-yaml";
import { compareCrds } from "../../src/semver/index.ts";
import { prepareExamples } from "../semver/cluster.ts";
import { corpusCases } from "../semver/corpus.ts";
import { compare } from "../semver/fixtures.ts";
import { RULE_CASES } from "../semver/rule-cases.ts";
import { startKubeApiServer } from "../support/kube-apiserver.ts";

const TIMEOUT_MS = 300_000;
/** These break clients or change meaning without refusing or pruning any object. */
const NOTHING_TO_SHOW = new Set([
  "unserved-version-removed",
  "conversion-webhook-removed",
  "status-required-removed",
  "default-added",
  "default-changed",
  "default-removed",
  "map-type-changed",
  "scope-changed",
  "short-name-removed",
]);

let kube;
beforeAll(async () => (kube = await startKubeApiServer()), TIMEOUT_MS);
afterAll(() => kube?.stop());

/** The results by case, with all CRDs installed first so that they settle together. */
async function run(cases) {
  const prepared = [];
  for (const { report, old, next } of cases)
    prepared.push(await prepareExamples(kube, report, old, next));
  const results = [];
  for (const applyAll of prepared) results.push(await applyAll());
  return results;
}

test(
  "the API server confirms the example of every rule",
  async () => {
    const cases = RULE_CASES.filter(({ effect }) => effect).map(({ old, next }) => ({
      report: compare(old, next),
      old: [old],
      next: next ? [next] : [],
    }));
    const results = await run(cases);
    expect(results.filter((examples) => examples.length === 0)).toEqual([]);
    expect(results.flat().filter(({ isRight }) => !isRight)).toEqual([]);
  },
  TIMEOUT_MS,
);

test(
  "no example for a real change is wrong, and 90% of the changes that can have one do",
  async () => {
    const parse = (files) => files.flatMap(({ text }) => yaml.loadAll(text)).filter(Boolean);
    const cases = corpusCases()
      .filter(({ bump }) => bump === "major")
      .map(({ id, rules, base, head }) => {
        return {
          id,
          rules,
          report: compareCrds(base(), head()),
          old: parse(base()),
          next: parse(head()),
        };
      });
    const results = await run(cases);
    expect(results.flat().filter(({ isRight }) => !isRight)).toEqual([]);

    const showable = cases
      .map((each, index) => ({ ...each, examples: results[index] }))
      .filter(({ rules }) => rules.some((rule) => !NOTHING_TO_SHOW.has(rule)));
    const missed = showable.filter(
      ({ rules, examples }) => !examples.some(({ rule }) => rules.includes(rule)),
    );
    console.info(
      `${results.flat().length} examples confirmed. Of ${showable.length} cases, none for:`,
      missed.map(({ id }) => id),
    );
    expect(missed.length).toBeLessThanOrEqual(showable.length * 0.1);
  },
  TIMEOUT_MS,
);
