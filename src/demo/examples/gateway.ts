import type { PullHandle, RepoHandle } from "../../sandbox/people.ts";
import type { Change, Example, Stage } from "../example.ts";
import {
  FLAKE,
  JOB_FILES,
  LOST_RUNNER,
  NEW_FAILURE,
  REAL_FAILURE,
  USUAL_ENDINGS,
} from "./gateway-jobs.ts";

const DRAIN = "package proxy\n\n// Drain waits for open connections to end.\nfunc Drain() {}\n";

const harmlessChange: Change = {
  name: "Harmless change",
  make: async (read) => ({
    message: "Add to the README",
    files: { "README.md": `${await read("README.md")}\nIt keeps no state.\n` },
  }),
};

async function passEndToEnd(repo: RepoHandle, stage: Stage, minutesAgo: number): Promise<void> {
  await stage.playJobs();
  await stage.skipTo(minutesAgo);
  for (const run of await repo.runs()) {
    if (run.status !== "completed") await stage.people.concludeRun(run, "success");
  }
}

/** It fails for a reason, then for none, and passes on a second try. */
async function playFlakyPull(repo: RepoHandle, stage: Stage): Promise<PullHandle> {
  stage.ci.nextTime("unit", REAL_FAILURE);
  const pull = await repo.as("dave").openPull({
    branch: "drain",
    title: "Drain connections before shutting down",
    body: "A rollout cuts requests that are under way. Now they get 30 seconds to finish.",
    files: { "proxy/drain.go": DRAIN, "docs/rollouts.md": "# Rollouts\n" },
  });
  await stage.playJobs();
  await stage.skipTo(150);
  stage.ci.nextTime("unit", FLAKE);
  await pull.push({ "proxy/drain.go": `${DRAIN}\n// Upgraded connections count too.\n` });
  await stage.playJobs();
  await stage.skipTo(135);
  stage.ci.nextTime("build", LOST_RUNNER);
  await pull.comment("That timeout has nothing to do with this change.\n\n/retest");
  await passEndToEnd(repo, stage, 119);
  return pull;
}

async function openReadyPulls(repo: RepoHandle, stage: Stage): Promise<PullHandle[]> {
  const pulls = [
    await repo.as("carol").openPull({
      branch: "wildcards",
      title: "Match wildcard host names",
      files: { "routes/wildcard.go": "package routes\n" },
    }),
    await repo.as("bob").openPull({
      branch: "request-ids",
      title: "Log the request id with each error",
      files: { "routes/log.go": "package routes\n" },
    }),
  ];
  await passEndToEnd(repo, stage, 86);
  return pulls;
}

export const gateway: Example = {
  fullName: "example/gateway",
  about: "Declared jobs in a graph, a flaky test, Depends-On and a merge queue.",
  cast: [
    { login: "alice", role: "Approves all but the docs" },
    { login: "bob", role: "Approves the docs" },
    { login: "carol", role: "Approves the proxy" },
    { login: "dave", role: "Member, approves nothing" },
  ],
  repo: {
    members: ["alice", "bob", "carol", "dave"],
    rules: [{ requiredChecks: ["bowsprit/gate"] }],
    files: {
      ...JOB_FILES,
      "README.md": "# Gateway\n\nRoutes HTTP requests to services.\n",
      OWNERS: "approvers:\n  - alice\n",
      "proxy/OWNERS": "approvers:\n  - carol\n",
      "docs/OWNERS": "options:\n  no_parent_owners: true\napprovers:\n  - bob\n",
    },
  },
  changes: [harmlessChange],

  async populate(repo, stage) {
    for (const [job, ending] of Object.entries(USUAL_ENDINGS)) stage.ci.usually(job, ending);
    const flaky = await playFlakyPull(repo, stage);
    await stage.skipTo(100);
    const ready = await openReadyPulls(repo, stage);
    await stage.skipTo(55);
    await flaky.as("carol").comment("/approve");
    await flaky.comment("/lgtm");
    await flaky.as("alice").comment("/hold until the load test has run");
    stage.ci.nextTime("unit", NEW_FAILURE);
    await repo.as("dave").openPull({
      branch: "reload",
      title: "Reload routes without a restart",
      body: "The old listeners have to be drained first.\n\nDepends-On: #1",
      files: { "routes/reload.go": "package routes\n" },
    });
    await stage.playJobs();
    // Once the base has moved, the queue has to test them again.
    await repo.configure({ rules: [] });
    await repo.commit({ "CHANGELOG.md": "# Changes\n" }, { message: "Start a changelog" });
    await repo.configure({ rules: this.repo.rules });
    await stage.skipTo(8);
    for (const pull of ready) {
      await pull.as("alice").comment("/approve\n/lgtm");
      await stage.settled();
    }
    await stage.playJobs();
  },
};
