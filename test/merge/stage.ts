import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import { GitHubError } from "../../src/github/errors.ts";
import { MERGE_QUEUE } from "../../src/merge/tables.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { People } from "../../src/sandbox/people.ts";
import { startApp, WEBHOOK_PATH } from "../../src/service/server.ts";
import { readSettings } from "../../src/service/settings.ts";
import { currentQueue } from "../support/memory-queue.ts";
import { MemoryStorage } from "../support/memory-storage.ts";

const ORGANIZATION = /history\d+/;
const MERGE_CALL = /^(PUT .*merge|PATCH .*heads(\/|%2F)(main|release))$/;

/** The real App and the sandbox, shared by many histories, with a tap on the wire between them. */
export class Stage {
  /** By organization. */
  histories = new Map();
  /** Errors that no injected fault explains. */
  defects = [];
  #offset = 0;
  #isCut = false;
  #fetch = globalThis.fetch;

  now = () => Date.now() + this.#offset;

  async start() {
    const extend = (routes, world) => Object.assign(this, { routes, world });
    this.sandbox = await startSandbox({ now: this.now, extend });
    this.people = new People(this.sandbox.url);
    this.storage = new MemoryStorage(this.now, (error, key) => {
      if (!(error instanceof GitHubError) && !this.#isCut)
        this.defects.push(`${key}: ${error.stack}`);
    });
    globalThis.fetch = (url, options) => this.#carry(url, options);
    await this.#startApp();
  }

  async stop() {
    await this.#killApp();
    globalThis.fetch = this.#fetch;
    await this.sandbox.close();
  }

  /** Calls under way reach GitHub, and their answers are lost. So are the webhooks meanwhile. */
  async restart() {
    await this.#killApp();
    await this.#startApp();
  }

  advance(ms) {
    this.#offset += ms;
    this.storage.tick();
  }

  async settle() {
    const deadline = Date.now() + 50_000;
    do {
      if (Date.now() > deadline) throw new Error("The App does not come to rest");
      await sleep(2);
      await this.sandbox.settled();
    } while (!this.storage.idle());
  }

  async #startApp() {
    const env = { HOST: "127.0.0.1", PORT: "0", BOWSPRIT_COMMENT_RATE: "off" };
    const settings = readSettings({ ...this.sandbox.settings, ...env });
    this.#isCut = false;
    this.app = await startApp(settings, this.storage.open(), pino({ level: "silent" }), this.now);
    await this.app.runtime.app.login();
    this.sandbox.webhookUrl = this.app.url + WEBHOOK_PATH;
  }

  async #killApp() {
    this.#isCut = true;
    this.sandbox.webhookUrl = undefined;
    await this.storage.kill();
    await this.sandbox.settled();
    await this.app?.close();
  }

  /** Hands a request straight to the sandbox, which spares a socket. People act in between. */
  async #carry(url, { method, headers, body } = {}) {
    const send = () => this.routes.fetch(new Request(url, { method, headers, body }));
    if (/ (user|app)-/.test(headers?.authorization) || url.includes("/_sandbox/")) return send();
    if (this.#isCut) throw new Error("The process has died");
    if (currentQueue.getStore() === MERGE_QUEUE) {
      const history =
        this.histories.get(ORGANIZATION.exec(url + body)?.[0]) ??
        [...this.histories.values()].find(({ rows }) => body?.includes(`"${rows?.nodeId}"`));
      const isRead = body?.includes("issueOrPullRequest");
      if (isRead) await history?.beforeLastRead(JSON.parse(body).variables.number);
      // In GitHub's queue, the App's last word is the green gate on the merge group.
      const opensGate = body?.includes("Nothing blocks #");
      if (opensGate || MERGE_CALL.test(`${method} ${url}`)) await history?.beforeMergeCall();
    }
    const response = await send();
    if (this.#isCut) throw new Error("The process has died");
    return response;
  }
}
