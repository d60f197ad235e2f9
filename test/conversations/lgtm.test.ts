import { expect, test } from "@jest/globals";
import { PROJECT, useBot } from "../support/bot.ts";

const bot = useBot();
const CODE = PROJECT["api/types.go"];
const CHANGED = CODE.replace("line 30", "changed");
const hasLgtm = async (pr) => (await pr.labels()).includes("lgtm");

test("trusted people give it, never the author, and the author may cancel it", async () => {
  const pr = await bot.open(await bot.repo());
  expect(await pr.say("dev", "/lgtm")).toContain("cannot review your own PR");
  expect(await pr.say("guest", "/lgtm")).toContain("Only organization members");
  for (const [login, cancel] of [
    ["dev", "/lgtm cancel"],
    ["bob", "/remove-lgtm"],
  ]) {
    expect(await pr.say("cy", "/lgtm nice work")).toBe("👍");
    await pr.say("guest", cancel);
    expect(await hasLgtm(pr)).toBe(true);
    await pr.say(login, cancel);
    expect(await hasLgtm(pr)).toBe(false);
  }
});

async function rebaseOnShiftedBase(pr, repo) {
  await repo.commit({ "api/types.go": `// new first line\n${CODE}` });
  await pr.act("dev", (dev) => dev.rebase());
}

test.each([
  ["a reword", true, (pr) => pr.push({}, { amend: true, message: "Better words" })],
  [
    "a squash",
    true,
    (pr) =>
      pr.push(
        { "api/types.go": CHANGED, "logo.png": new Uint8Array([0, 1]) },
        { force: true, message: "One" },
      ),
  ],
  ["a clean rebase that shifts the lines", true, rebaseOnShiftedBase],
  [
    "a change of whitespace",
    false,
    (pr) => pr.push({ "api/types.go": CHANGED.replace("changed", "changed ") }),
  ],
  ["a change of mode", false, (pr) => pr.push({ "api/types.go": { mode: "100755" } })],
  ["a change to a binary file", false, (pr) => pr.push({ "logo.png": new Uint8Array([0, 2]) })],
  [
    "a backdated commit",
    false,
    (pr) => pr.push({ "main.go": "evil" }, { date: "2001-01-01T00:00:00Z" }),
  ],
])("after %s it stays: %s", async (_name, stays, change) => {
  const repo = await bot.repo();
  const pr = await bot.open(repo, {
    files: { "api/types.go": CHANGED, "logo.png": new Uint8Array([0, 1]) },
  });
  await pr.say("cy", "/lgtm");
  const before = await pr.handle.head();
  await change(pr, repo);
  expect(await pr.handle.head()).not.toBe(before);
  expect(await hasLgtm(pr)).toBe(stays);
  expect((await pr.gate()).includes("has changed since the lgtm of `cy`")).toBe(!stays);
});

test("a push right after the comment never keeps it", async () => {
  const pr = await bot.open(await bot.repo());
  for (let round = 0; round < 3; round++) {
    await pr.handle.as("cy").comment("/lgtm");
    await pr.push({ "api/new.go": `round ${round}` });
    expect(await hasLgtm(pr)).toBe(false);
  }
});

test("when the push's webhook is lost, the order is unknown, and the reviewer is asked again", async () => {
  const pr = await bot.open(await bot.repo());
  await bot.people.setFaults({ dropWebhooks: true });
  await pr.say("cy", "/lgtm");
  await pr.push({ "api/new.go": "sneaked in" });
  await bot.people.setFaults({});
  await pr.poke();
  bot.advance(15_000);
  await pr.poke();
  expect(await pr.replies()).toEqual([
    expect.stringContaining("cannot prove which commit you saw"),
  ]);
  expect(await hasLgtm(pr)).toBe(false);
  expect(await pr.say("cy", "/lgtm")).toBe("👍");
});
