import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import yaml from "js-yaml";
import { planJobs } from "../../src/features/jobs/select.ts";
import { settings } from "../../src/features/jobs/settings.ts";
import { listBuildsets } from "../../src/jobs/index.ts";
import { auditTrail } from "../../src/reconcile/tables.ts";
import { actionsDriver } from "../jobs/drivers.ts";
import { callBack } from "../jobs/rig.ts";
import { useBot } from "../support/bot.ts";
import { failureReport, finish, JOB_WORKFLOW, refOf, running } from "../support/jobs.ts";
import { DATA, realPull } from "./real-pulls.ts";

const bot = useBot();

const documentsIn = (folder) =>
  readdirSync(join(DATA, "config", folder)).map((name) =>
    yaml.load(readFileSync(join(DATA, "config", folder, name), "utf8")),
  );

const PRESUBMITS = Object.fromEntries(
  ["prow/openshift/jobs", "prow/kubernetes/jobs"]
    .flatMap(documentsIn)
    .flatMap(({ presubmits }) => Object.entries(presubmits))
    .map(([repo, jobs]) => [repo.split("/")[1], jobs]),
);

const prowName = (job) => job.rerun_command?.replace("/test ", "") ?? job.name;

function fromProw(job) {
  return {
    name: prowName(job),
    workflow: "job.yml",
    manual: !job.always_run && !job.run_if_changed && !job.skip_if_only_changed,
    optional: job.optional,
    branches: job.branches?.map((pattern) => `.*(?:${pattern}).*`),
    runIfChanged: job.run_if_changed,
    skipIfOnlyChanged: job.skip_if_only_changed,
  };
}

function prowRuns(job, branch, paths) {
  if (job.branches && !job.branches.some((pattern) => branch.match(pattern))) return false;
  if (job.run_if_changed) return paths.some((path) => path.match(job.run_if_changed));
  if (job.skip_if_only_changed) return paths.some((path) => !path.match(job.skip_if_only_changed));
  return Boolean(job.always_run);
}

/** The project's check pipeline, with each job's parents and overrides applied. */
function zuulJobs(repo) {
  const own = documentsIn(`zuul/${repo}/zuul.d`).flat();
  const defined = [...documentsIn("zuul/ci-framework/zuul.d").flat(), ...own].map(
    (item) => item?.job,
  );
  const resolve = (name) => {
    const job = defined.find((candidate) => name && candidate?.name === name);
    return job && { ...resolve(job.parent), ...job };
  };
  return own
    .flatMap(({ project }) => project?.["github-check"].jobs ?? [])
    .map((item) => (typeof item === "string" ? [item] : Object.entries(item)[0]))
    .map(([name, overrides]) => ({ ...resolve(name), ...overrides, name }));
}

const anchored = (patterns) => patterns?.map((pattern) => `^(?:${pattern})`);

function fromZuul(job) {
  return {
    name: job.name,
    workflow: "job.yml",
    optional: job.voting === false,
    needs: job.dependencies,
    attempts: job.attempts,
    timeout: job.timeout && `${job.timeout}s`,
    runIfChanged: anchored(job.files),
    skipIfOnlyChanged: anchored(job["irrelevant-files"]),
  };
}

function zuulRuns(job, paths) {
  const isIn = (patterns, path) => patterns.some((pattern) => path.search(pattern) === 0);
  return (
    (!job.files || paths.some((path) => isIn(job.files, path))) &&
    !paths.every((path) => isIn(job["irrelevant-files"] ?? [], path))
  );
}

const PATHS =
  `README.md docs/a.md docs/a.adoc api/a.go main.go go.mod OWNERS OWNERS_ALIASES LICENSE renovate.json
  tests/kuttl/a.yaml tests/functional/a.go test/functional/a.go .github/a.yml .golangci.yml hack/a.sh
  pkg/OWNERS roles/a/molecule/b.yml`.split(/\s+/);
const changes = fc.record({
  branch: fc.constantFrom("main", "main-2", "maintenance", "release-1"),
  paths: fc.subarray(PATHS, { minLength: 1, maxLength: 3 }),
});
const automatic = (entries, change) =>
  planJobs(entries, change).flatMap(({ entry, isAutomatic }) => (isAutomatic ? entry.name : []));

test.each(Object.keys(PRESUBMITS))(
  "%s's presubmits select the same jobs as in Prow",
  async (repo) => {
    const entries = settings.parse(PRESUBMITS[repo].map(fromProw));
    const property = fc.property(changes, (change) => {
      const expected = PRESUBMITS[repo].filter((job) => prowRuns(job, change.branch, change.paths));
      expect(automatic(entries, change)).toEqual(expected.map(prowName));
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  },
);

test.each(["manila-operator", "openstack-operator"])(
  "%s's pipeline selects the same jobs as in Zuul",
  async (repo) => {
    const jobs = zuulJobs(repo);
    const entries = settings.parse(jobs.map(fromZuul));
    const property = fc.property(changes, (change) => {
      const selected = jobs.filter((job) => zuulRuns(job, change.paths));
      // Where a needed job is filtered out Zuul runs nothing at all, and Bowsprit brings it along.
      const expected = selected.flatMap(({ name, dependencies = [] }) => [name, ...dependencies]);
      expect(new Set(automatic(entries, change))).toEqual(new Set(expected));
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  },
);

async function replay(name, { repo, members, config, ...pull }) {
  const { base, head } = realPull(name);
  const files = { ...base, ...JOB_WORKFLOW };
  const created = await bot.repo({
    name: repo,
    files,
    members,
    config: yaml.dump(config, { skipInvalid: true }),
  });
  return bot.open(created, { files: head, ...pull });
}

const all = (jobs, conclusion) => Object.fromEntries(jobs.map((job) => [job, conclusion]));

test("manila-operator 130: tested with its dependency, one job alone, Prow's table, and an override", async () => {
  const members = ["fmount", "stuggi", "abays"];
  const library = await bot.open(await bot.repo({ name: "operators/lib-common", members }), {
    by: "stuggi",
  });
  const pr = await replay("manila-operator-130", {
    repo: "operators/manila-operator",
    members,
    config: { jobs: PRESUBMITS["manila-operator"].map(fromProw) },
    by: "stuggi",
    body: `Jira: OSP-26690\nDepends-On: operators/lib-common#${library.number}`,
  });
  const [kuttl, tempest] = ["kuttl", "tempest"].map(
    (suite) => `manila-operator-build-deploy-${suite}`,
  );
  const jobs = ["functional", "golint", "images", kuttl, tempest, "precommit-check"];
  expect(await running(pr)).toEqual(jobs);
  const { buildsets } = await listBuildsets(bot.runtime.store, await refOf(pr), { limit: 1 });
  expect(buildsets[0].extraRefs).toMatchObject([{ pulls: [{ sha: await library.handle.head() }] }]);

  await finish(pr, { ...all(jobs, "success"), [tempest]: "failure" });
  await pr.say("stuggi", "/hold");
  await pr.say("stuggi", `/test ${kuttl}`);
  expect(await running(pr)).toEqual([kuttl]);
  await finish(pr, { [kuttl]: "success" });

  const report = await failureReport(pr);
  expect(report).toContain("| Test name | Commit | Details | Required | Rerun command |");
  expect(report).toMatch(
    new RegExp(
      `\\| \`${tempest}\` \\| ${await pr.handle.head()} \\| \\[link\\]\\S+ \\| true \\| \`/test ${tempest}\``,
    ),
  );
  expect(report).toMatch(/\/repos\/operators\/manila-operator\/pulls\/1\).*\/dashboard\/stuggi\)/);

  await pr.say("abays", "/lgtm\n/hold cancel");
  expect(await pr.say("fmount", `/override ${tempest}`)).toBe("👍");
  const audit = await bot.runtime.store.list(auditTrail(await refOf(pr)));
  expect(audit.at(-1).value).toMatchObject({
    by: "fmount",
    command: `/override ${tempest}`,
    outcome: "done",
  });
  expect(await pr.gate()).toMatch(/^- [^\n]*lib-common#1[^\n]*\n\n\*\*Overridden/);
  await library.act("fmount", (fmount) => fmount.merge());
  expect(await pr.gate()).toBe("open");
});

test("openstack-operator 1083: the graph with durations, one job, recheck, and RETRY_LIMIT", async () => {
  const graph = zuulJobs("openstack-operator").slice(0, 4).map(fromZuul);
  const [provider, ...children] = graph.map(({ name }) => name);
  const presubmits = PRESUBMITS["openstack-operator"].map(fromProw);
  const kuttl = "openstack-operator-build-deploy-kuttl";
  const prowJobs = ["functional", "images", kuttl, "precommit-check"];
  const pr = await replay("openstack-operator-1083", {
    repo: "operators/openstack-operator",
    members: ["abays", "fmount", "jpodivin"],
    config: { jobs: [...graph, ...presubmits], testReport: { format: "zuul" } },
    by: "fmount",
  });
  await finish(pr, all(prowJobs, "success"));
  expect(await running(pr)).toEqual([provider]);
  bot.advance(22 * 60_000);
  const { env, token } = await actionsDriver(bot)
    .runs({ handle: pr.handle.repo })
    .then((runs) => runs.find((run) => run.env.JOB_NAME === provider));
  await callBack(`${env.BOWSPRIT_CALLBACK_URL}/handover`, token, { pause: true });
  await bot.settle();
  expect(await running(pr)).toEqual([provider, ...children].sort());
  await finish(pr, { ...all(children, "success"), [children[0]]: "failure" });
  const release = await callBack(`${env.BOWSPRIT_CALLBACK_URL}/release`, token);
  expect(await release.json()).toEqual({ mayEnd: true });
  await finish(pr, { [provider]: "success" });
  expect((await failureReport(pr)).split("\n").slice(0, 6)).toEqual([
    expect.stringMatching(/^Build failed\..*`recheck`/),
    "",
    expect.stringMatching(/^:heavy_check_mark: \[`\S+content-provider`\]\S+ SUCCESS in 22m \d\ds$/),
    expect.stringMatching(/^:x: \S+ \*\*FAILURE\*\* in \d+s$/),
    expect.stringContaining("SUCCESS in"),
    expect.stringContaining("SUCCESS in"),
  ]);

  await pr.say("fmount", `/test ${kuttl}`);
  expect(await running(pr)).toEqual([kuttl]);
  await pr.say("fmount", "recheck");
  expect(await running(pr)).toEqual([provider, ...prowJobs].sort());
  // The first child is declared with one attempt, and the last has the default of three.
  const [single, steady, retried] = children;
  await finish(pr, all([...prowJobs, provider, steady], "success"));
  await finish(pr, { [single]: "startup_failure" });
  for (let attempt = 0; attempt < 3; attempt++) {
    await bot.eventually(async () => expect(await running(pr)).toEqual([retried]));
    await finish(pr, { [retried]: "startup_failure" });
  }
  expect(await running(pr)).toEqual([]);
  expect((await failureReport(pr)).match(/\*\*RETRY_LIMIT\*\*/g)).toHaveLength(2);

  await pr.say("fmount", "recheck");
  await finish(pr, all([...prowJobs, provider, ...children], "success"));
  await pr.say("jpodivin", "/approve\n/lgtm");
  expect([await failureReport(pr), await pr.gate()]).toEqual(["", "open"]);
});
