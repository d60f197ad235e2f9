import { expect, test } from "@jest/globals";
import { Harness } from "./harness.ts";
import { webhookProblems } from "./published.ts";

const harness = new Harness();

test("a merge queue builds a group for each entry, and merges on the group's required checks", async () => {
  const rules = [{ requiredChecks: ["ci"], mergeQueue: true }];
  const files = { ".github/workflows/group.yml": "on: merge_group\njobs: { build: {} }" };
  const { repo, owner, graphql, query } = await harness.project({ rules, files });
  const enqueue = async (pull) => {
    const mutation =
      "mutation($id: ID!) { enqueuePullRequest(input: { pullRequestId: $id }) { clientMutationId } }";
    return (await graphql(mutation, { id: (await pull.get()).node_id })).errors?.[0].message;
  };
  const groups = async () => {
    await harness.sandbox.settled();
    const { data } = await query(
      "mergeQueue { entries(first: 9) { nodes { headCommit { oid } } } }",
    );
    return data.repository.mergeQueue.entries.nodes.map(({ headCommit }) => headCommit.oid);
  };
  const pulls = [
    await repo.openPull({ files: { a: "a" } }),
    await repo.openPull({ files: { b: "b" } }),
  ];
  expect(await enqueue(pulls[0])).toMatch(/"ci" is expected/);
  for (const pull of pulls) {
    await repo.setStatus(await pull.head(), "ci", "success");
    expect(await enqueue(pull)).toBeUndefined();
  }
  await expect(pulls[0].merge()).rejects.toThrow(/through the merge queue/);
  await expect(pulls[0].push({ a: "late" })).rejects.toThrow(/added to a merge queue/);

  const [first, second] = await groups();
  expect(await repo.read("a", second)).toBe("a");
  await repo.setStatus(first, "ci", "failure");
  const [rebuilt] = await groups();
  await repo.setStatus(rebuilt, "ci", "success");
  expect([await groups(), await repo.tip()]).toEqual([[], rebuilt]);
  expect([(await pulls[0].get()).merged, (await pulls[1].get()).merged]).toEqual([false, true]);
  expect(await repo.runs({ event: "merge_group" })).toHaveLength(3);

  const webhooks = (await harness.take(owner)).filter(
    ({ event, payload }) => event === "merge_group" || payload.action?.endsWith("queued"),
  );
  expect(webhooks.flatMap(webhookProblems)).toEqual([]);
  expect(webhooks.flatMap(({ payload }) => payload.reason ?? []).sort()).toEqual([
    "CI_FAILURE",
    "MERGE",
    "dequeued",
    "invalidated",
    "merged",
  ]);
});
