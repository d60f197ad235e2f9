import { inspect } from "node:util";
import { expect, jest, test } from "@jest/globals";
import { declare, dispatched, WITH_JOB_WORKFLOW } from "../support/jobs.ts";
import { CI_SECRET } from "./rig.ts";

/** Installation and user tokens, the App's JWT, and a token as git sends it. */
const TOKEN = new RegExp(`gh[sur]_\\w{4}|eyJ[\\w-]+\\.eyJ|${btoa("x-access-token:")}`);

export function secrets({ bot, jira, startsOf, callBack }) {
  const get = (path, cookie = "") =>
    fetch(new URL(path, bot.app.url), { headers: { cookie }, redirect: "manual" });
  const cookiesOf = ({ headers }) =>
    headers
      .getSetCookie()
      .map((line) => line.split(";")[0])
      .join("; ");

  async function signIn(login) {
    const start = await get("/auth/login");
    const options = { method: "POST", body: new URLSearchParams({ login }), redirect: "manual" };
    const back = (await fetch(start.headers.get("location"), options)).headers.get("location");
    const cookie = cookiesOf(await get(back, cookiesOf(start)));
    // The code is spent, so this one fails.
    const failure = await (await get(back, cookiesOf(start))).text();
    return { cookie, failure };
  }

  async function pagesOf(pr, cookie) {
    const repo = `/repos/${pr.handle.repo.fullName}`;
    const pull = `${repo}/pulls/${pr.number}`;
    const [{ id, builds }] = (await (await get(`/api/v1${pull}`, cookie)).json()).buildsets.items;
    const paths = [
      ...["", "/buildsets", "/commands", "/config"].map((tab) => repo + tab),
      ...builds.map((build) => `/builds/${build.id}`),
      "/repos",
      "/dashboard/dev",
      pull,
      `/buildsets/${id}`,
    ].flatMap((path) => [path, `/api/v1${path}`]);
    return Promise.all(
      [...paths, "/metrics"].map(async (path) => (await get(path, cookie)).text()),
    );
  }

  // This one runs last, so the log holds the other tests' lines too.
  test("no secret reaches the log at level trace, a page, the API, GitHub or a job", async () => {
    bot.expectsTrouble = true;
    const printed = ["debug", "info", "log", "warn", "error"].map((name) =>
      jest.spyOn(console, name),
    );
    const config = `${declare("unit")}  - { name: parent, endpoint: ci }
  - { name: child, endpoint: ci, needs: [parent] }
tickets: { projects: [OSP], url: "https://issues.example.com" }`;
    const repo = await bot.repo({
      name: "served/leaks",
      files: WITH_JOB_WORKFLOW,
      config,
      private: true,
    });
    jira.tickets.set("OSP-1", []);
    const pr = await bot.open(repo, { title: "OSP-1: Fix" });
    const [start] = startsOf(repo);
    await callBack(start, "result", { result: start.callback.token });
    await callBack(start, "result", { result: "failure" });
    await fetch(bot.sandbox.webhookUrl, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        "x-github-event": "push",
        "x-github-delivery": "d",
        "x-hub-signature-256": "sha256=0",
      },
      body: "{}",
    });
    await bot.people.expireTokens();
    await pr.say("ann", "/hold");
    const { cookie, failure } = await signIn("ann");

    const { PRIVATE_KEY, WEBHOOK_SECRET, GITHUB_CLIENT_SECRET } = bot.sandbox.settings;
    const keys = [PRIVATE_KEY, bot.runtime.settings.privateKey].map((pem) => pem.split("\n")[5]);
    const session = /session=([\w-]+)/.exec(cookie)[1];
    const operators = [
      ...keys,
      WEBHOOK_SECRET,
      GITHUB_CLIENT_SECRET,
      CI_SECRET,
      jira.token,
      session,
    ];
    const all = [...operators, start.callback.token, start.env.BOWSPRIT_TOKEN];
    const leaks = (place, known) => {
      const text = inspect(place, {
        depth: 20,
        maxStringLength: null,
        maxArrayLength: null,
        breakLength: Infinity,
      });
      return [...known.filter((secret) => text.includes(secret)), ...(text.match(TOKEN) ?? [])];
    };
    expect(all).not.toContain(undefined);
    expect(bot.logged.join()).toMatch(/signature does not match/);
    expect({
      log: leaks([bot.logged, printed.map(({ mock }) => mock.calls)], all),
      pages: leaks([failure, await pagesOf(pr, cookie)], all),
      github: leaks([await pr.handle.comments(), await pr.handle.checkRuns()], all),
      jobs: leaks([start.env, await dispatched(pr)], [...operators, start.callback.token]),
    }).toEqual({ log: [], pages: [], github: [], jobs: [] });
  });
}
