import { describe, expect, test } from "@jest/globals";
import { webUrlOf } from "../../src/github/addresses.ts";
import { MINUTE } from "../../src/model/time.ts";
import { PROJECT, useBot } from "../support/bot.ts";

const bot = useBot();

const JOB_CONFIG = "jobs:\n  - { name: unit, workflow: unit.yml }\n";
const WITH_JOB = {
  ...PROJECT,
  ".github/workflows/unit.yml": `run-name: \${{ inputs.title }} (\${{ inputs.id }})
on: { workflow_dispatch: { inputs: { id: {}, title: {}, env: {} } } }
jobs: { job: { runs-on: ubuntu-latest, steps: [{ run: make }] } }`,
};

const get = (path, cookie = "") =>
  fetch(bot.app.url + path, { headers: { cookie }, redirect: "manual" });
const text = async (path, cookie) => (await get(path, cookie)).text();
const api = async (path, cookie) => (await get(`/api/v1${path}`, cookie)).json();
const both = async (path, cookie) =>
  (await text(path, cookie)) + (await text(`/api/v1${path}`, cookie));
const cookiesOf = (response) =>
  response.headers
    .getSetCookie()
    .map((line) => line.split(";")[0])
    .join("; ");
const pathOf = ({ handle, number }) => `/repos/${handle.repo.fullName}/pulls/${number}`;

/** Up to GitHub's redirect back to the App. */
async function authorize(login, next = "/repos") {
  const start = await get(`/auth/login?next=${encodeURIComponent(next)}`);
  const body = new URLSearchParams({ login });
  const consent = await fetch(start.headers.get("location"), {
    method: "POST",
    body,
    redirect: "manual",
  });
  return {
    path: consent.headers.get("location").slice(bot.app.url.length),
    cookie: cookiesOf(start),
  };
}

async function signIn(login) {
  const { path, cookie } = await authorize(login);
  return cookiesOf(await get(path, cookie));
}

/** Every address that shows something of the pull request's repository, and its twin in the API. */
async function addressesOf(pull, cookie) {
  const repo = `/repos/${pull.handle.repo.fullName}`;
  const [buildset] = (await api(pathOf(pull), cookie)).buildsets.items;
  return [
    ...["", "/buildsets", "/commands", "/config", "/shadow"].map((tab) => repo + tab),
    pathOf(pull),
    `/buildsets/${buildset.id}`,
    `/builds/${buildset.builds[0].id}`,
  ].flatMap((path) => [path, `/api/v1${path}`]);
}

async function statuses(paths, cookie) {
  return [
    ...new Set(await Promise.all(paths.map(async (path) => (await get(path, cookie)).status))),
  ];
}

async function finishRuns(repo, conclusion) {
  for (const run of await repo.runs()) {
    if (run.status !== "completed") await bot.people.concludeRun(run, conclusion);
  }
  await bot.settle();
}

describe("a public repository", () => {
  test("is linked from GitHub, costs no request, and keeps users' text as text", async () => {
    const repo = await bot.repo({ files: WITH_JOB, config: `# <b>raw</b>\n${JOB_CONFIG}` });
    const pull = await bot.open(repo, { title: '<b>raw</b> href="/', branch: "<b>raw</b>" });
    await pull.say("ann", "/hold <b>raw</b> [x](javascript:alert(1))");
    await repo.rest(`POST /statuses/${await pull.handle.head()}`, {
      context: "<b>raw</b>",
      state: "failure",
      target_url: "javascript:alert(1)",
    });
    await bot.settle();
    const url = bot.app.url + pathOf(pull);
    expect(await pull.status()).toContain(`(${url})`);
    expect((await pull.handle.checkRun("bowsprit/gate")).details_url).toBe(url);

    const pages = [...(await addressesOf(pull)), "/", "/dashboard/dev", "/dashboard/ann"];
    const requests = await bot.requestsDuring(async () => {
      for (const path of pages.filter((one) => !one.startsWith("/api"))) {
        const response = await get(`${path}?q="><b>raw</b>`);
        expect([path, response.status]).toEqual([path, 200]);
        expect(response.headers.get("content-security-policy")).toMatch(/^default-src 'none'/);
        expect(await response.text()).not.toMatch(/<b>raw|href="javascript| style=/);
      }
    }, pull.handle.repo);
    expect(requests).toEqual([]);
    expect(await text(pathOf(pull))).toContain("&lt;b&gt;raw&lt;/b&gt;");
  });

  test("its lists follow each decision, and a pass after a failure is a flake", async () => {
    const repo = await bot.repo({ files: WITH_JOB, config: JOB_CONFIG });
    const pull = await bot.open(repo);
    const home = `/repos/${repo.fullName}`;
    const listed = async (login, list) =>
      (await api(`/dashboard/${login}`))[list].items.some((item) => home.endsWith(item.repo.name));
    expect([await listed("DEV", "own"), await listed("ann", "waiting")]).toEqual([true, true]);
    expect((await api(`${home}?blocker=approval`)).pulls.items).toHaveLength(1);

    await finishRuns(repo, "failure");
    await pull.say("dev", "/retest");
    await finishRuns(repo, "success");
    await pull.approveAndLgtm();
    expect(await api(home)).toMatchObject({
      blockers: [{ kind: "ready", count: 1 }],
      flakiest: [{ job: "unit", flakes: 1, count: 2 }],
    });

    await pull.act("root", (admin) => admin.merge());
    expect([await listed("dev", "own"), await listed("ann", "waiting")]).toEqual([false, false]);
    expect(await api(pathOf(pull))).toMatchObject({
      state: "merged",
      approval: { isApproved: true },
    });
  });

  test("shows an organization's file only if that is public", async () => {
    await bot.repo({ name: "shown/.github", config: "# for all\nsemver: { label: always }\n" });
    await bot.open(await bot.repo({ name: "shown/app" }));
    expect(await api("/repos/shown/app/config")).toMatchObject({
      changed: { semver: { label: "always" } },
      files: [{ text: expect.stringContaining("for all") }],
    });

    const config =
      "# secret\njobs: [{ name: a, endpoint: ci, manual: true, env: { A: secret } }]\n";
    const shared = await bot.repo({ name: "layered/.github", config, private: true });
    const pull = await bot.open(await bot.repo({ name: "layered/app", config: "hold: false" }));
    const { changed, withheld } = await api("/repos/layered/app/config");
    expect([changed, withheld]).toEqual([{ hold: { enabled: false } }, ["jobs"]]);
    expect(await both("/repos/layered/app/config")).not.toContain("secret");

    await shared.commit({ ".github/bowsprit.yml": "secret: 1\n" });
    await pull.poke();
    expect((await api("/repos/layered/app/config")).hiddenProblems).toBe(1);
    for (const path of ["/repos/layered/app/config", pathOf(pull)]) {
      expect(await both(path)).not.toContain("secret");
    }
  });

  test("shows nothing of a dependency or a neighbour in its queue that is private", async () => {
    const config = `${JOB_CONFIG}merge: { mode: gate, queue: all }\n`;
    const secret = await bot.repo({ name: "mixed/secret", files: WITH_JOB, config });
    const open = await bot.repo({ name: "mixed/open", files: WITH_JOB, config });
    const ahead = await bot.open(secret, { title: "A secret plan", by: "cy" });
    const dependent = await bot.open(open, { body: "Depends-On: mixed/secret#1" });
    const behind = await bot.open(open, { files: { "other.go": "package main\n" } });
    // Once the base has moved, the queue has to test again.
    for (const repo of [secret, open]) {
      await finishRuns(repo, "success");
      await repo.commit({ "moved.txt": "" });
    }
    await ahead.approveAndLgtm();
    await behind.approveAndLgtm();
    expect((await api(pathOf(behind))).place.position).toBe(2);
    const paths = [...(await addressesOf(dependent)), ...(await addressesOf(behind))];
    const everything = async (cookie) =>
      (await Promise.all([...paths, "/dashboard/dev"].map((path) => text(path, cookie)))).join();
    expect(await everything()).toContain("A secret plan");

    await secret.configure({ private: true });
    await bot.settle();
    expect(await everything()).not.toContain("secret");
    expect((await api(pathOf(behind))).place.position).toBe(1);
    expect(await both("/dashboard/cy")).not.toContain("mixed/");
  });

  test("shows a config that breaks while no pull request is open", async () => {
    const repo = await bot.repo({ config: "hold: true\n" });
    await (await bot.open(repo)).act("dev", (author) => author.close());
    await repo.commit({ ".github/bowsprit.yml": "hold: true\nhodl: 1\n" });
    await bot.settle();
    expect((await api(`/repos/${repo.fullName}/config`)).problems).toMatchObject([{ line: 2 }]);
  });

  test("has no pages and no links with the feature off", async () => {
    const repo = await bot.repo({ config: "pages: false\n" });
    expect(await (await bot.open(repo)).status()).not.toContain("/repos/");
    expect((await get(`/repos/${repo.fullName}`)).status).toBe(404);
  });
});

describe("a private repository", () => {
  test("exists only for those who can read it, until they no longer can", async () => {
    const repo = await bot.repo({ files: WITH_JOB, config: JOB_CONFIG, private: true });
    const pull = await bot.open(repo);
    const [member, outsider] = [await signIn("bob"), await signIn("mallory")];
    const paths = await addressesOf(pull, member);
    expect(await statuses(paths, member)).toEqual([200]);
    for (const cookie of ["", outsider, "bowsprit_session=guess"]) {
      expect(await statuses(paths, cookie)).toEqual([404]);
      const hidden = await both(`/repos/${repo.fullName}`, cookie);
      const missing = await both(`/repos/${repo.fullName}x`, cookie);
      expect(missing.replace(/(widgets\d+)x/g, "$1")).toBe(hidden);
      for (const list of ["/repos", "/dashboard/dev", "/dashboard/ann"]) {
        expect(await both(list, cookie)).not.toContain(repo.fullName);
        expect(await both(list, member)).toContain(repo.fullName);
      }
    }

    await repo.configure({ collaborators: { bob: null } });
    bot.advance(MINUTE);
    expect(await statuses(paths, member)).toEqual([404]);
  });

  test("is not named in a shadow comparison, or in the record of a bypassed merge", async () => {
    const secret = await bot.repo({ name: "veiled/secret" });
    const open = await bot.repo({ name: "veiled/open", config: "shadow: true" });
    await bot.open(secret);
    const body = "Depends-On: veiled/secret#1";
    const compared = await bot.open(open, { body });
    const head = await compared.handle.head();
    await open.rest(`POST /statuses/${head}`, { context: "tide", state: "success" });
    await compared.poke();
    const merged = await bot.open(await bot.repo({ name: "veiled/live" }), { body });
    await merged.act("root", (admin) => admin.merge());
    const naming = () =>
      Promise.all(
        ["/repos/veiled/open/shadow", pathOf(merged)].map(async (path) =>
          (await both(path)).includes("veiled/secret"),
        ),
      );
    expect(await naming()).toEqual([true, true]);
    await secret.configure({ private: true });
    await bot.settle();
    expect(await naming()).toEqual([false, false]);
  });

  test("vanishes when it turns private, and only a read that cannot lag brings it back", async () => {
    const repo = await bot.repo();
    const pull = await bot.open(repo);
    await repo.configure({ private: true });
    await bot.settle();
    expect((await get(pathOf(pull))).status).toBe(404);

    await repo.configure({ private: false });
    await pull.poke();
    expect((await get(pathOf(pull))).status).toBe(404);
    bot.advance(MINUTE);
    await pull.poke();
    expect((await get(pathOf(pull))).status).toBe(200);
  });

  test("vanishes at any webhook, if the one that says so was lost", async () => {
    const repo = await bot.repo();
    const pull = await bot.open(repo);
    await bot.people.configureOrg(repo.fullName.split("/")[0], { events: ["label"] });
    await repo.configure({ private: true });
    expect((await get(pathOf(pull))).status).toBe(200);
    await repo.createLabel("anything");
    await bot.settle();
    expect((await get(pathOf(pull))).status).toBe(404);
  });
});

describe("signing in", () => {
  test.each([
    ["/dashboard/ann?own=1", "/dashboard/ann?own=1"],
    ["//127.0.0.1:1", "/repos"],
    ["@127.0.0.1:1", "/repos"],
    ["/\\127.0.0.1:1", "/repos"],
  ])("from %s ends at %s", async (next, end) => {
    const { path, cookie } = await authorize("ann", next);
    const response = await get(path, cookie);
    expect(response.headers.get("location")).toBe(bot.app.url + end);
    expect(response.headers.getSetCookie().at(-1)).toMatch(/HttpOnly; SameSite=Lax/);
  });

  test("needs the state of this browser's own attempt, and a fresh code", async () => {
    const [own, other] = [await authorize("ann"), await authorize("mallory")];
    expect(await statuses([other.path], own.cookie)).toEqual([400]);
    expect(await statuses([other.path])).toEqual([400]);
    expect(await statuses([own.path], own.cookie)).toEqual([302]);
    expect(await text(own.path, own.cookie)).toContain("incorrect or expired");
  });

  test("stores no token, and ends on a sign-out from this site only", async () => {
    const cookie = await signIn("ann");
    expect(JSON.stringify(await bot.runtime.store.list("sessions"))).not.toContain("ghu_");
    const signOut = (origin) =>
      fetch(`${bot.app.url}/auth/logout`, {
        method: "POST",
        headers: { cookie, origin },
        redirect: "manual",
      });
    expect((await signOut("http://127.0.0.1:1")).status).toBe(403);
    expect((await get("/dashboard", cookie)).headers.get("location")).toBe("/dashboard/ann");
    await signOut(bot.app.url);
    expect(await text("/dashboard", cookie)).toContain("Whose dashboard?");
  });

  test("ends when GitHub no longer takes the token", async () => {
    await bot.open(await bot.repo({ private: true }));
    const cookie = await signIn("ann");
    await bot.people.expireTokens();
    await get("/repos", cookie);
    expect(await text("/dashboard", cookie)).toContain("Whose dashboard?");
  });

  test.each([
    ["https://api.github.com", "https://github.com"],
    ["https://api.acme.ghe.com", "https://acme.ghe.com"],
    ["https://api.git.example/api/v3", "https://api.git.example"],
  ])("with the API at %s goes to %s", (apiUrl, expected) => {
    expect(webUrlOf(apiUrl)).toBe(expected);
  });
});
