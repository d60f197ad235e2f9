import type { Stamp } from "../../model/events.ts";
import {
  asFeature,
  type Context,
  DONE,
  type Feature,
  type Invocation,
  type Outcome,
  type Parts,
  type Placed,
  refuse,
} from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import { code } from "../../text/markdown.ts";
import { sameCheck } from "../checks/results.ts";
import { holdUp, lackOf } from "../jobs/hold-ups.ts";
import { requestJobs } from "../jobs/start.ts";
import { jobStatuses } from "../jobs/status.ts";
import { JOBS } from "../jobs/types.ts";
import { isAwaitingRerun, request, unstarted } from "../reruns/queue.ts";
import { reruns } from "../reruns/reruns.ts";
import { ASK_FOR_OK_TO_TEST, mayRunCode } from "../trust/trust.ts";
import { TRUSTED } from "../wording.ts";
import {
  type Choice,
  chooseAll,
  chooseFailed,
  chooseNamed,
  isLeftToOthers,
  whatCanRun,
  whyNotTester,
} from "./choice.ts";
import { readNames } from "./names.ts";

export type TestCommands = Parts<{
  /** The jobs that have failed on this head, where `bowsprit retest` looks for them. */
  state: { failed: string[] };
  /** From `bowsprit retest`: run this job again if it has still failed. */
  signal: { retest: string };
}>;

type Answer = Outcome<TestCommands>;

const IGNORED = { kind: "ignored" } as const;

function isExternal(choice: Choice): boolean {
  return "isExternal" in choice && choice.isExternal;
}

/** Starts what can start, and says why the rest cannot. */
function start(context: Context<TestCommands>, choices: readonly Choice[], cause: string): Answer {
  const workflows = choices.filter((choice) => "runId" in choice);
  const workflowState = context.of(reruns)?.state;
  if (workflowState) request(workflowState, workflows);
  const jobs = asFeature(context, JOBS);
  const chosen = (jobs?.data.plan ?? []).filter(
    ({ entry }) =>
      !entry.external && choices.some((choice) => "name" in choice && choice.name === entry.name),
  );
  const obstacles = chosen.map((job) => holdUp(context) ?? lackOf(job));
  const free = chosen.filter((_, index) => !obstacles[index]).map(({ entry }) => entry.name);
  if (jobs) requestJobs(jobs, free, cause);
  const sentences = obstacles.flatMap((obstacle) =>
    obstacle ? `${obstacle.reason} ${obstacle.nextStep}` : [],
  );
  const why = [...new Set(sentences)].join(" ");
  if (!why) return DONE;
  return workflows.length + free.length > 0
    ? { ...DONE, reply: `Not every job can start. ${why}` }
    : refuse(why);
}

/** `ifNone` is the answer when nothing was chosen. External jobs' commands are their own CI's. */
function runChosen(
  context: Context<TestCommands>,
  { by, name }: Stamp & { name: string },
  choices: readonly Choice[],
  ifNone: Answer,
): Answer {
  const isForOthers = choices.length > 0 ? choices.every(isExternal) : ifNone === IGNORED;
  if (isForOthers || isLeftToOthers(context)) return IGNORED;
  const refusal = whyNotTester(context, by);
  if (refusal) return refuse(refusal);
  if (!mayRunCode(context)) return refuse(`This code comes from outside. ${ASK_FOR_OK_TO_TEST}`);
  return choices.length > 0 ? start(context, choices, `${name} by ${by}`) : ifNone;
}

function asTyped(command: Invocation): Invocation {
  return { ...command, name: command.bare ? command.name : `/${command.name}` };
}

function runAll(context: Context<TestCommands>, command: Invocation): Answer {
  const ifNone = refuse(`Nothing runs by itself for these changes. ${whatCanRun(context)}`);
  return runChosen(context, asTyped(command), chooseAll(context), ifNone);
}

function test(context: Context<TestCommands>, command: Invocation): Answer {
  const [first = "?"] = command.words;
  if (first === "?")
    return isLeftToOthers(context) ? IGNORED : { ...DONE, reply: whatCanRun(context) };
  if (first.toLowerCase() === "all") return runAll(context, command);
  const { found, unknown } = readNames(command, (typed) => chooseNamed(context, typed));
  const complaint = `Nothing here is called ${code(unknown ?? "")}. ${whatCanRun(context)}`;
  const answer = runChosen(context, asTyped(command), found, refuse(complaint));
  if (answer.kind !== "done" || unknown === undefined) return answer;
  return { ...DONE, reply: [answer.reply, complaint].filter(Boolean).join("\n\n") };
}

/** What is left of a choice without the failures that are already being run again. */
function notUnderWay(context: Context<TestCommands>, choice: Choice): Choice[] {
  const state = context.of(reruns)?.state;
  if (!("runId" in choice) || !state) return [choice];
  const isFree = (job?: string): boolean =>
    !isAwaitingRerun(unstarted(state, context.thread), choice.runId, job);
  if (choice.jobs === "all") return isFree() ? [choice] : [];
  const jobs = choice.jobs.filter(isFree);
  return jobs.length > 0 ? [{ ...choice, jobs }] : [];
}

function retest(context: Context<TestCommands>, command: Invocation): Answer {
  const failed = chooseFailed(context, { onlyRequired: command.name === "retest-required" });
  const fresh = failed.flatMap((choice) => notUnderWay(context, choice));
  const ifNone = jobStatuses(context).some(isExternal)
    ? IGNORED
    : refuse("No job has failed on this commit. `/test ?` lists what can run.");
  return runChosen(context, asTyped(command), fresh, failed.length > 0 ? DONE : ifNone);
}

function runManual(context: Context<TestCommands>, command: Invocation): Answer {
  const manual = (context.of(JOBS)?.data.plan ?? []).filter(({ entry }) => entry.manual);
  const jobs = jobStatuses(context).filter(
    ({ name, isRequired }) => isRequired && manual.some(({ entry }) => entry.name === name),
  );
  return runChosen(context, asTyped(command), jobs, refuse("No manual job is required here."));
}

function onButton(context: Context<TestCommands>, event: Placed): Answer | undefined {
  if (event.kind !== "rerun-button" || event.sha !== context.thread.head.sha) return undefined;
  const jobs = jobStatuses(context).filter(({ name, isAutomatic, buildId }) =>
    event.checkName ? name === event.checkName : isAutomatic || buildId,
  );
  return runChosen(context, { ...event, name: "the re-run button" }, jobs, IGNORED);
}

/** Each failed job that Bowsprit can run again, with the choice that does so. */
function failures(context: Context<TestCommands>): { name: string; choice: Choice }[] {
  return chooseFailed(context, { onlyRequired: false })
    .flatMap((choice) => notUnderWay(context, choice))
    .flatMap((choice): { name: string; choice: Choice }[] => {
      if ("name" in choice)
        return choice.state === "failed" && !choice.isExternal
          ? [{ name: choice.name, choice }]
          : [];
      if (choice.jobs === "all") return [];
      return choice.jobs.map((name) => ({ name, choice: { ...choice, jobs: [name] } }));
    });
}

const who = `${TRUSTED}, and the author. Outside code needs \`/ok-to-test\` first.`;

export const testCommands: Feature<TestCommands> = {
  name: "testCommands",
  summary: "Starts [declared jobs](jobs.md) and runs GitHub Actions workflows again.",
  runsOn: "open pull requests",
  settings: section({}),
  initialState: () => ({ failed: [] }),
  commands: [
    {
      names: ["test"],
      usage: ["/test NAME...", "/test all", "/test ?"],
      description:
        "Runs the named jobs or workflows, or all automatic ones. A declared job that is running restarts, and a workflow runs again once it has finished. `?` lists the names.",
      who,
      run: test,
    },
    {
      names: ["retest", "retest-required"],
      usage: ["/retest", "/retest-required"],
      description:
        "Runs the jobs that failed, and automatic ones that have not run. The second form leaves out optional ones.",
      who,
      run: retest,
    },
    {
      names: ["test-manual-required"],
      usage: ["/test-manual-required"],
      description: "Runs the manual jobs that are not optional.",
      who,
      run: runManual,
    },
    {
      names: ["recheck"],
      usage: ["recheck [REASON]"],
      description: "Zuul's form of `/test all`.",
      who,
      run: runAll,
    },
  ],
  onEvent: onButton,
  onSignal(context, { retest: job }) {
    const failed = failures(context).filter(({ name }) => sameCheck(name, job));
    start(
      context,
      failed.map(({ choice }) => choice),
      "bowsprit retest",
    );
    return undefined;
  },
  rule(context) {
    context.state.failed = failures(context).map(({ name }) => name);
    return {};
  },
};
