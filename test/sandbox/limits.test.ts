import { expect, jest, test } from "@jest/globals";
import { Harness, numbered } from "./harness.ts";

const harness = new Harness();

test("a pull request lists 3,000 files, and a comparison 300 on its first page", async () => {
  const { repo, app, readPull } = await harness.project();
  const pull = await repo.openPull({
    branch: "big",
    files: numbered(3001, (index) => [`f/${index}`, "x\n"]),
  });
  expect((await pull.get()).changed_files).toBe(3001);
  expect((await app("GET /pulls/1/files?per_page=500&page=30")).body).toHaveLength(100);
  expect((await app("GET /pulls/1/files?per_page=100&page=31")).body).toEqual([]);
  expect(await readPull("changedFiles files { totalCount }")).toEqual({
    changedFiles: 3001,
    files: { totalCount: 3000 },
  });
  expect((await app("GET /compare/main...big?per_page=1")).body.files).toHaveLength(300);
  expect((await app("GET /compare/main...big?per_page=1&page=2")).body.files).toBeUndefined();
});

test("binary and huge files have no patch, and their text is null or cut", async () => {
  const { repo, app, query } = await harness.project();
  const big = "0123456789\n".repeat(100_000);
  await repo.openPull({
    branch: "b",
    files: { big, image: new Uint8Array([1, 0, 2]), small: "s\n" },
  });
  const { body: files } = await app("GET /pulls/1/files");
  expect(files.map(({ patch, additions }) => [patch, additions])).toEqual([
    [undefined, 100_000],
    [undefined, 0],
    ["@@ -0,0 +1 @@\n+s", 1],
  ]);
  const blob = (name) =>
    `${name}: object(expression: "b:${name}") { ... on Blob { text isTruncated isBinary } }`;
  expect((await query(["big", "image", "absent"].map(blob).join())).data.repository).toEqual({
    big: { text: big.slice(0, 512_000), isTruncated: true, isBinary: false },
    image: { text: null, isTruncated: false, isBinary: true },
    absent: null,
  });
  expect((await app("GET /contents/big?ref=b")).body.content).toBe("");
  expect(
    (
      await app(`GET /git/blobs/${files[0].sha}`, undefined, {
        accept: "application/vnd.github.raw+json",
      })
    ).raw,
  ).toBe(big);
});

test("a tree past 7 MB is truncated", async () => {
  const { app } = await harness.project();
  const create = async (count, entry) =>
    (
      await app("POST /git/trees", {
        tree: Array.from({ length: count }, (_, index) => ({
          path: String(index).padEnd(250, "x"),
          ...entry,
        })),
      })
    ).body.sha;
  const leaf = await create(120, { mode: "100644", content: "x" });
  const { body } = await app(
    `GET /git/trees/${await create(120, { mode: "040000", sha: leaf })}?recursive=1`,
  );
  expect(body.truncated).toBe(true);
  expect(body.tree.length).toBeLessThan(120 * 120);
  expect((await app(`GET /git/trees/${leaf}?recursive=1`)).body.truncated).toBe(false);
});

test("a comment holds 65,536 characters", async () => {
  const issue = await (await harness.project()).repo.openIssue({ title: "Long" });
  await issue.comment("🙂".repeat(65_536));
  await expect(issue.comment("x".repeat(65_537))).rejects.toMatchObject({ status: 422 });
});

test("a check run stays completed, belongs to its App and takes 50 annotations at a time", async () => {
  const { repo, app, as, query } = await harness.project();
  const { body: run } = await app("POST /check-runs", {
    name: "gate",
    head_sha: await repo.tip(),
    conclusion: "success",
  });
  const update = `PATCH /check-runs/${run.id}`;
  const output = (count, summary = "") => ({
    output: { title: "t", summary, annotations: Array.from({ length: count }, () => ({})) },
  });
  expect((await app(update, { status: "in_progress" })).body).toMatchObject({
    status: "completed",
    conclusion: "success",
  });
  expect((await as("app-renovate")(update, { conclusion: "failure" })).status).toBe(403);
  expect((await app(update, output(51))).status).toBe(422);
  expect((await app(update, output(0, "x".repeat(65_536)))).status).toBe(422);
  await app(update, output(50));
  expect((await app(update, output(50))).body.output.annotations_count).toBe(100);
  const { data } = await query(
    'object(expression: "main") { ... on Commit { statusCheckRollup { contexts(first: 1) { nodes { ... on CheckRun { databaseId } } } } } }',
  );
  expect(data.repository.object.statusCheckRollup.contexts.nodes).toEqual([{ databaseId: run.id }]);
  expect(run.id).toBeGreaterThan(2 ** 31);
});

test.each([
  ["labels { nodes { id } }", "MISSING_PAGINATION_BOUNDARIES"],
  ["labels(first: 101) { nodes { id } }", "EXCESSIVE_PAGINATION"],
  ["labels(last: 0) { nodes { id } }", "EXCESSIVE_PAGINATION"],
  [
    "pullRequests(first: 100) { nodes { comments(first: 100) { nodes { reactions(first: 100) { nodes { id } } } } } }",
    "MAX_NODE_LIMIT_EXCEEDED",
  ],
])("%s is refused whole", async (fields, type) => {
  expect(await (await harness.project()).query(fields)).toEqual({
    errors: [{ type, message: expect.any(String) }],
  });
});

test("a cursor survives the deletion of what came before it", async () => {
  const { repo, readPull } = await harness.project();
  const pull = await repo.openPull({ files: { a: "a" } });
  const first = await pull.comment("1");
  for (const body of ["2", "3", "4"]) await pull.comment(body);
  const read = async (paging) =>
    (
      await readPull(
        `comments(${paging}) { nodes { body } pageInfo { endCursor hasNextPage hasPreviousPage } }`,
      )
    ).comments;
  const { endCursor } = (await read("first: 2")).pageInfo;
  expect(await read(`last: 5, before: "${endCursor}"`)).toMatchObject({
    nodes: [{ body: "1" }],
    pageInfo: { hasPreviousPage: false },
  });
  await pull.deleteComment(first);
  expect(await read(`first: 1, after: "${endCursor}"`)).toMatchObject({
    nodes: [{ body: "3" }],
    pageInfo: { hasNextPage: true },
  });
});

test("mutations after a failed one still run", async () => {
  const { repo, graphql } = await harness.project();
  const pull = await repo.openPull({ files: { a: "a" } });
  const answer = await graphql(
    `mutation($id: ID!) {
      label: addLabelsToLabelable(input: { labelableId: $id, labelIds: ["LA_unknown"] }) { clientMutationId }
      note: addComment(input: { subjectId: $id, body: "Hi" }) { commentEdge { node { body } } } }`,
    { id: (await pull.get()).node_id },
  );
  expect(answer).toMatchObject({
    data: { label: null, note: { commentEdge: { node: { body: "Hi" } } } },
    errors: [{ type: "NOT_FOUND", path: ["label"] }],
  });
});

test("what is not implemented is a loud error", async () => {
  const { app, query } = await harness.project();
  const complain = jest.spyOn(process.stderr, "write").mockReturnValue(true);
  const [route, field] = [await app("GET /releases"), await query("id description")];
  expect(complain).toHaveBeenCalledTimes(2);
  complain.mockRestore();
  expect(route.status).toBe(501);
  expect(field).toEqual({
    errors: [
      expect.objectContaining({
        type: "NOT_IMPLEMENTED",
        message: expect.stringContaining("Repository.description"),
      }),
    ],
  });
});

test("each installation has a REST and a GraphQL budget, which come back after an hour", async () => {
  const [{ app, graphql, query, owner }, other] = [
    await harness.project(),
    await harness.project(),
  ];
  await harness.people.setLimits({ rest: 1, graphql: 2 }, owner);
  expect((await app("GET /pulls")).headers.get("x-ratelimit-remaining")).toBe("0");
  expect((await app("GET /pulls")).status).toBe(403);
  expect((await other.app("GET /pulls")).headers.get("x-ratelimit-remaining")).toBe("4999");
  const nested =
    "pullRequests(first: 100) { nodes { labels(first: 1) { nodes { id } } comments(first: 1) { nodes { id } } } }";
  const { data } = await graphql(
    `{ rateLimit { cost remaining } repository(owner: "${owner}", name: "widgets") { ${nested} } }`,
  );
  expect(data.rateLimit).toEqual({ cost: 2, remaining: 0 });
  expect((await query("id")).errors[0].type).toBe("RATE_LIMITED");
  await harness.people.advanceClock(3601_000);
  expect((await app("GET /pulls")).status).toBe(200);
});

test("the limit on new content says when to retry, and spares labels", async () => {
  const { repo, app, owner } = await harness.project();
  await repo.openIssue({ title: "Busy" });
  await harness.people.setLimits({ contentPerMinute: 1 }, owner);
  expect((await app("POST /issues/1/comments", { body: "1" })).status).toBe(201);
  const refused = await app("POST /issues/1/comments", { body: "2" });
  expect(refused.status).toBe(403);
  expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(0);
  expect((await app("POST /issues/1/labels", ["bug"])).status).toBe(200);
});
