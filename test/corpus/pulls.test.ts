import { expect, test } from "@jest/globals";
import { useBot } from "../support/bot.ts";
import { realPull } from "./real-pulls.ts";

const bot = useBot();

async function replay(name, { members, config, ...pull }) {
  const { base, head } = realPull(name);
  const repo = await bot.repo({ files: base, members, config });
  return bot.open(repo, { files: head, ...pull });
}

const labelled = async (pr, pattern) => (await pr.labels()).filter((name) => pattern.test(name));
const CORE = /^(approved|lgtm|do-not-merge\/hold|semver:|area\/)/;

test("manila-operator 130: approved by its author, major with each finding once, then held", async () => {
  const pr = await replay("manila-operator-130", {
    members: ["abays", "stuggi", "fmount"],
    by: "stuggi",
  });
  expect(await labelled(pr, CORE)).toEqual(["approved", "semver:major"]);
  expect(await pr.status()).toMatch(/Approved by `stuggi` \(the author\)[^]*~~\[OWNERS\]/);
  const { summary } = (await pr.handle.checkRun("bowsprit/semver")).output;
  expect(summary.match(/`property-removed`/g)).toHaveLength(2);
  expect(summary).toContain("externalEndpoints");
  await pr.say("stuggi", "/hold");
  expect(await labelled(pr, /hold/)).toEqual(["do-not-merge/hold"]);
});

test("openstack-operator 1083: patch, and not approved until jpodivin says so", async () => {
  const members = ["abays", "fmount", "jpodivin"];
  const pr = await replay("openstack-operator-1083", {
    members,
    by: "fmount",
    config: "semver: { label: always }",
  });
  expect(await labelled(pr, CORE)).toEqual(["semver:patch"]);
  expect(await pr.status()).toMatch(/NOT APPROVED[^]*Ask `(abays|jpodivin)` to comment/);
  await pr.say("jpodivin", "/approve");
  expect(await pr.status()).toMatch(/\*\*APPROVED[^]*~~\[OWNERS\]\(\S+\)~~ \[`jpodivin`\]/);
});

test("openstack-resource-controller 691: minor through 20 force-pushes, approved by a review", async () => {
  const pr = await replay("openstack-resource-controller-691", {
    members: ["maintainer"],
    by: "contributor",
    draft: true,
  });
  for (let push = 0; push < 20; push++)
    await pr.push({ "notes.txt": `take ${push}` }, { amend: true });
  const { node } = await pr.handle.repo.http.graphql(
    "query($id: ID!) { node(id: $id) { ... on PullRequest { timelineItems(first: 9, itemTypes: [UNLABELED_EVENT]) { nodes { __typename } } } } }",
    { id: (await pr.handle.get()).node_id },
  );
  expect(node.timelineItems.nodes).toEqual([]);
  await pr.act("contributor", (author) => author.setDraft(false));
  await pr.act("maintainer", (maintainer) => maintainer.review("APPROVE"));
  expect(await labelled(pr, CORE)).toEqual(["approved", "lgtm", "semver:minor"]);
  expect(await pr.gate()).toBe("open");
});

test("hypershift 5312: approved by its author, with the OWNERS label and no API change", async () => {
  const pr = await replay("hypershift-5312", { members: ["enxebre", "muraee"], by: "muraee" });
  expect(await labelled(pr, CORE)).toEqual(["approved", "area/control-plane-operator"]);
});
