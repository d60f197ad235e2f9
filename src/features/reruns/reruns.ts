import {
  type Command,
  type Context,
  DONE,
  type Feature,
  type Invocation,
  type Outcome,
  refuse,
} from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import { code } from "../../text/markdown.ts";
import { CHECKS, isOptional } from "../checks/settings.ts";
import { ASK_FOR_OK_TO_TEST, mayRunCode } from "../trust/trust.ts";
import { TRUSTED } from "../wording.ts";
import { advance, isAwaitingRerun, request } from "./queue.ts";
import { findByName, findFailed, rerunnable, whatCanRun } from "./targets.ts";
import type { Rerun, Reruns } from "./types.ts";

type Run = Command<Reruns>["run"];

function guarded(run: Run): Run {
  return (context, command) => {
    if (!context.people.isTrusted(command.by) && command.by !== context.thread.author) {
      return refuse(`Only ${TRUSTED.toLowerCase()}, and the author, can run tests.`);
    }
    if (!mayRunCode(context)) return refuse(`This code comes from outside. ${ASK_FOR_OK_TO_TEST}`);
    return run(context, command);
  };
}

function start({ state, thread }: Context<Reruns>, reruns: readonly Rerun[]): Outcome<Reruns> {
  if (reruns.length === 0) return refuse(whatCanRun(thread));
  request(state, reruns);
  return DONE;
}

function runAll(context: Context<Reruns>): Outcome<Reruns> {
  return start(
    context,
    rerunnable(context.thread).map(({ id }) => ({ runId: id, jobs: "all" })),
  );
}

/** Names are read up to the first word that is none. The rest is the reason. */
function runNamed(context: Context<Reruns>, { words, rest }: Invocation): Outcome<Reruns> {
  const { thread } = context;
  if (words[0]?.toLowerCase() === "all") return runAll(context);
  const whole = findByName(thread, rest);
  if (whole.length > 0) return start(context, whole);
  const found = words.map((word) => findByName(thread, word));
  const end = found.findIndex((reruns) => reruns.length === 0);
  const unknown = words[end];
  if (unknown === undefined) return start(context, found.flat());
  const complaint = `Nothing here is called ${code(unknown)}. ${whatCanRun(thread)}`;
  if (end === 0) return refuse(complaint);
  start(context, found.slice(0, end).flat());
  const wasMeantAsName = end === words.length - 1 || Boolean(found[end + 1]?.length);
  return wasMeantAsName ? { ...DONE, reply: complaint } : DONE;
}

function test(context: Context<Reruns>, command: Invocation): Outcome<Reruns> {
  const isQuestion = command.words.length === 0 || command.words[0] === "?";
  return isQuestion
    ? { ...DONE, reply: whatCanRun(context.thread) }
    : guarded(runNamed)(context, command);
}

function retest(context: Context<Reruns>, { name }: Invocation): Outcome<Reruns> {
  const { thread, state } = context;
  const settings = name === "retest-required" ? context.of(CHECKS)?.settings : undefined;
  const failed = findFailed(thread, (job) => !settings || !isOptional(context, settings, job));
  if (failed.length === 0) {
    return refuse("No workflow job has failed on this commit. `/test ?` lists what can run.");
  }
  // Those failures are already being run again.
  request(
    state,
    failed.filter(({ runId }) => !isAwaitingRerun(state.sent, runId)),
  );
  return DONE;
}

const who = `${TRUSTED}, and the author. Outside code needs \`/ok-to-test\` first.`;

export const reruns: Feature<Reruns> = {
  name: "reruns",
  summary: "Runs the repository's GitHub Actions workflows and jobs again.",
  runsOn: "open pull requests",
  settings: section({}),
  initialState: () => ({ waiting: [], sent: [] }),
  commands: [
    {
      names: ["test"],
      usage: ["/test NAME...", "/test all", "/test ?"],
      description:
        "Runs the named jobs or workflows again, once their present run has finished. `?` lists the names.",
      who,
      run: test,
    },
    {
      names: ["retest", "retest-required"],
      usage: ["/retest", "/retest-required"],
      description: "Runs the failed jobs again. The second form leaves out optional ones.",
      who,
      run: guarded(retest),
    },
    {
      names: ["recheck"],
      usage: ["recheck [REASON]"],
      description: "Zuul's form of `/test all`.",
      who,
      run: guarded(runAll),
    },
  ],
  onSignal({ state }, { runId, refusal }) {
    state.sent = state.sent.filter((rerun) => rerun.runId !== runId);
    return {
      reply: `GitHub would not run a workflow again: ${code(refusal)}. A push starts a new run.`,
    };
  },
  rule: advance,
};
