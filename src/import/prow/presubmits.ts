import { isMapping } from "../../config/layers.ts";
import { DURATION } from "../../features/jobs/durations.ts";
import type { JobEntry } from "../../features/jobs/settings.ts";
import type { Draft } from "../draft.ts";
import { filterOf, isUsable, wholeName } from "../patterns.ts";
import type { Node } from "../source.ts";
import { executorKeys, type Target } from "../target.ts";
import type { Scope } from "./scope.ts";

const PROW_TIMEOUT = "2h";

export function convertPresubmits(
  sections: readonly Node[],
  scope: Scope,
  target: Target,
  draft: Draft,
): void {
  // A repository's own .prow.yaml has a plain list.
  const jobs = sections
    .flatMap((section) => (Array.isArray(section.raw) ? section : scope.keyed([section])))
    .flatMap((list) => list.items());
  const start = draft.jobs.length;
  for (const job of jobs) convertJob(job, target, draft);
  const first = draft.jobs[start];
  if (!first) return;
  draft.comments.set(first, "Prow's presubmits. Here a branch pattern must match the whole name.");
  draft.findings.add("differs", "File filters see a renamed file under both of its paths.");
}

function convertJob(job: Node, target: Target, draft: Draft): void {
  const fullName = job.get("name").text();
  if (!fullName) return job.drop("A job needs a name.");
  const context = job.get("context").text() || fullName;
  const name = nameOf(job, fullName, context, draft);
  const spec = job.get("spec");
  const own = executorKeys(target, draft, {
    name,
    pod: isMapping(spec.raw) ? spec.raw : undefined,
  });
  if (own?.kubernetes) spec.accept();
  const runner = own
    ? { ...own, ...limitsOf(job) }
    : { external: context === name ? (true as const) : context };
  draft.addJob({ name, ...runner, ...conditionsOf(job, draft), ...branchesOf(job) }, job);
  if (!own) {
    job.explainRest("This says how a job runs, which stays with Prow.");
    draft.findings.add(
      "todo",
      "Prow's jobs are external: the gate waits for their statuses. Keep Prow's trigger plugin on, as it starts them and answers /test.",
    );
  } else if (context !== name) {
    draft.add("takeover.results", [{ job: name, status: context }], job);
    const message =
      "A job's check now has the name that /test takes. Change branch rules that require the old context.";
    draft.findings.add("todo", message, job.get(job.get("context").isSet ? "context" : "name"));
  }
}

/** People know a job by what they type after `/test`. */
function nameOf(job: Node, fullName: string, context: string, draft: Draft): string {
  const [command, trigger] = [job.get("rerun_command"), job.get("trigger")];
  const typed = /^\/test\s+(\S+)$/.exec(command.text()?.trim() ?? `/test ${fullName}`)?.[1];
  const name = draft.jobName(`prow:${context}`, typed ?? fullName, fullName);
  const reason = "Bowsprit knows a job by its one name, as in /test NAME.";
  trigger.expect(`(?m)^/test( | .* )${name},?($|\\s.*)`, reason);
  if (typed !== name) (command.isSet ? command : job.get("name")).drop(reason);
  return name;
}

function conditionsOf(job: Node, draft: Draft): Partial<JobEntry> {
  const [wanted, ignored] = [job.get("run_if_changed"), job.get("skip_if_only_changed")];
  const isAutomatic = job.get("always_run").flag() || Boolean(wanted.raw || ignored.raw);
  const isOptional = [job.get("optional").flag(), job.get("skip_report").flag()].includes(true);
  if (job.get("skip_report").flag()) {
    draft.findings.add("differs", "A job with skip_report is optional.", job.get("skip_report"));
  }
  if (job.get("run_before_merge").flag()) {
    const message =
      "A job that Tide ran before merging is required of every pull request. If it is external, start it with /test.";
    draft.findings.add("differs", message, job.get("run_before_merge"));
    return {};
  }
  const effect = "the job is required whatever changed";
  return {
    manual: isAutomatic ? undefined : true,
    optional: isOptional || undefined,
    runIfChanged: filterOf(patternsOf(wanted, effect)),
    skipIfOnlyChanged: filterOf(patternsOf(ignored, effect)),
  };
}

function branchesOf(job: Node): Partial<JobEntry> {
  const filter = (key: string): JobEntry["branches"] =>
    filterOf(patternsOf(job.get(key), "it is left out of the job's branches").map(wholeName));
  return { branches: filter("branches"), skipBranches: filter("skip_branches") };
}

function patternsOf(list: Node, effect: string): string[] {
  return list.items().flatMap((item) => {
    const source = item.text();
    return source && isUsable(source, item, effect) ? source : [];
  });
}

function limitsOf(job: Node): Partial<JobEntry> {
  const node = job.get("decoration_config").get("timeout");
  const timeout = node.text() ?? PROW_TIMEOUT;
  if (!DURATION.test(timeout)) node.drop("Write this timeout by hand, as in 2h30m.");
  return {
    timeout: DURATION.test(timeout) ? timeout : undefined,
    concurrency: job.get("max_concurrency").number() || undefined,
  };
}
