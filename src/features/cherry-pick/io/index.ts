import { existingBranches } from "../../../github/backports.ts";
import type { FeatureWithIo } from "../../../reconcile/feature-io.ts";
import { upcoming } from "../../upcoming.ts";
import {
  branchWords,
  COMMAND_NAMES,
  cherryPick,
  isWithdrawal,
  MAX_BRANCHES,
} from "../cherry-pick.ts";
import type { CherryPick } from "../types.ts";
import { enqueue, startBackporting } from "./queue.ts";

export const cherryPickWithIo: FeatureWithIo<CherryPick> = {
  ...cherryPick,
  load({ github, repo, events, people }) {
    const names = upcoming(events, COMMAND_NAMES)
      .filter((command) => people.isTrusted(command.by) && !isWithdrawal(command))
      .flatMap((command) => branchWords(command).slice(0, MAX_BRANCHES));
    return existingBranches(github, repo, [...new Set(names)]);
  },
  async perform({ runtime, repo, thread }, order) {
    await enqueue(runtime, { repoId: repo.id, number: thread.number }, order);
    return { kind: "done" };
  },
  start: async (runtime) => startBackporting(runtime),
};
