import { expect, jest, test } from "@jest/globals";
import { CI, Harness } from "./harness.ts";

const harness = new Harness();
const HOUR = 3600_000;

test("dropped and refused deliveries are listed as failures, and can be sent again", async () => {
  const { repo, owner, fullName, events } = await harness.project();
  await events();
  await harness.people.setFaults({ dropWebhooks: true }, fullName);
  const issue = await repo.openIssue({ title: "Lost" });
  expect(await events()).toEqual([]);
  await harness.people.setFaults({}, fullName);
  harness.webhookStatus = 503;
  await issue.comment("Refused");
  await events();
  harness.webhookStatus = 200;
  const { body, raw } = await harness.send(
    harness.jwt(),
    "GET /app/hook/deliveries?status=failure",
  );
  expect(body).toMatchObject([
    { event: "issue_comment", status_code: 503 },
    { event: "issues", status_code: 502 },
  ]);
  const [, id] = [...raw.matchAll(/"id":(\d+)/g)][1];
  expect(Number.isSafeInteger(Number(id))).toBe(false);
  await harness.send(harness.jwt(), `POST /app/hook/deliveries/${id}/attempts`);
  expect(await harness.take(owner)).toMatchObject([
    { headers: { "x-github-delivery": body[1].guid } },
  ]);
});

test("a duplicate keeps its GUID", async () => {
  const { repo, owner, events } = await harness.project();
  await events();
  await harness.people.setFaults({ duplicateWebhooks: true }, owner);
  await repo.openIssue({ title: "Twice" });
  const [first, second] = await harness.take(owner);
  expect(second.headers["x-github-delivery"]).toBe(first.headers["x-github-delivery"]);
});

test("webhooks that are held back are overtaken, all arrive, and are counted", async () => {
  const { repo, owner, events } = await harness.project();
  const issue = await repo.openIssue({ title: "Shuffled" });
  await events();
  await harness.people.setFaults({ reorderWebhooks: true, reorderMs: 1000 }, owner);
  const typed = "abcdefghij".split("");
  for (const body of typed) await issue.comment(body);
  const arrived = (await harness.take(owner)).map(({ payload }) => payload.comment.body);
  expect(arrived).not.toEqual(typed);
  expect(arrived.toSorted()).toEqual(typed);
  expect(await harness.people.setFaults({}, owner)).toEqual({ reorderWebhooks: typed.length });
});

test("the chronicle keeps what was replaced or deleted, in order", async () => {
  const { repo } = await harness.project();
  const pull = await repo.openPull({ files: { "a.txt": "one" } });
  const first = await pull.head();
  const comment = await pull.comment("Typed");
  await pull.editComment(comment, "Edited");
  await pull.deleteComment(comment);
  const second = await pull.push({ "a.txt": "two" });
  const { heads, comments } = (await repo.chronicle()).pulls.at(-1);
  expect(heads.map(({ value }) => value)).toEqual([first, second]);
  expect(comments).toMatchObject([{ body: "Typed" }]);
  expect(heads.map(({ at }) => at < comments[0].at)).toEqual([true, false]);
});

test("some errors come after the write, a seed repeats them, and people and other repositories are spared", async () => {
  const [{ repo, app, fullName }, other] = [await harness.project(), await harness.project()];
  const attempt = async () => {
    const issue = await repo.openIssue({ title: "Flaky" });
    await harness.people.setFaults({ errorRate: 1, seed: 7 }, fullName);
    for (let turn = 0; turn < 12; turn++) {
      expect((await app(`POST /issues/${issue.number}/comments`, { body: `${turn}` })).status).toBe(
        502,
      );
    }
    return (await issue.comments()).map(({ body }) => body);
  };
  const written = await attempt();
  expect(written.length).toBeGreaterThan(0);
  expect(written.length).toBeLessThan(12);
  expect(await attempt()).toEqual(written);
  expect((await other.app("GET /pulls")).status).toBe(200);
});

test("lagging reads show one earlier moment", async () => {
  const { repo, app, query, readPull, fullName } = await harness.project({
    files: { ".github/workflows/ci.yml": CI },
  });
  const pull = await repo.openPull({ files: { a: "a" } });
  const [doomed, review] = [await pull.comment("/hold"), await pull.as("bob").review("APPROVE")];
  const fields = `headRefOid baseRefName baseRef { target { oid } } labels(first: 9) { nodes { name } } comments(first: 9) { nodes { body } }
    reviews(first: 9) { nodes { state } } timelineItems(first: 99) { nodes { __typename } } statusCheckRollup { state }`;
  const before = await readPull(fields);
  const moment = performance.now();
  await harness.people.concludeRun((await pull.runs())[0], "success");
  await pull.deleteComment(doomed);
  await pull.dismiss(review);
  await pull.addLabels("bug");
  await repo.commit({ b: "b" });
  await pull.rebase();
  await repo.openPull({ files: { c: "c" } });
  // Holding time still makes the lag reach back exactly to `moment`, however slow the machine is.
  const frozen = jest.spyOn(performance, "now").mockReturnValue(moment + HOUR);
  try {
    await harness.people.setFaults({ readLagMs: HOUR }, fullName);
    expect(await readPull(fields)).toEqual(before);
    expect((await app("GET /pulls/1")).body.head.sha).toBe(before.headRefOid);
    expect((await query("pullRequest(number: 2) { id }")).errors[0].type).toBe("NOT_FOUND");
    expect(await pull.labels()).toEqual(["bug"]);
    frozen.mockReturnValue(moment + 2 * HOUR);
    expect((await readPull(fields)).headRefOid).toBe(await pull.head());
  } finally {
    frozen.mockRestore();
  }
});

test("mergeability can be unknown after a change", async () => {
  const { repo, readPull, owner } = await harness.project();
  await repo.openPull({ files: { a: "a" } });
  await harness.people.setFaults({ mergeableDelayMs: HOUR }, owner);
  expect(await readPull("mergeable")).toEqual({ mergeable: "UNKNOWN" });
  await harness.people.setFaults({}, owner);
  expect(await readPull("mergeable")).toEqual({ mergeable: "MERGEABLE" });
});

test("the log has the App's requests, and a GraphQL request is a write only if it is a mutation", async () => {
  const { repo, app, query, graphql, fullName } = await harness.project();
  const { node_id: id } = await (await repo.openIssue({ title: "Logged" })).get();
  await query("id");
  await graphql(
    `mutation Say { addComment(input: { subjectId: "${id}", body: "Hi" }) { clientMutationId } }`,
  );
  await app("DELETE /issues/1/labels/absent");
  expect((await harness.people.requests(fullName)).slice(1)).toMatchObject([
    { at: expect.any(Number), method: "POST", path: "/api/graphql", status: 200, write: false },
    { operation: "Say", write: true },
    { method: "DELETE", status: 404, write: true },
  ]);
});

test("a misspelt fault is refused", async () => {
  await expect(harness.people.setFaults({ errorrate: 1 })).rejects.toThrow(/422.*errorrate/);
});
