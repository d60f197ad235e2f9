import { generateKeyPairSync } from "node:crypto";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "@jest/globals";
import nock from "nock";
import { GitHubApp } from "../../src/github/app.ts";
import { compare } from "../../src/github/diff.ts";
import { GitHubError, RateLimited } from "../../src/github/errors.ts";
import { readFiles, readTree } from "../../src/github/git-data.ts";
import { readCommitResults } from "../../src/github/thread/results.ts";
import { sendWrites } from "../../src/github/writes.ts";

const HOST = "http://127.0.0.1:8123";
const repo = { owner: "acme", name: "widgets" };
const privateKey = generateKeyPairSync("rsa", { modulusLength: 2048 })
  .privateKey.export({ type: "pkcs8", format: "pem" })
  .toString();

function connect(prefix = "") {
  const clock = { now: 0 };
  const api = nock(HOST);
  const grantToken = () =>
    api.post(`${prefix}/app/installations/1/access_tokens`).reply(201, {
      token: "ghs_test",
      expires_at: new Date(Date.now() + 3_600_000).toISOString(),
      permissions: {},
    });
  grantToken();
  const app = new GitHubApp(
    { appId: 7, privateKey, apiUrl: HOST + prefix },
    { now: () => clock.now },
  );
  return { api, clock, github: app.installation(1) };
}

beforeAll(() => nock.disableNetConnect());
afterEach(() => nock.cleanAll());
afterAll(() => nock.restore());

test.each([
  ["github.com and ghe.com", "", "/graphql"],
  ["Enterprise Server", "/api/v3", "/api/graphql"],
])("finds both APIs on %s, and pins the API version", async (_name, prefix, graphql) => {
  const { api, github } = connect(prefix);
  api.get(`${prefix}/meta`).matchHeader("x-github-api-version", "2022-11-28").reply(200, { ok: 1 });
  api
    .post(graphql)
    .matchHeader("authorization", "token ghs_test")
    .reply(200, { data: { ok: 2 } });
  expect(await github.rest("GET /meta")).toEqual({ ok: 1 });
  expect(await github.query("{ ok }")).toEqual({ ok: 2 });
});

test("a field that Enterprise Server lacks is left out, and asked for over REST", async () => {
  const { api, github } = connect();
  const page = (nodes) => ({ nodes, pageInfo: { hasNextPage: false } });
  const workflowRun = { databaseId: 5, event: "push", workflow: { name: "CI" } };
  const object = { oid: "abc", checkSuites: page([{ status: "QUEUED", workflowRun }]) };
  api.post("/graphql").reply(200, {
    errors: [{ message: "Field 'runAttempt' doesn't exist on type 'WorkflowRun'" }],
  });
  api
    .post("/graphql", ({ query }) => !query.includes("runAttempt"))
    .reply(200, { data: { repository: { object } } });
  api
    .get(/actions\/runs\?.*head_sha=abc/)
    .reply(200, { workflow_runs: [{ id: 5, run_attempt: 3 }] });
  const { workflowRuns } = await readCommitResults(github, repo, { sha: "abc", appId: 7 });
  expect(workflowRuns).toMatchObject([{ id: 5, attempt: 3 }]);
});

test("follows the Link header through every page", async () => {
  const { api, github } = connect();
  api.get("/items?per_page=100").reply(200, [1], { link: `<${HOST}/items?cursor=b>; rel="next"` });
  api.get("/items?cursor=b").reply(200, [2], { link: `<${HOST}/items>; rel="first"` });
  const pages = [];
  for await (const page of github.pages("GET /items")) pages.push(page);
  expect(pages).toEqual([[1], [2]]);
});

describe("failures", () => {
  test("a read is tried again after a 502, and a write is not", async () => {
    const { api, github } = connect();
    api.get("/thing").twice().reply(502).get("/thing").reply(200, { ok: true });
    api.post("/thing").reply(502).post("/thing").reply(201);
    expect(await github.rest("GET /thing")).toEqual({ ok: true });
    await expect(github.rest("POST /thing")).rejects.toMatchObject({
      status: 502,
      isRefusal: false,
    });
    expect(nock.pendingMocks()).toHaveLength(1);
  });

  test("a GraphQL answer that is cut off is read again", async () => {
    const { api, github } = connect();
    api.post("/graphql").reply(200, '{"data":{"ok', { "content-type": "application/json" });
    api.post("/graphql").reply(200, { data: { ok: 1 } });
    expect(await github.query("{ ok }")).toEqual({ ok: 1 });
  });

  test("a null beside an error is unknown, unless the error says not found", async () => {
    const { api, github } = connect();
    const answer = (type) => ({
      data: { a: 1, b: null },
      errors: [{ type, message: "no", path: ["b"] }],
    });
    api.post("/graphql").thrice().reply(200, answer("RESOURCE_LIMITS_EXCEEDED"));
    api.post("/graphql").reply(200, answer("NOT_FOUND"));
    await expect(github.query("{ a b }")).rejects.toBeInstanceOf(GitHubError);
    expect(await github.query("{ a b }")).toEqual({ a: 1, b: null });
  });

  test("an error carries neither the token nor the request", async () => {
    const { api, github } = connect();
    api.post("/thing").reply(422, { message: "Validation Failed" });
    const error = await github.rest("POST /thing", { secret: "hunter2" }).catch((caught) => caught);
    expect({ ...error, message: error.message }).toEqual({
      status: 422,
      message: "Validation Failed",
    });
  });

  test("each write in a batch has its own result", async () => {
    const { api, github } = connect();
    api.post("/graphql").reply(200, {
      data: { w0: null, w1: { commentEdge: { node: { id: "C" } } }, w2: null },
      errors: [
        { type: "NOT_FOUND", message: "gone", path: ["w0"] },
        { message: "Something went wrong", path: ["w2"] },
      ],
    });
    const results = await sendWrites(github, [
      { kind: "react", subjectId: "X" },
      { kind: "add-comment", threadId: "T", body: "hi" },
      { kind: "delete-comment", commentId: "Y" },
    ]);
    expect(results).toMatchObject([
      { kind: "refused", isGone: true },
      { kind: "done", id: "C" },
      { kind: "unknown" },
    ]);
  });

  test("no write overtakes one whose request failed", async () => {
    const { api, github } = connect();
    api.post("/graphql").reply(502);
    const results = await sendWrites(github, [
      ...Array(10).fill({ kind: "close-pull", threadId: "T" }),
      { kind: "reopen-pull", threadId: "T" },
    ]);
    expect(results.map(({ kind }) => kind)).toEqual([...Array(10).fill("unknown"), "postponed"]);
  });
});

describe("rate limits", () => {
  const spent = {
    "x-ratelimit-remaining": "0",
    "x-ratelimit-reset": "1090",
    date: new Date(1_000_000).toUTCString(),
  };

  test.each([
    ["retry-after", 403, { "retry-after": "7" }, 7000],
    ["a spent budget, by GitHub's clock", 403, spent, 90_000],
    ["no hint", 429, {}, 60_000],
  ])("REST waits for %s without asking again", async (_name, status, headers, wait) => {
    const { api, clock, github } = connect();
    api.get("/thing").reply(status, { message: "API rate limit exceeded" }, headers);
    api.get("/thing").reply(200, { ok: true });
    await expect(github.rest("GET /thing")).rejects.toMatchObject({ retryAfterMs: wait });
    clock.now = wait - 1;
    await expect(github.rest("GET /thing")).rejects.toBeInstanceOf(RateLimited);
    clock.now = wait;
    expect(await github.rest("GET /thing")).toEqual({ ok: true });
  });

  test.each(["RATE_LIMITED", "RATE_LIMIT"])(
    "GraphQL's %s in a 200 leaves REST alone",
    async (type) => {
      const { api, github } = connect();
      api.post("/graphql").reply(200, { errors: [{ type, message: "spent" }] }, spent);
      api.get("/thing").reply(200, { ok: true });
      await expect(github.query("{ a }")).rejects.toMatchObject({ retryAfterMs: 90_000 });
      expect(await github.rest("GET /thing")).toEqual({ ok: true });
    },
  );

  test("a plain 403 is a refusal", async () => {
    const { api, github } = connect();
    api.get("/thing").reply(403, { message: "Resource not accessible by integration" });
    await expect(github.rest("GET /thing")).rejects.toMatchObject({ isRefusal: true });
  });
});

describe("truncation", () => {
  test("a tree that is cut short is read subtree by subtree", async () => {
    const { api, github } = connect();
    const blob = (path) => ({ path, type: "blob", mode: "100644", sha: path });
    const trees = "/repos/acme/widgets/git/trees";
    api.get(`${trees}/root?recursive=1`).reply(200, { truncated: true, tree: [] });
    api.get(`${trees}/root`).reply(200, {
      truncated: false,
      tree: [blob("OWNERS"), { path: "a", type: "tree", sha: "sub" }],
    });
    api.get(`${trees}/sub?recursive=1`).reply(200, { truncated: false, tree: [blob("b/OWNERS")] });
    expect((await readTree(github, repo, "root")).map(({ path }) => path)).toEqual([
      "OWNERS",
      "a",
      "a/b/OWNERS",
    ]);
  });

  test("a cut blob is downloaded whole, and one past the limit is not", async () => {
    const { api, github } = connect();
    const cut = (oid, byteSize) => ({ oid, byteSize, isTruncated: true, text: "cut" });
    api.post("/graphql").reply(200, {
      data: { repository: { item0: cut("a", 600_000), item1: cut("b", 2e6), item2: null } },
    });
    api.get("/repos/acme/widgets/git/blobs/a").reply(200, "whole");
    expect(await readFiles(github, repo, ["a", "b", "c"], { maxBytes: 1e6 })).toEqual([
      "whole",
      { unreadable: expect.stringContaining("limit") },
      undefined,
    ]);
  });

  async function diffOf(files) {
    const { api, github } = connect();
    api
      .get(/compare/)
      .reply(200, { base_commit: { sha: "b" }, merge_base_commit: { sha: "m" }, files });
    return compare(github, repo, "main", "h");
  }
  const file = (changes) => ({
    filename: "a",
    status: "modified",
    sha: "1",
    additions: 1,
    deletions: 0,
    patch: "@@ -1 +1,2 @@ f\n x\n+y",
    ...changes,
  });

  test("a comparison with 300 files is not taken as whole", async () => {
    const files = Array.from({ length: 300 }, (_, index) => file({ filename: `f${index}` }));
    expect((await diffOf(files)).isWhole).toBe(false);
    expect((await diffOf(files.slice(1))).isWhole).toBe(true);
  });

  test.each([
    ["line numbers", {}, { patch: "@@ -7 +7,2 @@ g\n x\n+y" }, true],
    ["whitespace", {}, { patch: "@@ -1 +1,2 @@ f\n x\n+ y" }, false],
    ["context", {}, { patch: "@@ -1 +1,2 @@ f\n z\n+y" }, false],
    ["a file without a patch", { patch: undefined }, {}, false],
    ["a patch that is cut short", { additions: 900 }, {}, false],
    ["bytes that are not UTF-8", { patch: "@@ -1 +1,2 @@\n x\n+\uFFFD" }, {}, false],
  ])("hunks that differ in %s", async (_name, both, second, areEqual) => {
    const one = await diffOf([file(both)]);
    const other = await diffOf([file({ ...both, ...second, sha: "2" })]);
    expect(one.hunksDigest === other.hunksDigest).toBe(areEqual);
  });
});
