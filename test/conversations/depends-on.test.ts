import { expect, test } from "@jest/globals";
import { useBot } from "../support/bot.ts";

const bot = useBot();

let changes = 0;

async function ready(repo, body) {
  const pr = await bot.open(repo, { body, files: { [`api/${++changes}.go`]: "x" } });
  await pr.approveAndLgtm();
  return pr;
}

test("it waits for its dependencies' dependencies, across repositories, and is released by the merges", async () => {
  const [app, lib] = [await bot.repo({ name: "chain/app" }), await bot.repo({ name: "chain/lib" })];
  const deepest = await ready(lib);
  const middle = await ready(lib, "Depends-On: #1");
  const pr = await ready(app, `depends-on: ${(await middle.handle.get()).html_url}`);
  expect(await pr.status()).toMatch(
    /Depends on\*\*\n\n- \[`chain\/lib#1`\]\S+: open\n- \[`chain\/lib#2`\]\S+: open/,
  );
  await deepest.act("root", (root) => root.merge());
  expect(await pr.gate()).toMatch(/^- It depends on \[`chain\/lib#2`\][^\n]*$/);
  await middle.act("root", (root) => root.merge());
  expect(await pr.gate()).toBe("open");
});

test("a line that cannot be resolved blocks and says why, until it is edited", async () => {
  const repo = await bot.repo();
  const abandoned = await bot.open(repo);
  await abandoned.act("dev", (dev) => dev.close());
  const pr = await ready(repo, "Depends-On: #1\nDepends-On: #99\nDepends-On: @bob's change");
  expect((await pr.gate()).split("\n")).toEqual([
    expect.stringContaining("`Depends-On: #99` names no pull request"),
    expect.stringContaining("`Depends-On: @bob's change` was not understood"),
    expect.stringContaining("closed without merging"),
  ]);
  await pr.act("dev", (dev) => dev.edit({ body: "Nothing after all." }));
  expect(await pr.gate()).toBe("open");
});

test("PRs that need each other open their gates together", async () => {
  const repo = await bot.repo();
  const one = await ready(repo);
  const other = await bot.open(repo, { body: "Depends-On: #1" });
  await one.act("dev", (dev) => dev.edit({ body: "Depends-On: #2" }));
  expect(await one.gate()).toContain("need each other, and that one is not ready");
  await other.approveAndLgtm();
  expect([await one.gate(), await other.gate()]).toEqual(["open", "open"]);
  await other.say("ann", "/hold");
  expect(await one.gate()).toContain("not ready");
});

test("on a public PR, a private pull request looks just like a missing one", async () => {
  const [open, secret, alsoSecret] = [
    await bot.repo({ name: "mixed/open" }),
    await bot.repo({ name: "mixed/secret", private: true }),
    await bot.repo({ name: "mixed/vault", private: true }),
  ];
  await bot.open(secret);
  const [real, missing] = [
    await ready(open, "Depends-On: mixed/secret#1"),
    await ready(open, "Depends-On: mixed/absent#1"),
  ];
  expect((await real.gate()).replace("secret", "absent")).toBe(await missing.gate());
  expect(await (await ready(alsoSecret, "Depends-On: mixed/secret#1")).gate()).toContain(
    "It depends on",
  );
});

test("an outsider's dependency is untrusted until someone vouches for its head, here or there", async () => {
  const repo = await bot.repo();
  const dependency = await bot.open(repo, { by: "guest" });
  const pr = await bot.open(repo, { body: "Depends-On: #1" });
  const isUntrusted = async () => (await pr.status()).includes("comes from outside");
  expect(await isUntrusted()).toBe(true);
  await dependency.say("ann", "/ok-to-test");
  expect(await isUntrusted()).toBe(false);
  await dependency.push({ "api/new.go": "changed" });
  expect(await isUntrusted()).toBe(true);
  await pr.say("ann", "/ok-to-test");
  expect(await isUntrusted()).toBe(false);
});
