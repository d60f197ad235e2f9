import { describe, expect, test } from "@jest/globals";
import { HOUR, MINUTE } from "../../src/model/time.ts";
import { auditTrail } from "../../src/reconcile/tables.ts";
import { BOT, useBot } from "../support/bot.ts";

const bot = useBot();

const DIRECT = "merge: { mode: direct, withoutChecks: true }\n";

const isMerged = async (pr) => (await pr.handle.get()).merged;
const change = (name) => ({ files: { [`api/${name}.go`]: `package ${name}\n` } });

async function pass(repo, pr, name = "ci") {
  await repo.setStatus(await pr.handle.head(), name, "success");
  await bot.settle();
}

describe("direct mode", () => {
  test("merges when the last blocker clears, after the required gate check is green", async () => {
    const rules = [{ requiredChecks: ["bowsprit/gate"] }];
    const repo = await bot.repo({ config: "merge: { mode: direct }", rules });
    const pr = await bot.open(repo);
    await pr.approveAndLgtm();
    expect(await pr.gate()).toMatch(/No check or job that counts has run/);
    await pr.say("bob", "/hold");
    await pass(repo, pr);
    expect(await isMerged(pr)).toBe(false);
    const requests = await bot.requestsDuring(() => pr.handle.as("bob").comment("/unhold"));
    expect((await pr.handle.get()).merged_by.login).toBe(BOT);
    expect(requests.filter(({ status }) => status >= 400)).toEqual([]);
    expect(await pr.comments("bypass")).toEqual([]);
  });

  test.each([
    ["merging is off", ""],
    ["the gate is off", `${DIRECT}gate: { enabled: false }`],
    ["it is in shadow", `${DIRECT}shadow: true`],
  ])("merges nothing when %s", async (_, config) => {
    const pr = await bot.open(await bot.repo({ config }));
    await pr.approveAndLgtm();
    expect(await isMerged(pr)).toBe(false);
  });

  test("takes the method from a label, and refuses two", async () => {
    const repo = await bot.repo({ config: DIRECT });
    const pr = await bot.open(repo);
    await pr.act("root", (it) =>
      it.addLabels("tide/merge-method-squash", "tide/merge-method-rebase"),
    );
    await pr.approveAndLgtm();
    expect(await pr.gate()).toMatch(/ask for different merges/);
    await pr.act("root", (it) => it.removeLabel("tide/merge-method-rebase"));
    const { parents, message } = await repo.rest(`GET /git/commits/${await repo.tip()}`);
    expect([parents.length, message]).toEqual([1, expect.stringContaining(`(#${pr.number})`)]);
    expect(await pr.replies(0)).toEqual([]);
  });

  test("shows GitHub's refusal, carries on with the others, and tries again", async () => {
    const repo = await bot.repo({ config: DIRECT, rules: [{ requiredApprovals: 1 }] });
    const [refused, other] = [await bot.open(repo, change("a")), await bot.open(repo, change("b"))];
    await refused.approveAndLgtm();
    expect(await refused.status()).toMatch(/Not merged.*At least 1 approving review is required/);
    await other.act("root", (it) => it.review("APPROVE"));
    expect([await isMerged(refused), await isMerged(other)]).toEqual([false, true]);
    await repo.configure({ rules: [] });
    await refused.poke();
    expect(await isMerged(refused)).toBe(false);
    bot.advance(MINUTE);
    await refused.poke();
    expect(await isMerged(refused)).toBe(true);
  });

  test("an old result counts only while the base stands still", async () => {
    const repo = await bot.repo({ config: "merge: { mode: direct }" });
    const [first, second] = [await bot.open(repo, change("a")), await bot.open(repo, change("b"))];
    await pass(repo, first);
    await pass(repo, second);
    bot.advance(25 * HOUR);
    await first.approveAndLgtm();
    await second.approveAndLgtm();
    expect([await isMerged(first), await isMerged(second)]).toEqual([true, false]);
    expect(await second.gate()).toMatch(/`ci` passed over 24 hours ago, and `main` has moved/);
    await pass(repo, second);
    expect(await isMerged(second)).toBe(true);
  });

  test("waits for GitHub to rule out a conflict, and then sees a hold whose webhook was lost", async () => {
    const repo = await bot.repo({ config: DIRECT });
    await bot.people.setFaults({ mergeableDelayMs: 600_000 });
    const pr = await bot.open(repo);
    await pr.approveAndLgtm();
    await bot.people.setFaults({ mergeableDelayMs: 600_000, dropWebhooks: true });
    await pr.act("bob", (it) => it.comment("/hold"));
    await bot.people.setFaults({ dropWebhooks: true });
    await bot.eventually(async () => expect(await pr.gate()).toMatch(/On hold/));
    expect(await isMerged(pr)).toBe(false);
  });

  test("a merge releases its dependents, with no comment", async () => {
    const repo = await bot.repo({ config: DIRECT });
    const needed = await bot.open(repo, change("a"));
    const body = `Depends-On: ${repo.fullName}#${needed.number}`;
    const dependent = await bot.open(repo, { ...change("b"), body });
    await dependent.approveAndLgtm();
    expect(await isMerged(dependent)).toBe(false);
    await needed.approveAndLgtm();
    expect([await isMerged(needed), await isMerged(dependent)]).toEqual([true, true]);
    expect(await dependent.replies(0)).toEqual([]);
  });

  test.each([
    [DIRECT, 1],
    ["", 0],
  ])("records a merge that bypassed the gate, with config %j", async (config, comments) => {
    const repo = await bot.repo({ config });
    const pr = await bot.open(repo);
    await pr.say("bob", "/hold not yet");
    await pr.act("root", (it) => it.merge());
    await pr.poke();
    const ref = { repoId: (await repo.rest("GET ")).id, number: pr.number };
    const { by, detail } = (await bot.runtime.store.list(auditTrail(ref))).at(-1).value;
    expect([by, detail]).toEqual(["root", expect.stringMatching(/Not approved[^]*not yet/)]);
    expect(await pr.comments("bypass")).toEqual(Array(comments).fill(detail));
  });
});
