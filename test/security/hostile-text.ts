import { expect, test } from "@jest/globals";
import MarkdownIt from "markdown-it";
import { features } from "../../src/features/registry.ts";
import { BOT, PROJECT, Thread } from "../support/bot.ts";

/** Each place has a victim of its own, so that a failure names the place. */
const line = (place) => `\` @victim-${place} fixes #1 \`\` --> </details> | ](x) @victim-${place}`;
const lines = (place) =>
  `${line(place)}\n/close\r/close\n\n\`\`\`\nrecheck\nDepends-On: #1\n@victim-${place}\n<!-- bowsprit:status -->`;
const word = (place) => `\`@victim-${place}\`\`,fixes#1`;

const MENTION = /(?<![a-z\d])@[a-z\d][\w-]*/gi;
const CLOSING = /\b(close[sd]?|fix(e[sd])?|resolve[sd]?):?\s*#\d+/gi;
const ORDER = /^(\/[a-z].*|Depends-On:.*)|(?<![^])\s*recheck/gim;
const BY_DESIGN = ["@dev", "@root", "@eve"];

/** What GitHub looks at for mentions and closing keywords. */
function outsideCode(markdown) {
  return new MarkdownIt({ html: true })
    .parse(markdown, {})
    .flatMap((token) => token.children ?? token)
    .filter(({ type }) => !/^(code_|fence)/.test(type))
    .map(({ content }) => content)
    .join(" ");
}

function harmIn(text) {
  const mentions = (text.match(MENTION) ?? []).filter((login) => !BY_DESIGN.includes(login));
  return [...mentions, ...(text.match(CLOSING) ?? [])];
}

function crd(properties) {
  const schema = { openAPIV3Schema: { type: "object", properties } };
  return JSON.stringify(
    {
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name: lines("crd") },
      spec: {
        group: line("group"),
        scope: "Namespaced",
        names: { kind: lines("kind"), plural: "widgets" },
        versions: [{ name: lines("version"), served: true, storage: true, schema }],
      },
    },
    null,
    2,
  );
}

const CONFIG = {
  dco: true,
  releaseNotes: true,
  stale: { enabled: true, pulls: { label: word("stale") } },
  jobs: [
    { name: "unit", endpoint: "ci" },
    { name: "nowhere", endpoint: lines("endpoint"), optional: true },
    { name: "outside", external: lines("external"), optional: true },
  ],
  checks: { required: [line("required")] },
  override: { users: [word("user")] },
  labels: { additional: [word("additional")] },
  needsLabels: { rules: [{ label: word("needs"), until: "^kind/|@victim-until" }] },
  mergeRules: [
    { branches: ["release*"], requiredLabels: [lines("rule")], milestone: lines("stone") },
  ],
  semver: { go: true, labels: { major: word("major") } },
  tickets: { projects: ["OSP"], url: "https://issues.example.com/) @victim-url (" },
  merge: { mode: "gate" },
};
const FOLDER = `dir ${word("folder")}`;
const FIELD = { [lines("field")]: { type: "string", enum: [lines("enum"), "b"] } };
const FILES = {
  ...PROJECT,
  "api/widgets.yaml": crd({ ...FIELD, [lines("gone")]: { type: "string" } }),
  [`${FOLDER}/OWNERS`]: JSON.stringify({
    approvers: ["root"],
    labels: [word("label")],
  }),
  "old/OWNERS": JSON.stringify({ approvers: [lines("approver")] }),
  "odd/OWNERS": JSON.stringify({ approvers: ["-->`@victim-login"] }),
  ".github/bowsprit.yml": JSON.stringify(CONFIG),
};

export function hostileText({ bot, startsOf, callBack }) {
  /** All that the App has shown on these pull requests, at any of the times that it was called. */
  function collector() {
    const texts = new Set();
    const collect = async ({ handle }) => {
      const comments = (await handle.comments()).filter(({ user }) => user.login === BOT);
      const checks = (await handle.checkRuns()).filter(({ app }) => `${app.slug}[bot]` === BOT);
      for (const { body } of comments) texts.add(body);
      for (const { output } of checks) texts.add(`${output.summary}\n\n${output.text ?? ""}`);
    };
    return { texts, collect };
  }

  async function refusedProposal(repo) {
    const pr = await bot.open(repo, {
      by: "eve",
      branch: word("fork"),
      title: `WIP OSP-9: ${line("title")}`,
      message: lines("commit"),
      body: `Depends-On: ${line("depends")}\n\n${lines("body")}`,
      files: {
        [`${FOLDER}/${line("file").replace("/", "")}`]: "x",
        [`${FOLDER}/new/OWNERS`]: JSON.stringify({
          approvers: [lines("entry")],
          [lines("key")]: 1,
        }),
        "old/a.txt": "x",
        "odd/a.txt": "x",
        "docs/OWNERS": JSON.stringify({ filters: { [`(${lines("filter")}`]: {} } }),
        ".github/bowsprit.yml": JSON.stringify({ [lines("setting")]: 1 }),
        [`api/${word("broken")}.yaml`]: `kind: CustomResourceDefinition\n? [${lines("yaml")}`,
      },
    });
    const commands =
      `approve lgtm hold assign cc kind label lifecycle milestone override test semver
      cherry-pick retitle jira lgmt`.split(/\s+/);
    const typed = commands.map((name) => `/${name} ${word(name)} ${line(name)}`).join("\n\n");
    for (const person of ["eve", "root"]) await pr.say(person, typed);
    return pr;
  }

  test("users' text mentions nobody, closes nothing and commands no bot, wherever it is repeated", async () => {
    // GitHub refuses some of the writes.
    bot.expectsTrouble = true;
    const { features: on, problems } = bot.runtime.configReader.effective([
      { name: "config", text: JSON.stringify(CONFIG) },
    ]);
    expect([on.length, problems]).toEqual([features.length, []]);
    const repo = await bot.repo({ name: "served/hostile", files: FILES });
    const release = `release-${word("target").replace(",", "")}`;
    await repo.setBranch(release, await repo.tip());
    const issue = await bot.openIssue(repo, {
      title: line("issue"),
      labels: ["tide/merge-blocker"],
    });
    const { texts, collect } = collector();
    await collect(await refusedProposal(repo));

    const pr = await bot.open(repo, {
      branch: word("branch"),
      title: line("title"),
      message: "Change\n\nSigned-off-by: dev <dev@example.com>",
      body: `~~~release-note\n${lines("note")}\n~~~`,
      files: { "api/widgets.yaml": crd(FIELD), [`${FOLDER}/a.txt`]: "x" },
    });
    const [start] = startsOf(repo);
    await repo.setStatus(await pr.handle.head(), line("status"), "failure", line("why"));
    await pr.act("dev", (author) => author.addLabels(`do-not-merge/${word("l")}`));
    await callBack(
      start,
      "handover",
      { outputs: { key: lines("output") } },
      start.env.BOWSPRIT_TOKEN,
    );
    const logUrl = `https://ci.example.com/) ${line("link")}`;
    await callBack(start, "result", {
      result: "failure",
      detail: lines("detail"),
      log: lines("log"),
      logUrl,
    });
    await pr.say(
      "root",
      `/hold ${line("reason")}\n\n/override\n/test ?\n/semver minor ${line("bump")}`,
    );
    await collect(pr);

    await issue.act("root", (admin) => admin.edit({ title: "Still open" }));
    await issue.act("root", (admin) => admin.removeLabel("tide/merge-blocker"));
    await pr.act("dev", (author) => author.removeLabel(`do-not-merge/${word("l")}`));
    await repo.createLabel("kind/bug");
    const overrides = ["status", "required"].map(
      (name) => `/override "${line(name)}" ${line("excuse")}`,
    );
    await pr.say(
      "root",
      [
        ...overrides,
        "/kind bug\n/unhold\n/approve\n/lgtm\n/test unit",
        `/cherry-pick ${release}`,
      ].join("\n\n"),
    );
    await collect(pr);
    await callBack(startsOf(repo).at(-1), "result", { result: "success" });
    expect((await pr.handle.get()).merged || (await pr.gate())).toBe(true);
    const backport = new Thread(bot, repo.pull(pr.number + 1));
    await Promise.all([pr, backport].map(collect));

    const { title, body } = await backport.handle.get();
    const { message } = await repo.rest(`GET /git/commits/${await repo.tip()}`);
    expect(message).toMatch(/^Merge pull request.*victim-branch/);
    expect([title, message, outsideCode(body)].flatMap(harmIn)).toEqual([]);
    expect([...texts].map(outsideCode).flatMap(harmIn)).toEqual([]);
    expect([body, ...texts].flatMap((text) => text.match(ORDER) ?? [])).toEqual([]);
    expect(body).not.toMatch(CLOSING);
    expect((await issue.handle.get()).state).toBe("open");

    // The test is worth only as much as the App repeated.
    const repeated = [body, ...texts].join().match(/(?<=victim-)[a-z-]+/g);
    const places = `additional approve approver assign broken bump cc cherry-pick commit crd depends
      detail endpoint entry excuse external filter folder gone group issue kind l label link login
      milestone note override reason required rule setting status stone target test url version`.split(
      /\s+/,
    );
    expect(places.filter((place) => !repeated.includes(place))).toEqual([]);
  });
}
