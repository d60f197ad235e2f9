import { expect, test } from "@jest/globals";
import { useBot } from "../support/bot.ts";

const bot = useBot();
const HOLD = "do-not-merge/hold";

test("a hold blocks, shows who and why, outlives a push, and lifts in every form", async () => {
  const repo = await bot.repo();
  const pr = await bot.open(repo);
  for (const lift of ["/hold cancel", "/unhold", "  /Remove-Hold thanks."]) {
    expect(await pr.say("ann", "/hold until @bob has seen it")).toBe("👍");
    await pr.push({ "api/new.go": lift });
    expect(await pr.labels()).toContain(HOLD);
    expect(await pr.gate()).toContain("On hold by `ann`: `until @bob has seen it`");
    expect(await pr.status()).toContain("On hold by `ann`");
    expect(await pr.say("bob", lift)).toBe("👍");
    expect(await pr.labels()).not.toContain(HOLD);
  }
  expect(await repo.labels()).toContainEqual(
    expect.objectContaining({
      name: HOLD,
      color: "e11d21",
      description: expect.stringContaining("/unhold"),
    }),
  );
});

test("an outside author sets and lifts only their own, and a stranger none", async () => {
  const pr = await bot.open(await bot.repo(), { by: "guest" });
  expect(await pr.say("stranger", "/hold")).toMatch(/^@stranger: `\/hold` did not count\. Only /);
  await pr.say("guest", "/hold");
  await pr.say("ann", "/hold");
  expect(await pr.say("guest", "/unhold")).toBe("👍");
  expect(await pr.gate()).not.toContain("`guest`");
  expect(await pr.say("guest", "/unhold")).toContain("The hold is by `ann`");
  expect(await pr.labels()).toContain(HOLD);
});

test("adding and removing the label by hand is that person's hold and unhold", async () => {
  const pr = await bot.open(await bot.repo());
  await pr.act("bob", (bob) => bob.addLabels(HOLD));
  expect(await pr.gate()).toContain("On hold by `bob`");
  await pr.say("ann", "/hold");
  await pr.act("cy", (cy) => cy.removeLabel(HOLD));
  expect(await pr.gate()).not.toContain("hold");
  expect(await pr.labels()).not.toContain(HOLD);
});

test("any other do-not-merge label blocks, and stays", async () => {
  const pr = await bot.open(await bot.repo());
  await pr.approveAndLgtm();
  await pr.act("bob", (bob) => bob.addLabels("do-not-merge/legal"));
  await pr.say("ann", "/unhold");
  expect(await pr.gate()).toContain("`do-not-merge/legal`");
  await pr.act("bob", (bob) => bob.removeLabel("do-not-merge/legal"));
  expect(await pr.gate()).toBe("open");
});

test("a hold counts although its comment is edited or deleted at once", async () => {
  const repo = await bot.repo();
  for (const undo of [
    (ann, comment) => ann.editComment(comment, "fine"),
    (ann, comment) => ann.deleteComment(comment),
  ]) {
    const pr = await bot.open(repo);
    await pr.act("ann", async (ann) => undo(ann, await ann.comment("/hold")));
    expect(await pr.labels()).toContain(HOLD);
  }
});

test("an App that is not trusted cannot lift a hold by removing the label", async () => {
  const pr = await bot.open(await bot.repo());
  await pr.say("ann", "/hold");
  await pr.act("labeler[bot]", (app) => app.removeLabel(HOLD));
  expect(await pr.labels()).toContain(HOLD);
});
