import { JOB_CONFIG, JOB_FILES } from "../../bench/support/job-runs.ts";
import { seededRandom } from "../../bench/support/random.ts";
import { RequestFailed } from "../../src/sandbox/people/http.ts";
import { branchTip } from "../../src/sandbox/state/queries.ts";
import { BRANCHES, holdsAll, jobRuns, lacks, landings, standings, wasWarned } from "./truth.ts";

const PULLS = [1, 2, 3];
/** Where these two clash, a job fails on any state that holds both. */
const CLASHING = [1, 3];
const FAULTS = [
  {},
  { dropWebhooks: 0.5 },
  { duplicateWebhooks: true },
  { errorRate: 0.15 },
  { readLagMs: 200 },
];
/** They take time, and have no part in merging. */
const OFF = ["semver", "size", "reviewers", "ownersLabels", "policyFiles", "testReport"]
  .map((name) => `${name}: { enabled: false }\n`)
  .join("");

/** One repository's life. The seed fixes what people try; how that interleaves with the App varies. */
export class History {
  log = [];
  #moments = [];
  #reads = [];
  #calls = [];
  #faults = {};
  #turn = Promise.resolve();
  #isCalm = false;

  constructor(stage, seed) {
    this.stage = stage;
    this.seed = seed;
    this.random = seededRandom(seed);
    this.org = `history${seed}`;
    this.mode = this.pick(["direct", "gate", "gate", "gate", "github-queue"]);
    const loop = this.mode === "github-queue" ? "none" : "cycle";
    const links = this.pick(["none", "none", "chain", loop]);
    this.needs = { none: {}, chain: { 2: 1 }, cycle: { 1: 2, 2: 1 } }[links];
    this.partners = links === "cycle" ? this.needs : {};
    this.hasClash = this.mode !== "direct" && links === "none";
    stage.histories.set(this.org, this);
  }

  pick(choices) {
    return choices[Math.floor(this.random() * choices.length)];
  }

  row(number) {
    return this.rows.issues[number - 1];
  }

  #pickRules() {
    const bypass = ["root"];
    const requiredChecks = ["bowsprit/gate"];
    if (this.mode === "github-queue")
      return BRANCHES.map((branch) => ({ branch, bypass, requiredChecks, mergeQueue: true }));
    const rule = { bypass, ...this.pick([{}, { requirePullRequest: true }]) };
    return [{ ...rule, requiredChecks: this.pick([[], requiredChecks]) }];
  }

  async start() {
    const method = this.pick(["merge", "merge", "merge", "squash", "rebase"]);
    const merge = `merge: { mode: ${this.mode}, method: ${method} }`;
    const config = `${OFF}${this.mode === "direct" ? "" : JOB_CONFIG}${merge}\nchecks: { required: [ci] }`;
    const files = { ...JOB_FILES, OWNERS: "approvers: [root]\n", ".github/bowsprit.yml": config };
    const rules = this.#pickRules();
    const name = `${this.org}/repo`;
    this.repo = await this.stage.people.createRepo(name, {
      members: ["root", "dev"],
      files,
      rules,
    });
    this.rows = this.stage.world.repos.get(name);
    await this.repo.setBranch("release", await this.repo.tip());
    for (const number of PULLS) {
      const body = this.needs[number] && `Depends-On: ${name}#${this.needs[number]}`;
      await this.repo
        .as("dev")
        .openPull({ files: { [`file${number}`]: "first" }, body, fork: false });
    }
    this.#moments.push(performance.now());
    this.log.push(JSON.stringify({ merge, rules, needs: this.needs }));
  }

  /** People take turns, so that the sandbox's history has a moment after each thing they do. */
  #do(what, action) {
    this.#turn = this.#turn.then(async () => {
      this.log.push(what);
      this.#moments.push(performance.now());
      await action().catch((error) => {
        if (!(error instanceof RequestFailed) || error.status >= 500) throw error;
      });
      this.#moments.push(performance.now());
    });
    return this.#turn;
  }

  #on(number, what) {
    const pull = this.repo.pull(number);
    const setStatus = (state) => this.repo.setStatus(this.row(number).headOid, "ci", state);
    const actions = {
      push: () => pull.as("dev").push({ [`file${number}`]: `take ${this.log.length}` }),
      retarget: () => pull.retarget(this.row(number).baseRef === "main" ? "release" : "main"),
      "toggle draft": () => pull.setDraft(!this.row(number).draft),
      "rerun ci": () => setStatus("pending"),
      "fail ci": () => setStatus("failure"),
      "pass ci": () => setStatus("success"),
      "move base": () =>
        this.repo.commit({ news: `${this.log.length}` }, { branch: this.row(number).baseRef }),
    };
    const action = actions[what] ?? (() => pull.comment(what));
    return this.#do(`#${number} ${what}`, async () => this.row(number).merge ?? action());
  }

  #spoil(number) {
    const comments = ["/hold", "/hold", "/lgtm cancel", "/approve cancel", "/promote"];
    const changes = ["push", "push", "retarget", "toggle draft", "rerun ci", "fail ci"];
    return this.#on(number, this.pick([...comments, ...changes, "move base", "move base"]));
  }

  /** Supplies what the pull request lacks, and nothing that would wake the App besides. */
  async #help(number) {
    await this.#turn;
    const { has } = standings(this.row(number), [...this.#moments, Infinity]).at(-1);
    if (!has["no draft"]) await this.#on(number, "toggle draft");
    if (!has.ci) await this.#on(number, "pass ci");
    const commands = [
      !has.approval && "/approve",
      !has.lgtm && "/lgtm",
      !has["no hold"] && "/hold cancel",
    ].filter(Boolean);
    if (commands.length > 0) await this.#on(number, commands.join("\n"));
  }

  #setFaults(faults) {
    this.hasLostWebhooks ||= Boolean(faults.dropWebhooks);
    return this.#do(JSON.stringify(faults), async () => {
      await this.stage.people.setFaults({ ...faults, seed: this.seed }, this.org);
      this.#faults = faults;
    });
  }

  async finishJobs(share = 1, flakiness = 0) {
    for (const run of jobRuns(this.rows).filter(({ isRunning }) => isRunning)) {
      if (this.random() >= share) continue;
      const clashes = this.hasClash && (await holdsAll(this.rows, run, CLASHING));
      const fails = clashes || this.random() < flakiness;
      const what = `job for #${run.subject} on ${run.pulls.map(({ number }) => number).join()}`;
      await this.#do(`${what} ${fails ? "fails" : "passes"}`, () =>
        this.stage.people.concludeRun(run, fails ? "failure" : "success"),
      );
    }
  }

  async step() {
    const dice = this.random();
    if (dice < 0.15) await this.#setFaults(this.pick(FAULTS));
    await (dice > 0.7 ? this.#spoil(this.pick(PULLS)) : this.#help(this.pick(PULLS)));
    await this.finishJobs(0.6, 0.05);
  }

  /** The worst moment for a change is when the App has made up its mind, and no webhook tells. */
  async beforeLastRead(number) {
    if (!this.#isCalm && this.random() < 0.3) {
      await this.#setFaults({ dropWebhooks: true });
      await this.#spoil(number);
      await this.#setFaults({});
    }
    await this.#do(`last read of #${number}`, async () =>
      this.#reads.push({ number, at: performance.now(), lagMs: this.#faults.readLagMs ?? 0 }),
    );
  }

  async beforeMergeCall() {
    const isRaced = !this.#isCalm && this.random() < 0.15;
    if (isRaced) await this.#on(this.pick(PULLS), this.pick(["push", "move base", "retarget"]));
    await this.#do("merge call", async () => this.#calls.push(performance.now()));
  }

  /** From here on nothing goes wrong. */
  async calmDown() {
    this.#isCalm = true;
    await this.#setFaults({});
    for (const number of await this.unmerged()) await this.#help(number);
  }

  /** Does what the gate asks for, but only where the App has a right to ask. */
  async answerGate() {
    for (const number of await this.unmerged()) {
      const summary = await this.gate(number);
      const isUnproven = this.hasLostWebhooks || wasWarned(this.row(number), "I cannot prove");
      const hasFailed = jobRuns(this.rows).some(({ conclusion }) => conclusion === "failure");
      if (isUnproven && /lgtm|Not approved/.test(summary))
        await this.#on(number, "/approve\n/lgtm");
      if (/`ci` ran before the base/.test(summary)) await this.#on(number, "pass ci");
      if (hasFailed && /failed/.test(summary)) await this.#on(number, "/retest\n/requeue");
    }
  }

  async gate(number) {
    return (await this.repo.pull(number).checkRun("bowsprit/gate"))?.output.summary ?? "";
  }

  /** Those that ought to merge in the end, and have not. */
  async unmerged() {
    const open = [];
    for (const { number, merge, baseRef, headOid } of this.rows.issues) {
      const state = { base: branchTip(this.rows, baseRef), pulls: [{ number, sha: headOid }] };
      const isBeaten = this.hasClash && (await holdsAll(this.rows, state, CLASHING));
      if (!merge && !isBeaten) open.push(number);
    }
    return open;
  }

  merged() {
    return PULLS.filter((number) => this.row(number).merge);
  }

  async violations() {
    const moments = [...this.#moments, performance.now()];
    const all = await landings(this.rows);
    const facts = { moments, all, reads: this.#reads, calls: this.#calls, mode: this.mode };
    const found = [];
    for (const landing of all) {
      const { number } = landing.pull;
      const links = { needs: this.needs[number], partner: this.partners[number] };
      for (const need of await lacks(landing, { ...facts, ...links }))
        found.push(`#${number} landed without: ${need}`);
    }
    for (const number of this.merged()) {
      if (!all.some(({ pull }) => pull.number === number))
        found.push(`#${number} is merged, and its code is on no branch`);
    }
    for (const number of await this.unmerged())
      found.push(`#${number} never merged: ${await this.gate(number)}`);
    return found.map(
      (problem) => `Seed ${this.seed}: ${problem}\n  ${this.log.join("; ").replaceAll("\n", " ")}`,
    );
  }
}
