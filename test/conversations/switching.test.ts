import { readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import {
  compareWithPresentBot,
  refreshOpenPulls,
  stepAside,
} from "../../src/reconcile/switching.ts";
import { BOT, MEMBERS, PROJECT, useBot } from "../support/bot.ts";

const bot = useBot();
const CONFIG = ".github/bowsprit.yml";
const TAKEOVER = "takeover: { from: [Prow], results: [{ job: unit, status: ci/prow/unit }] }\n";
const JOBS = "jobs: [{ name: unit, workflow: unit.yml }]\n";
const files = {
  ...PROJECT,
  OWNERS: "approvers: [root]\nreviewers: [cy]\n",
  ".github/workflows/unit.yml": readFileSync("config/examples/job-workflow.yml", "utf8"),
};
const quietly = () => {};

const repoWith = (config) => bot.repo({ files, config, members: [...MEMBERS, "prow"] });

function refOf(repo) {
  const [owner, name] = repo.fullName.split("/");
  return bot.runtime.app.findRepo({ owner, name });
}

let changes = 0;

/** A pull request as Prow leaves it. */
async function underProw(repo, labels, labeller = "prow") {
  const pr = await bot.open(repo, { files: { [`api/${++changes}.go`]: "x" } });
  const head = await pr.handle.head();
  await repo.as("prow").setStatus(head, "ci/prow/unit", "success");
  await repo.as("prow").setStatus(head, "tide", labels.includes("lgtm") ? "success" : "pending");
  if (labels.length > 0) await pr.act(labeller, (person) => person.addLabels(...labels));
  return pr;
}

async function beforeInstalling(history) {
  await bot.people.setFaults({ dropWebhooks: true });
  const result = await history();
  bot.advance(2000);
  await bot.people.setFaults({});
  return result;
}

async function refreshAll(repo) {
  await refreshOpenPulls(bot.runtime, await refOf(repo));
  await bot.settle();
}

test("the earlier bot's grants, holds and results carry over for their heads, without a flood", async () => {
  const { repo, ready, held, byHand, pushed } = await beforeInstalling(async () => {
    const repo = await repoWith(`shadow: false\n${TAKEOVER}${JOBS}`);
    const granted = (labeller) => underProw(repo, ["approved", "lgtm"], labeller);
    const pulls = {
      ready: await granted(),
      byHand: await granted("dev"),
      pushed: await granted(),
      held: await underProw(repo, ["do-not-merge/hold"]),
    };
    await pulls.held.say("ann", "/test all\n/kind bug");
    await pulls.pushed.push({ "main.go": "after Prow was turned off" });
    return { repo, ...pulls };
  });
  await refreshAll(repo);
  expect(await ready.gate()).toBe("open");
  expect(await held.gate()).toContain("On hold");
  expect([await byHand.labels(), await pushed.labels()]).toEqual([[], []]);
  for (const { handle } of [ready, held, byHand, pushed]) {
    expect((await handle.comments()).filter(({ user }) => user.login === BOT)).toEqual([]);
    expect((await handle.get()).requested_reviewers).toEqual([]);
  }
  expect(await repo.runs()).toEqual([]);

  await ready.say("bob", "/lgtm cancel");
  expect(await ready.labels()).toEqual(["approved"]);
  expect(await ready.status()).toMatch(/\*\*APPROVED\*\*[^]*carried over from `prow`/);
  await ready.push({ "api/more.go": "x" });
  expect(await ready.labels()).toEqual([]);
  expect(await repo.runs()).toHaveLength(1);
});

test("shadow mode shows the differences, and switching over and back leaves Tide nothing to wait for", async () => {
  const repo = await repoWith(`shadow: true\n${TAKEOVER}`);
  const [agreed, disputed] = [
    await underProw(repo, []),
    await underProw(repo, ["approved", "lgtm"]),
  ];
  await disputed.say("cy", "/lgtm");
  const ref = await refOf(repo);
  expect(
    (await compareWithPresentBot(bot.runtime, ref, quietly)).map(({ differences }) => differences),
  ).toEqual([
    [],
    [
      {
        subject: "`approved`",
        present: "set",
        bowsprit: "not set",
        why: expect.stringContaining("api/OWNERS"),
      },
      {
        subject: "Merging",
        present: "ready",
        bowsprit: "waits",
        why: expect.stringContaining("Not approved"),
      },
    ],
  ]);

  const page = await (await fetch(`${bot.app.url}/repos/${repo.fullName}/shadow`)).text();
  expect(page).toMatch(/differ on 1 of the 2 open[^]*<code>approved<\/code>: now <b>set/);

  await repo.commit({ [CONFIG]: `shadow: false\n${TAKEOVER}` });
  await refreshAll(repo);
  expect([await disputed.gate(), await disputed.status()]).toEqual(["open", ""]);
  await expect(stepAside(bot.runtime, ref, quietly)).rejects.toThrow("shadow: true");

  await repo.commit({ [CONFIG]: "shadow: true" });
  await repo.configure({ rules: [{ requiredChecks: ["bowsprit/gate"] }] });
  await expect(stepAside(bot.runtime, ref, quietly)).rejects.toThrow("required checks of main");
  await repo.configure({ rules: [] });
  expect(await stepAside(bot.runtime, ref, quietly)).toBe(1);
  await agreed.say("ann", "/approve");
  expect((await agreed.handle.checkRun("bowsprit/gate")).conclusion).toBe("neutral");
  expect([await agreed.labels(), await disputed.labels()]).toEqual([[], ["approved", "lgtm"]]);
});
