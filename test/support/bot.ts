import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll } from "@jest/globals";
import { pino } from "pino";
import { refresh } from "../../src/reconcile/inbox.ts";
import { CATCH_UP_QUEUE } from "../../src/recovery/tables.ts";
import { startSandbox } from "../../src/sandbox/index.ts";
import { People } from "../../src/sandbox/people.ts";
import { startApp, WEBHOOK_PATH } from "../../src/service/server.ts";
import { readSettings } from "../../src/service/settings.ts";
import { openMemoryStorage } from "./memory-storage.ts";
import { openTestStorage } from "./storage.ts";

export const BOT = "bowsprit[bot]";

/** `root` is an admin. `dev` is a member whom no OWNERS file names. Anyone else is an outsider. */
export const MEMBERS = ["root", "ann", "bob", "cy", "dev"];

export const PROJECT = {
  OWNERS: "approvers: [root]\n",
  "api/OWNERS": "approvers: [ann]\n",
  "docs/OWNERS": "approvers: [bob]\n",
  "api/types.go": Array.from({ length: 40 }, (_, line) => `// line ${line}\n`).join(""),
  "docs/guide.md": "# Guide\n",
  "main.go": "package main\n",
};

export const API_CHANGE = { "api/new.go": "package api\n" };

export function workflow(name, ...jobs) {
  const lines = jobs.map((job) => `  ${job}: { runs-on: ubuntu-latest, steps: [{ run: make }] }`);
  return `name: ${name}\non: pull_request\njobs:\n${lines.join("\n")}\n`;
}

/** The real App and the sandbox in this process, on one clock, shared by a test file. */
export function useBot(env = {}) {
  const bot = new Bot(env);
  // `env` may start servers of its own.
  beforeAll(() => bot.start(), 180_000);
  afterEach(() => bot.finishTest());
  afterAll(() => bot.stop());
  return bot;
}

export class Bot {
  /** What the App logged as a warning or worse. A test that expects some sets `expectsTrouble`. */
  trouble = [];
  expectsTrouble = false;
  /** Every line, from `logLevel` up. */
  logged = [];
  logLevel = "warn";
  /** Set before the start, so that the App looks for failed deliveries when a command needs it. */
  catchesUp = false;
  #offset = 0;
  #orgs = 0;

  constructor(env) {
    this.env = env;
  }

  now = () => Date.now() + this.#offset;

  async start() {
    const write = (line) => {
      this.logged.push(line);
      if (JSON.parse(line).level >= pino.levels.values.warn) this.trouble.push(line);
    };
    const log = pino({ level: this.logLevel }, { write });
    [this.sandbox, this.storage] = await Promise.all([
      startSandbox({ now: this.now }),
      globalThis.PREFERS_MEMORY ? openMemoryStorage(log) : openTestStorage(log),
    ]);
    this.people = new People(this.sandbox.url);
    const env = typeof this.env === "function" ? await this.env() : this.env;
    const settings = readSettings({
      ...this.sandbox.settings,
      HOST: "127.0.0.1",
      PORT: "0",
      BOWSPRIT_COMMENT_RATE: "off",
      ...env,
    });
    // A timer would heal dropped webhooks, and add requests, in the middle of a test.
    if (!this.catchesUp)
      Object.assign(this.storage.queue(CATCH_UP_QUEUE), { wake: async () => {} });
    Object.assign(this.storage.queue(CATCH_UP_QUEUE), { every: async () => {} });
    this.app = await startApp(settings, this.storage, log, this.now);
    this.runtime = this.app.runtime;
    this.sandbox.webhookUrl = this.app.url + WEBHOOK_PATH;
    await this.runtime.app.login();
  }

  async finishTest() {
    await this.people.setFaults({});
    await this.settle();
    const trouble = this.trouble.splice(0);
    const isExpected = this.expectsTrouble;
    this.expectsTrouble = false;
    if (!isExpected && trouble.length > 0) throw new Error(`The App logged:\n${trouble.join("")}`);
  }

  async stop() {
    await this.app?.close();
    await this.storage?.close();
    await this.sandbox?.close();
  }

  /** Moves both clocks. Queue delays run on real time, so `poke` a thread to have it look again. */
  advance(ms) {
    this.#offset += ms;
  }

  /** Waits until no webhook is pending and no key is waiting or running. Delayed keys aside. */
  async settle() {
    for (let quiet = 0; quiet < 2;) {
      await this.sandbox.settled();
      quiet = (await this.storage.idle()) ? quiet + 1 : 0;
      if (quiet === 0) await sleep(4);
    }
  }

  /** Repeats the assertions until they hold, for what follows a delay. */
  async eventually(assertions, timeoutMs = 30_000) {
    for (const deadline = Date.now() + timeoutMs; ; await sleep(50)) {
      try {
        return await assertions();
      } catch (error) {
        if (Date.now() > deadline) throw error;
      }
    }
  }

  /** A repository in an organization of its own, as its admin sees it. */
  async repo({
    files = PROJECT,
    config,
    name = `org${++this.#orgs}/widgets${this.#orgs}`,
    ...options
  } = {}) {
    const all = { ...files, ...(config && { ".github/bowsprit.yml": config }) };
    const repo = await this.people.createRepo(name, { members: MEMBERS, files: all, ...options });
    await this.settle();
    return repo;
  }

  async open(repo, { by = "dev", files = API_CHANGE, ...options } = {}) {
    const pull = await repo.as(by).openPull({ files, ...options });
    await this.settle();
    return new Thread(this, pull);
  }

  async openIssue(repo, { by = "dev", title = "It breaks", ...options } = {}) {
    const issue = await repo.as(by).openIssue({ title, ...options });
    await this.settle();
    return new Thread(this, issue);
  }

  /** The App's requests to GitHub while `action` and all that follows from it run. */
  async requestsDuring(action, repo) {
    // Naming the repository keeps out what the timers of earlier tests cause.
    const scope = repo?.fullName.split("/")[0];
    await this.settle();
    const before = (await this.people.requests(scope)).length;
    await action();
    await this.settle();
    return (await this.people.requests(scope)).slice(before);
  }
}

/** A pull request or issue. Each action waits for the App to finish. `handle` acts without waiting. */
export class Thread {
  constructor(bot, handle) {
    this.bot = bot;
    this.handle = handle;
    this.number = handle.number;
  }

  async act(login, action) {
    const result = await action(this.handle.as(login));
    await this.bot.settle();
    return result;
  }

  /** Comments, and returns the App's answer: "👍", its reply, both, or "" for silence. */
  async say(login, body) {
    const comment = await this.act(login, (person) => person.comment(body));
    const [reactions, replies] = await Promise.all([
      this.handle.reactions(comment),
      this.replies(comment.id),
    ]);
    return [...reactions.map((content) => (content === "+1" ? "👍" : content)), ...replies].join(
      "\n",
    );
  }

  push(files, options) {
    return this.act(this.handle.repo.login, (author) => author.push(files, options));
  }

  /** Has the App look again, as a timer would. */
  async poke() {
    const { id } = await this.handle.repo.rest("GET ");
    await refresh(this.bot.runtime, { repoId: id, number: this.number });
    await this.bot.settle();
  }

  /** Without `size/*`, which every pull request has. `handle.labels()` gives them all. */
  async labels() {
    return (await this.handle.labels()).filter((name) => !name.startsWith("size/"));
  }

  /** The bodies of the App's comments with this marker, such as `status` or `reply`. */
  async comments(name, afterId = 0) {
    return (await this.handle.comments())
      .filter(
        ({ id, user, body }) =>
          id > afterId && user.login === BOT && body.includes(`<!-- bowsprit:${name}`),
      )
      .map(({ body }) => body.replace(/\s*<!-- bowsprit:\S+ -->$/, ""));
  }

  replies(afterId) {
    return this.comments("reply", afterId);
  }

  async status() {
    return (await this.comments("status")).join("\n");
  }

  /** "open" when the gate is green, otherwise its list of blockers. */
  async gate() {
    const check = await this.handle.checkRun("bowsprit/gate");
    return check?.conclusion === "success" ? "open" : check?.output.summary;
  }

  async approveAndLgtm() {
    await this.say("root", "/approve\n/lgtm");
  }
}
