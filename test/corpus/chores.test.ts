import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import yaml from "js-yaml";
import { useBot } from "../support/bot.ts";
import { staleness, sweepAfter } from "../support/stale.ts";
import { DATA, realPull } from "./real-pulls.ts";

const bot = useBot();

test.each([
  ["manila-operator-130", "stuggi", "OSP-26690", { body: "Jira: OSP-26690" }],
  [
    "hypershift-5312",
    "muraee",
    "HOSTEDCP-2233",
    { title: "HOSTEDCP-2233: [CPO Refactor] Refactor cluster-storage-operator" },
  ],
])("%s: the ticket is linked, and the author's text is untouched", async (name, by, key, text) => {
  const { base, head } = realPull(name);
  const config =
    "tickets: { projects: [OSP, HOSTEDCP], url: https://issues.example.com, required: true }";
  const repo = await bot.repo({ files: base, members: [by], config });
  const pr = await bot.open(repo, { files: head, by, ...text });
  expect(await pr.status()).toContain(
    `Ticket: [\`${key}\`](https://issues.example.com/browse/${key})`,
  );
  expect(await pr.gate()).not.toContain("ticket");
  expect(await pr.handle.get()).toMatchObject(text);
});

test("k8s-cluster-api-provider: an issue is marked after 30 idle days and closed 60 later", async () => {
  const workflow = yaml.load(
    readFileSync(join(DATA, "config/stale/k8s-cluster-api-provider.yml"), "utf8"),
  );
  const given = workflow.jobs.stale.steps[0].with;
  const issues = {
    daysUntilStale: given["days-before-issue-stale"],
    daysUntilClose: given["days-before-issue-close"],
    label: given["stale-issue-label"],
    staleMessage: given["stale-issue-message"],
    closeMessage: given["close-issue-message"],
    exemptLabels: given["exempt-issue-labels"].split(","),
    exemptAssignees: ["*"],
  };
  const repo = await bot.repo({
    config: yaml.dump({ stale: { enabled: true, issues, pulls: { daysUntilStale: "never" } } }),
  });
  const [report, pr] = [await bot.openIssue(repo, { by: "reporter" }), await bot.open(repo)];
  await sweepAfter(bot, repo, 2);
  await report.say("ann", "Which version do you run?");
  await sweepAfter(bot, repo, 29);
  expect(await staleness(report)).toBe("open 0");
  await sweepAfter(bot, repo, 1);
  expect(await report.comments("stale-warning")).toEqual([
    expect.stringContaining(issues.staleMessage),
  ]);
  await sweepAfter(bot, repo, 59);
  expect(await staleness(report)).toBe("open stale 1");
  await sweepAfter(bot, repo, 1);
  expect(await staleness(report)).toBe("closed stale 1");
  expect(await report.comments("stale-closed")).toEqual([issues.closeMessage]);
  expect(await staleness(pr)).toBe("open 0");
});
