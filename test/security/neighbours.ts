import { expect, test } from "@jest/globals";
import { repos } from "../../src/reconcile/tables.ts";
import { refOf } from "../support/jobs.ts";

export function neighbours({ bot, jira, deliver, startsOf, callBack }) {
  test("an installation gets nothing of another's: people, PRs, executors or Jira", async () => {
    const config = `jobs: [{ name: unit, endpoint: ci }]
tickets: { projects: [OSP], url: "https://issues.example.com" }`;
    const ours = await bot.repo({
      name: "served/secret",
      config,
      private: true,
    });
    await bot.open(ours, { title: "Embargoed" });
    const open = await bot.repo({ name: "served/open", org_members: ["sue"] });
    expect(await (await bot.open(open)).say("sue", "/lgtm")).toBe("👍");
    const asked = jira.requests;

    // The same people, files and config, under a name that starts like the other.
    const theirs = await bot.repo({ name: "served-too/secret", config, private: true });
    const pr = await bot.open(theirs, { title: "OSP-1: Look" });
    expect((await pr.handle.checkRun("unit")).output.summary).toMatch(/no endpoint named ci/);
    expect([startsOf(theirs), jira.requests]).toEqual([[], asked]);
    const other = await bot.open(await bot.repo({ name: "served-too/open" }));
    expect(await other.say("sue", "/lgtm")).toMatch(/did not count/);

    await pr.act("dev", (author) => author.edit({ body: "Depends-On: served/secret#1" }));
    expect(await pr.gate()).toMatch(/names no pull request that can be seen from here/);
  });

  test("a queue of the same name in another installation is another queue", async () => {
    const config = "jobs: [{ name: unit, endpoint: ci }]\nmerge: { mode: gate, queue: shared }";
    const ours = await bot.repo({ name: "served/queued", config });
    const waiting = await bot.open(ours);
    await callBack(startsOf(ours)[0], "result", { result: "success" });
    await ours.commit({ "news.txt": "moved" });
    await waiting.approveAndLgtm();
    expect((await waiting.handle.checkRun("bowsprit/gate")).output.summary).toMatch(/Position 1/);
    const alike = "merge: { mode: gate, queue: shared, withoutChecks: true }";
    const pr = await bot.open(await bot.repo({ config: alike }));
    await pr.approveAndLgtm();
    expect((await pr.handle.get()).merged).toBe(true);
    expect((await waiting.handle.get()).merged).toBe(false);
  });

  test("a cycle cannot draw a PR into another installation's queue", async () => {
    const config = "merge: { mode: gate, withoutChecks: true }";
    const [ours, theirs] = [await bot.repo({ config }), await bot.repo({ config })];
    const pr = await bot.open(ours, { body: `Depends-On: ${theirs.fullName}#1` });
    const lure = await bot.open(theirs, { body: `Depends-On: ${ours.fullName}#1` });
    for (const each of [lure, pr]) await each.approveAndLgtm();
    expect(await pr.gate()).toMatch(/only within one owner's repositories/);
    expect((await pr.handle.get()).merged).toBe(false);
  });

  test("a webhook cannot move a repository to another installation", async () => {
    const [ours, theirs] = [await bot.repo({ private: true }), await bot.repo()];
    const pr = await bot.open(ours);
    const row = async () => bot.runtime.store.get(repos, String((await refOf(pr)).repoId));
    const before = await row();
    const comment = await pr.act("dev", (author) => author.comment("Hello"));
    const requests = await bot.requestsDuring(() => deliver(pr, comment, theirs), theirs);
    expect(requests.filter(({ path, write }) => write || path.includes(ours.fullName))).toEqual([]);
    expect(await row()).toEqual(before);
    expect(await pr.say("ann", "/lgtm")).toBe("👍");
  });

  test("a path that is too deep to check blocks its PR, whoever approves", async () => {
    const files = { "api/new.go": "x", [`${"a/".repeat(65)}file`]: "x" };
    const pr = await bot.open(await bot.repo(), { files });
    await pr.approveAndLgtm();
    expect(await pr.gate()).toMatch(/path has over 1,000 characters or 64 folders/);
    expect(await pr.labels()).not.toContain("approved");
  });

  test("globs, descriptions and files that are built to be slow get an answer", async () => {
    const config = 'semver: { paths: ["*a*a*a*a*a*a*a*a*a*b", "{api,pkg}/**"] }';
    const pr = await bot.open(await bot.repo({ config }), {
      body: `Depends-On: ${"#9 ".repeat(20_000)}`,
      files: {
        [`${"a".repeat(200)}.yaml`]: "a: b",
        OWNERS: `approvers: [&a ${"a".repeat(100_000)}, ${"*a,".repeat(19_000)}]`,
      },
    });
    expect(await pr.gate()).toMatch(/a name can have 1,000 characters.*names no pull request/s);
  });
}
