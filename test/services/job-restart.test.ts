import { expect, test } from "@jest/globals";
import { spawnServe, until } from "../../bench/support/processes.ts";
import { withRig } from "../../bench/support/rig.ts";
import { EXAMPLE_WORKFLOW } from "../jobs/rig.ts";

const jobs = [
  { name: "build", workflow: "job.yml", concurrency: 1 },
  { name: "e2e", workflow: "job.yml", needs: ["build"] },
];
const files = {
  ".github/bowsprit.yml": JSON.stringify({ jobs }),
  ".github/workflows/job.yml": EXAMPLE_WORKFLOW,
};

test(
  "a graph goes on after a kill during a dispatch, and starts nothing twice",
  () =>
    // The sandbox acts on a request at once and answers late, which leaves time for the kill.
    withRig({ store: "Redis", latencyMs: 500 }, async (rig) => {
      const repo = await rig.people.createRepo("acme/widgets", { members: ["dev"], files });
      const runs = () => repo.runs({ event: "workflow_dispatch" });
      const pull = await repo.openPull({ files: { "main.go": "package main\n" } });
      await until(async () => (await runs()).length > 0, "the first job");
      await rig.app.stop("SIGKILL");
      await rig.people.concludeRun((await runs())[0], "success");

      rig.app = await spawnServe(rig.env);
      await until(async () => (await runs()).length > 1, "its child");
      await rig.people.concludeRun((await runs())[0], "success");
      await until(async () => (await pull.checkRun("e2e"))?.conclusion === "success", "the check");
      const titles = (await runs()).map(({ display_title }) => display_title.split(" ")[0]);
      expect(titles).toEqual(["e2e", "build"]);
    }),
  120_000,
);
