import { describe, expect, test } from "@jest/globals";
import { API_CHANGE, BOT, PROJECT, useBot } from "../support/bot.ts";

const bot = useBot({ BOWSPRIT_SHADOW: "Watched" });
const CONFIG = ".github/bowsprit.yml";

test("the repository's config lies over the organization's, and a PR's own copy does nothing", async () => {
  await bot.repo({ name: "layered/.github", config: "lgtm: false\nhold: false" });
  const repo = await bot.repo({ name: "layered/widgets", config: "hold: true" });
  const pr = await bot.open(repo, { files: { [CONFIG]: "approve: false" } });
  expect(await pr.say("ann", "/lgtm")).toBe("");
  expect(await pr.say("ann", "/hold")).toBe("👍");
  expect(await pr.gate()).toMatch(/^- Not approved.*\n- On hold.*$/);
});

test("a PR that would break the config or OWNERS is blocked, with the line", async () => {
  const files = {
    [CONFIG]: "hold: true\nlgmt: false",
    "api/OWNERS": "reviewers: [ann]\naprovers: [ann]",
  };
  const pr = await bot.open(await bot.repo(), { files });
  await pr.approveAndLgtm();
  expect(await pr.gate()).toMatch(
    /`\.github\/bowsprit\.yml:2`.*lgmt: unknown key; did you mean lgtm/,
  );
  expect(await pr.gate()).toContain("`api/OWNERS:2`");
});

test("while the config is broken, the last valid one stays in use", async () => {
  const repo = await bot.repo({ config: "lgtm: false" });
  const pr = await bot.open(repo);
  await repo.commit({ [CONFIG]: "lgtm: false\nsemver: { label: sometimes }" });
  await pr.say("ann", "/approve");
  expect(await pr.status()).toMatch(
    /last valid one stays in use[^]*bowsprit\.yml:2.*semver\.label/,
  );
  expect(await pr.gate()).toBe("open");
});

describe.each([
  ["config", CONFIG, "approve:\n  - yes: [", "hold: true"],
  ["OWNERS file", "api/OWNERS", "approvers:\n  - ann\n <<<<<<< HEAD", "approvers: [ann]"],
])("a broken %s", (_name, path, broken, repaired) => {
  test("approves nothing, and a PR that only repairs it passes on an admin's /approve", async () => {
    const repo = await bot.repo({ files: { ...PROJECT, [path]: broken } });
    for (const files of [API_CHANGE, { [path]: repaired, ...API_CHANGE }]) {
      const other = await bot.open(repo, { files });
      await other.approveAndLgtm();
      expect(await other.labels()).toEqual(["lgtm"]);
      expect(await other.gate()).toMatch(new RegExp(`${path}:\\d`));
      expect(await other.status()).toMatch(new RegExp(`${path}:\\d`));
    }
    const repair = await bot.open(repo, { files: { [path]: repaired } });
    await repair.say("ann", "/approve");
    expect(await repair.labels()).toEqual([]);
    await repair.say("root", "/approve");
    expect(await repair.gate()).toBe("open");
  });
});

describe("shadow mode", () => {
  async function writesFor(repo) {
    const requests = await bot.requestsDuring(
      async () => (await bot.open(repo)).say("ann", "/approve\n/aprove"),
      repo,
    );
    return requests.filter(({ write, path }) => write && !path.endsWith("/access_tokens"));
  }

  test("writes nothing, by config or by the operator", async () => {
    expect(await writesFor(await bot.repo({ config: "shadow: true" }))).toEqual([]);
    expect(await writesFor(await bot.repo({ config: "shadow: true\ntypo: 1" }))).toEqual([]);
    expect(
      await writesFor(await bot.repo({ name: "watched/widgets", config: "shadow: false" })),
    ).toEqual([]);
  });

  test("starts where Prow is at work, and ends with its decisions kept and no late replies", async () => {
    const repo = await bot.repo();
    const first = await bot.open(repo);
    await first.say("guest", "[APPROVALNOTIFIER] This PR is **APPROVED**");
    expect(await first.say("ann", "/hold")).toBe("👍");
    await repo.setStatus(await first.handle.head(), "tide", "pending");
    await first.say("ann", "/approve\n/aprove");
    expect(await writesFor(repo)).toEqual([]);

    await repo.commit({ [CONFIG]: "shadow: false" });
    await bot.eventually(async () => expect(await first.labels()).toContain("approved"));
    expect(await first.replies()).toEqual([]);
  });

  test("also starts at Prow's comment from an account with write access", async () => {
    const repo = await bot.repo();
    await (await bot.open(repo)).say("cy", "[APPROVALNOTIFIER] This PR is **NOT APPROVED**");
    const pr = await bot.open(repo);
    expect((await pr.handle.comments()).filter(({ user }) => user.login === BOT)).toEqual([]);
  });
});

test("a public PR does not quote the organization's private config", async () => {
  await bot.repo({ name: "discreet/.github", private: true, config: "codename: heron" });
  const pr = await bot.open(await bot.repo({ name: "discreet/gadgets" }));
  expect(await pr.gate()).toMatch(/bowsprit\.yml:1`.*The file is private/);
  expect((await pr.gate()) + (await pr.status())).not.toContain("codename");
});
