import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "@jest/globals";
import { Webhooks } from "@octokit/webhooks";
import { Harness } from "./harness.ts";

const harness = new Harness();
const now = Math.floor(Date.now() / 1000);

test.each([
  ["has expired", { exp: now - 1 }],
  ["lasts over ten minutes", { exp: now + 3600 }],
  ["was issued in the future", { iat: now + 300 }],
  ["is another App's", { iss: "1" }],
])("a JWT that %s is refused", async (_, claims) => {
  expect((await harness.send(harness.jwt(claims), "GET /app")).status).toBe(401);
});

test("a JWT needs the App's key, and opens no repository", async () => {
  const { as } = await harness.project();
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });
  expect((await harness.send(harness.jwt(), "GET /app")).body.slug).toBe("bowsprit");
  expect((await harness.send(harness.jwt({}, privateKey), "GET /app")).status).toBe(401);
  expect((await as(harness.jwt())("GET /pulls")).status).toBe(401);
});

test("an installation token expires", async () => {
  const { app, as, fullName } = await harness.project();
  await harness.people.expireTokens();
  expect((await app("GET /pulls")).status).toBe(401);
  expect((await as(await harness.token(fullName))("GET /pulls")).status).toBe(200);
});

test("a token reads another owner's public repository, and does nothing more there", async () => {
  const [{ token, graphql }, open, closed] = [
    await harness.project(),
    await harness.project(),
    await harness.project({ private: true }),
  ];
  expect((await open.as(token)("GET /pulls")).status).toBe(200);
  expect((await open.as(token)("POST /labels", { name: "x" })).status).toBe(403);
  expect((await closed.as(token)("GET /pulls")).status).toBe(404);
  const { node_id: id } = (await closed.app("GET ")).body;
  expect(
    await graphql(
      `{ repository(owner: "${closed.owner}", name: "widgets") { id } node(id: "${id}") { id } }`,
    ),
  ).toMatchObject({
    data: { repository: null, node: null },
    errors: [{ type: "NOT_FOUND" }, { type: "NOT_FOUND" }],
  });
});

test("permissions bind REST and GraphQL, and the one for issues does not reach pull requests", async () => {
  const { repo, app, as, fullName } = await harness.project();
  const pull = await repo.openPull({ files: { a: "a" } });
  await repo.setStatus(await pull.head(), "ci", "success");
  expect((await app(`POST /statuses/${await pull.head()}`, { state: "success" })).status).toBe(403);
  const token = await harness.token(fullName, {
    permissions: { issues: "write", pull_requests: "read" },
  });
  expect((await as(token)("POST /issues/1/comments", { body: "Hi" })).status).toBe(403);
  const query = `{ node(id: "${(await pull.get()).node_id}") { ... on PullRequest { statusCheckRollup { contexts(first: 9) { nodes { __typename } } } } } }`;
  expect(await harness.send(token, "POST /graphql", { query })).toMatchObject({
    status: 200,
    body: {
      data: { node: { statusCheckRollup: { contexts: { nodes: [null] } } } },
      errors: [{ type: "FORBIDDEN" }],
    },
  });
});

test("an outsider forks, opens a pull request and comments, but cannot push, label, merge or edit others' words", async () => {
  const { repo } = await harness.project();
  const pull = await repo.as("eve").openPull({ files: { a: "a" } });
  expect((await pull.get()).head.repo.full_name).toMatch(/^eve\//);
  const [hers, his] = [await pull.comment("Mine"), await pull.as("bob").comment("His")];
  for (const attempt of [
    () => pull.repo.commit({ b: "b" }),
    () => pull.addLabels("lgtm"),
    () => pull.merge(),
    () => pull.editComment(his, "Hers"),
  ]) {
    await expect(attempt()).rejects.toMatchObject({ status: 403 });
  }
  expect((await pull.as("bob").editComment(hers, "/approve")).user.login).toBe("eve");
  expect(await repo.labels()).toEqual([]);
});

test("one person forks two repositories of the same name", async () => {
  const projects = [await harness.project(), await harness.project()];
  const forks = [await projects[0].repo.as("fay").fork(), await projects[1].repo.as("fay").fork()];
  expect(forks.map(({ fullName }) => fullName)).toEqual(["fay/widgets", "fay/widgets-1"]);
});

test("membership and roles are separate things", async () => {
  const { owner, token, as, query } = await harness.project({
    private: true,
    org_members: ["olga"],
    collaborators: { carol: "triage" },
  });
  const member = async (who, login) =>
    (await harness.send(who, `GET /orgs/${owner}/members/${login}`)).status;
  expect([
    await member(token, "OLGA"),
    await member(token, "carol"),
    await member("user-eve", "olga"),
  ]).toEqual([204, 404, 302]);
  expect((await as("user-olga")("GET /pulls")).status).toBe(404);
  expect((await as(token)("GET /collaborators/carol/permission")).body).toMatchObject({
    permission: "read",
    role_name: "triage",
  });
  const roles = (login) =>
    `${login}: collaborators(login: "${login}", first: 1) { edges { permission } }`;
  expect((await query(["carol", "car", "olga"].map(roles).join())).data.repository).toEqual({
    carol: { edges: [{ permission: "TRIAGE" }] },
    car: { edges: [] },
    olga: { edges: [] },
  });
});

test("the App's own writes come back signed, from a bot that GraphQL names differently", async () => {
  const { repo, app, owner, readPull } = await harness.project();
  await repo.openPull({ files: { a: "a" } });
  await harness.take(owner);
  await app("POST /issues/1/comments", { body: "Hi" });
  const [{ headers, body, payload }] = await harness.take(owner);
  expect(
    await new Webhooks({ secret: harness.sandbox.settings.WEBHOOK_SECRET }).verify(
      body,
      headers["x-hub-signature-256"],
    ),
  ).toBe(true);
  expect(payload).toMatchObject({
    sender: { login: "bowsprit[bot]" },
    comment: { created_at: expect.stringMatching(/:\d\dZ$/) },
  });
  const { comments } = await readPull(
    "comments(first: 1) { nodes { author { __typename login } } }",
  );
  expect(comments.nodes).toEqual([{ author: { __typename: "Bot", login: "bowsprit" } }]);
});

test("only subscribed events are sent", async () => {
  const { repo, owner, events } = await harness.project();
  await events();
  await harness.people.configureOrg(owner, { events: ["pull_request"] });
  await (await repo.openPull({ files: { a: "a" } })).comment("Hi");
  expect(await events()).toEqual(["pull_request.opened"]);
});
