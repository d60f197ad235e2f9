import { expect, test } from "@jest/globals";
import { JOB_FILES } from "../../bench/support/job-runs.ts";
import { BOT, useBot } from "../support/bot.ts";
import { areMerged, finishJobs, isMerged } from "../support/merging.ts";
import { realPull } from "./real-pulls.ts";

const bot = useBot();

const ORG = "openstack-k8s-operators";

test("manila-operator 130: the chain that was force-merged is tested and merged together", async () => {
  const { base, head } = realPull("manila-operator-130");
  const members = ["abays", "stuggi", "fmount"];
  const project = (name, job, files = { OWNERS: "approvers: [stuggi]\n" }) =>
    bot.repo({
      name: `${ORG}/${name}`,
      members,
      files: { ...files, ...JOB_FILES },
      config: `jobs: [{ name: ${job}, workflow: unit.yml }]\nmerge: { mode: gate, queue: operators }`,
      rules: [{ requiredChecks: ["bowsprit/gate"] }],
    });
  const repos = [
    await project("lib-common", "unit"),
    await project("manila-operator", "manila-operator-build-deploy-tempest", base),
    await project("openstack-operator", "kuttl"),
  ];
  const needs = (...names) => names.map((name) => `Depends-On: ${ORG}/${name}#1`).join("\n");
  const library = await bot.open(repos[0], { by: "stuggi" });
  const manila = await bot.open(repos[1], { by: "stuggi", files: head, body: needs("lib-common") });
  // Each operator's job passes only with the other's change.
  const runJobs = async () => {
    const jobs = await finishJobs(bot, repos[0]);
    for (const [index, other] of [
      [1, "openstack-operator#1"],
      [2, "manila-operator#1"],
    ]) {
      jobs.push(...(await finishJobs(bot, repos[index], (job) => !job.others.includes(other))));
    }
    return jobs;
  };
  await runJobs();
  expect(await manila.gate()).toMatch(/build-deploy-tempest.*failed/);

  const operator = await bot.open(repos[2], { by: "stuggi", body: needs("manila-operator") });
  await manila.act("stuggi", (it) => it.edit({ body: needs("lib-common", "openstack-operator") }));
  const prs = [library, manila, operator];
  for (const pr of [manila, operator]) await pr.say("fmount", "/lgtm");
  await manila.say("stuggi", "/retest");
  await runJobs();
  expect(await areMerged(prs)).toEqual([false, false, false]);

  await library.say("fmount", "/lgtm");
  expect(await areMerged(prs)).toEqual([true, false, false]);
  const jobs = [...(await runJobs()), ...(await runJobs())];
  expect(jobs.filter(({ isQueued }) => isQueued).map(({ others }) => others)).toEqual([
    ["openstack-operator#1"],
    ["manila-operator#1"],
  ]);
  for (const pr of prs) {
    expect((await pr.handle.get()).merged_by?.login).toBe(BOT);
    expect(await pr.comments("bypass")).toEqual([]);
  }
});

test("openstack-resource-controller 691: a review enqueues it, and the gate reports on its merge group", async () => {
  const { base, head } = realPull("openstack-resource-controller-691");
  const workflow = "on: [pull_request, merge_group]\njobs: { test: {} }";
  const repo = await bot.repo({
    members: ["maintainer"],
    files: { ...base, ".github/workflows/test.yml": workflow },
    config: "merge: { mode: github-queue }",
    rules: [{ requiredChecks: ["test", "bowsprit/gate"], mergeQueue: true }],
  });
  const pass = async (event) => {
    const [run] = await repo.runs({ event });
    await bot.people.concludeRun(run, "success");
    await bot.settle();
    return run.head_sha;
  };
  const pr = await bot.open(repo, { by: "contributor", files: head });
  await pr.say("maintainer", "/ok-to-test");
  await pass("pull_request");
  await pr.act("maintainer", (it) => it.review("APPROVE"));
  expect(await isMerged(pr)).toBe(false);
  const group = await pass("merge_group");
  const gate = (await repo.checkRuns(group)).find(({ name }) => name === "bowsprit/gate");
  expect([gate.conclusion, await isMerged(pr), await repo.tip()]).toEqual(["success", true, group]);
});
