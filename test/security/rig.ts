import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll } from "@jest/globals";
import { useBot } from "../support/bot.ts";
import { FakeJira } from "../support/jira.ts";

export const CI_SECRET = "the-endpoint's-own-secret";

/** The App at level trace, with a Jira and a CI endpoint that only `served/*` may use. */
export function useRig() {
  const folder = mkdtempSync(join(tmpdir(), "bowsprit-test-"));
  const jira = new FakeJira();
  /** What the endpoint was asked to start, oldest first. */
  const starts = [];
  const ci = createServer((request, response) => {
    void json(request).then((start) => {
      starts.push(start);
      response.end("{}");
    });
  });
  const bot = useBot(async () => {
    await Promise.all([jira.start(), once(ci.listen(0, "127.0.0.1"), "listening")]);
    const url = `http://127.0.0.1:${ci.address().port}`;
    const endpoints = [{ name: "ci", repos: ["served/*"], url, secretEnv: "CI_SECRET" }];
    writeFileSync(join(folder, "executors.yml"), JSON.stringify({ endpoints }));
    return {
      CI_SECRET,
      BOWSPRIT_EXECUTORS: join(folder, "executors.yml"),
      BOWSPRIT_JIRA_URL: jira.url,
      BOWSPRIT_JIRA_TOKEN: jira.token,
      BOWSPRIT_JIRA_REPOS: "served/*",
      BOWSPRIT_COMMENT_RATE: "6000",
    };
  });
  bot.logLevel = "trace";
  afterAll(() => {
    jira.stop();
    ci.closeAllConnections();
    ci.close();
    rmSync(folder, { recursive: true });
  });

  return {
    bot,
    jira,
    startsOf: (repo) => starts.filter(({ repository }) => repository === repo.fullName),

    /** Reports for a run as its CI would, and gives the status. */
    async callBack({ callback }, action, body, token = callback.token) {
      const { status } = await fetch(`${callback.url}/${action}`, {
        method: "POST",
        headers: { authorization: `Bearer ${token}` },
        body: JSON.stringify(body),
      });
      await bot.settle();
      return status;
    },

    /** Sends the webhook of a comment, validly signed, under a new delivery id. */
    async deliver(pr, comment, installedOn = pr.handle.repo) {
      const [owner, name] = installedOn.fullName.split("/");
      const body = JSON.stringify({
        action: "created",
        repository: await pr.handle.repo.rest("GET "),
        installation: { id: (await bot.runtime.app.findRepo({ owner, name })).installationId },
        issue: { number: pr.number },
        comment,
        sender: comment.user,
      });
      const hash = createHmac("sha256", bot.sandbox.settings.WEBHOOK_SECRET).update(body);
      const headers = {
        "content-type": "application/json",
        "x-github-event": "issue_comment",
        "x-github-delivery": randomUUID(),
        "x-hub-signature-256": `sha256=${hash.digest("hex")}`,
      };
      const { status } = await fetch(bot.sandbox.webhookUrl, { method: "POST", headers, body });
      await bot.settle();
      return status;
    },
  };
}
