import { JOB_CONFIG, JOB_FILES } from "../../bench/support/job-runs.ts";
import { seededRandom } from "../../bench/support/random.ts";
import { refresh } from "../../src/reconcile/inbox.ts";
import { compareCommits } from "../../src/sandbox/git/commits.ts";
import { RequestFailed } from "../../src/sandbox/people/http.ts";
import { jobRuns, lacks, standings, wasWarned } from "./truth.ts";

const PULLS = [1, 2, 3];
/** Where these two clash, a job fails on any state that holds both. */
const CLASHING = [1, 3];
/** They take time, and have no part in merging. */
const OFF = ["semver", "size", "reviewers", "ownersLabels", "policyFiles", "testReport"]
  .map((name) => `${name}: { enabled: false }\n`)
  .join("");

/** One repository's life. The seed fixes what people try; how that interleaves with the App varies. */
export class History {
  log = [];
  #moments = [];
  #lastReads = new Map();
  #turn = Promise.resolve();
  #isCalm = false;

  constructor(stage, seed) {
    this.stage = stage;
    this.seed = seed;
    this.random = seededRandom(seed);
    this.org = `history${seed}`;
    this.mode = this.pick(["direct", "gate", "gate"]);
    const links = this.pick(["none", "none", "chain", "cycle"]);
    this.needs = { none: {}, chain: { 2: 1 }, cycle: { 1: 2, 2: 1 } }[links];
    this.partners = links === "cycle" ? this.needs : {};
    this.hasClash = this.mode === "gate" && links === "none";
    stage.histories.set(this.org, this);
  }

  pick(choices) {
    return choices[Math.floor(this.random() * choices.length)];
  }

  row(number) {
    return this.rows.issues[number - 1];
  }

  async start() {
    const merge = `merge: { mode: ${this.mode}, method: ${this.pick(["merge", "merge", "squash"])} }`;
    const config = `${OFF}${this.mode === "gate" ? JOB_CONFIG : ""}${merge}\nchecks: { required: [ci] }`;
    const files = { ...JOB_FILES, OWNERS: "approvers: [root]\n", ".github/bowsprit.yml": config };
    const rule = { bypass: ["root"], ...this.pick([{}, { requirePullRequest: true }]) };
    const rules = [{ ...rule, requiredChecks: this.pick([[], ["bowsprit/gate"]]) }];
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
    const seeded = { ...faults, seed: this.seed };
    return this.#do(JSON.stringify(faults), () => this.stage.people.setFaults(seeded, this.org));
  }

  async #holds(run, number) {
    const { merge } = this.row(number);
    if (run.pulls.some((pull) => pull.number === number)) return true;
    return (
      merge !== null &&
      (await compareCommits(this.rows.git, run.base, merge.oid)).ahead.length === 0
    );
  }

  async finishJobs(share = 1, flakiness = 0) {
    for (const run of jobRuns(this.rows).filter(({ isRunning }) => isRunning)) {
      if (this.random() >= share) continue;
      const held = await Promise.all(CLASHING.map((number) => this.#holds(run, number)));
      const fails = (this.hasClash && held.every(Boolean)) || this.random() < flakiness;
      const what = `job for #${run.subject} on ${run.pulls.map(({ number }) => number).join()}`;
      await this.#do(`${what} ${fails ? "fails" : "passes"}`, () =>
        this.stage.people.concludeRun(run, fails ? "failure" : "success"),
      );
    }
  }

  async step() {
    const dice = this.random();
    if (dice < 0.15) {
      const faults = [{}, { dropWebhooks: 0.5 }, { duplicateWebhooks: true }, { errorRate: 0.15 }];
      await this.#setFaults(this.pick(faults));
    }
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
    await this.#do(`last read of #${number}`, async () => {
      if (!this.row(number).merge) this.#lastReads.set(number, performance.now());
    });
  }

  async beforeMergeCall() {
    const isRaced = !this.#isCalm && this.random() < 0.15;
    if (isRaced) await this.#on(this.pick(PULLS), this.pick(["push", "move base", "retarget"]));
    await this.#do("merge call", async () => undefined);
  }

  /** From here on nothing goes wrong. */
  async calmDown() {
    this.#isCalm = true;
    await this.#setFaults({});
    for (const number of this.unmerged()) await this.#help(number);
  }

  /** What the periodic sweep does for the webhooks that were lost. */
  async sweep() {
    if (!this.hasLostWebhooks) return;
    for (const number of PULLS)
      await refresh(this.stage.app.runtime, { repoId: this.rows.id, number });
  }

  /** Does what the gate asks for, but only where the App has a right to ask. */
  async answerGate() {
    for (const number of this.unmerged()) {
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
  unmerged() {
    const isBeaten = (number) =>
      this.hasClash &&
      CLASHING.includes(number) &&
      CLASHING.some(
        (other) => this.row(other).merge && this.row(other).baseRef === this.row(number).baseRef,
      );
    return PULLS.filter((number) => !this.row(number).merge && !isBeaten(number));
  }

  merged() {
    return PULLS.filter((number) => this.row(number).merge);
  }

  async violations() {
    const moments = [...this.#moments, performance.now()];
    const found = [];
    for (const number of this.merged()) {
      const [needs, partner] = [this.needs[number], this.partners[number]];
      const facts = {
        moments,
        lastRead: this.#lastReads.get(number),
        mode: this.mode,
        needs,
        partner,
      };
      found.push(
        ...(await lacks(this.row(number), facts)).map(
          (need) => `#${number} merged without: ${need}`,
        ),
      );
    }
    for (const number of this.unmerged())
      found.push(`#${number} never merged: ${await this.gate(number)}`);
    return found.map(
      (problem) => `Seed ${this.seed}: ${problem}\n  ${this.log.join("; ").replaceAll("\n", " ")}`,
    );
  }
}
