import { isDeepStrictEqual } from "node:util";
import { isMapping } from "../../config/layers.ts";
import type { Draft } from "../draft.ts";
import type { Node } from "../source.ts";
import { executorKeys, type Format, type Target } from "../target.ts";
import { entriesFor, HOW_IT_RUNS, type Listed, type Pipeline } from "./jobs.ts";
import { type Layout, projectName, readLayout } from "./layout.ts";

/** The files never name their tenant. This pipeline is RDO's, so that is the likely one. */
const LIKELY_TENANTS = new Map([["github-check", "rdoproject.org"]]);
const METHODS = new Map([
  ["squash-merge", "squash"],
  ["rebase", "rebase"],
  ["cherry-pick", "rebase"],
]);
const GATE_STAYS =
  "Zuul's gate goes on merging, as the queue cannot start an external job. With --executor actions or endpoint:NAME, it becomes merge.mode: gate.";
const OTHER_PIPELINE =
  "Only the pipeline that checks pull requests is imported, and the gate. --zuul-status picks another.";
const DIFFERENCES = [
  "Zuul reads each branch's own files, and the pull request's. Bowsprit's config holds for every branch, so give a job branches if it is not on all.",
  "A job's needs count even where their file filters would skip them, which in Zuul is an error. A change to a job's definition does not by itself select it.",
  "bowsprit/gate also asks for /approve and /lgtm, unless the config says approve: false and lgtm: false.",
  "A pull request cannot merge before those that it names in Depends-On, and recheck may stand on any line of a comment.",
];

export const zuul: Format = {
  name: "Zuul",
  marker:
    /(^-\s+|^\[?\s*\{\s*(?="))"?(job|project|project-template|pipeline|nodeset|semaphore|secret|queue|pragma)"? *: *(&\S+ *)?($|\{)/m,
  names: ({ root }) => [root.raw].flat().flatMap((item) => projectName(Object(item).project) ?? []),
  convert(sources, target, draft) {
    const layout = readLayout(sources, target.repository, draft);
    const isGated = layout.stanzas.some((stanza) => stanza.fields().some(({ key }) => isGate(key)));
    const pipelines = layout.stanzas.flatMap((stanza) => readStanza(stanza, isGated, draft));
    const names = pipelines.map(({ key }) => key);
    const [check, gate] = [choosePipeline(names, target), names.find(isGate)];
    // The queue can test only what Bowsprit starts, and Zuul's jobs have no pod for Kubernetes.
    const takesGate = ["actions", "endpoint"].includes(target.executor.kind);
    const chosen = [...new Set([check, takesGate ? gate : undefined])].flatMap((key) => key ?? []);
    for (const other of pipelines.filter(({ key }) => !chosen.includes(key))) {
      other.drop(isGate(other.key) && !takesGate ? GATE_STAYS : OTHER_PIPELINE);
    }
    const [first] = chosen;
    if (first === undefined) {
      const message =
        "No Zuul job was imported, as no project here gives the repository a check pipeline. Check --repo, and import the file with its project.";
      return draft.findings.add("todo", message);
    }
    const status = statusOf(first, target);
    const lists = chosen.map((name) =>
      pipelines
        .filter(({ key }) => key === name)
        .flatMap((pipeline) => pipeline.get("jobs").items()),
    );
    convertJobs(lists, layout, status, target, draft);
    if (gate !== undefined && takesGate) replaceGate(draft);
    else if (gate !== undefined && gate !== check) leaveGate(status.replace(/[^/]*$/, gate), draft);
  },
};

function isGate(pipeline: string): boolean {
  return /(^|[^a-z])gate($|[^a-z])/.test(pipeline);
}

function replaceGate(draft: Draft): void {
  draft.set("merge.mode", "gate");
  draft.comments.set("merge", "In place of Zuul's gate pipeline.");
  draft.findings.add("todo", "Turn off Zuul's gate pipeline, or both will merge.");
  draft.findings.add(
    "differs",
    "A pull request joins the queue once it has /approve and /lgtm and its jobs have passed, whatever started Zuul's gate. One list of jobs serves both: a gate job runs on pull requests too, and the queue runs every voting job.",
  );
}

/** Zuul's gate waits for the required checks, so `bowsprit/gate` must not wait for it in turn. */
function leaveGate(status: string, draft: Draft): void {
  draft.add("checks.optional", [status]);
  draft.comments.set(
    "checks",
    "Zuul's gate waits for bowsprit/gate, so that must not wait for it.",
  );
}

/** Takes the stanza's own keys, and returns its pipelines. */
function readStanza(stanza: Node, isGated: boolean, draft: Draft): Node[] {
  stanza.explainRest("Bowsprit has no such setting.").get("name").accept();
  const pipelines = stanza.fields().filter(({ key, raw }) => key !== "vars" && isMapping(raw));
  // Older files name the queue in the pipeline.
  const older = pipelines.filter(({ key }) => isGate(key)).map((gate) => gate.get("queue"));
  const [mode, queue] = [stanza.get("merge-mode"), stanza.get("queue")];
  // Where Tide merges, these only say how Zuul prepares a checkout.
  if (isGated) {
    draft.set("merge.method", METHODS.get(mode.text() ?? ""), mode);
    for (const name of [queue, ...older]) draft.set("merge.queue", name.text(), name);
  } else {
    for (const key of [mode, queue]) key.drop("Zuul does not merge here, as it has no gate.");
  }
  return pipelines;
}

function choosePipeline(names: readonly string[], { zuulStatus }: Target): string | undefined {
  const wanted = zuulStatus?.split("/").at(-1);
  if (wanted !== undefined && names.includes(wanted)) return wanted;
  return [/^github-check$/, /^check$/, /check/]
    .map((pattern) => names.find((name) => pattern.test(name)))
    .find(Boolean);
}

function statusOf(pipeline: string, { zuulStatus }: Target): string {
  return zuulStatus ?? `${LIKELY_TENANTS.get(pipeline) ?? "TENANT"}/${pipeline}`;
}

/** By Zuul's name. */
function listJobs(
  items: readonly Node[],
  status: string,
  target: Target,
  draft: Draft,
): Map<string, Listed> {
  const jobs = new Map<string, Listed>();
  for (const mention of items.flatMap((item) => (isMapping(item.raw) ? item.fields() : item))) {
    const name = typeof mention.raw === "string" ? (mention.text() as string) : mention.key;
    const runner = executorKeys(target, draft, { name: ownName(name, draft) }) ?? {
      external: status,
    };
    // Zuul's own `noop` does nothing but make it report.
    if (name === "noop" && !("external" in runner)) continue;
    mention.explainRest(HOW_IT_RUNS);
    jobs.set(name, { name, runner, mentions: [...(jobs.get(name)?.mentions ?? []), mention] });
  }
  return jobs;
}

function ownName(name: string, draft: Draft): string {
  return draft.jobName(`zuul:${name}`, name, `zuul-${name}`);
}

/** A job in both pipelines takes the gate's keys, which decided what merged, if it votes there. */
function addJob(listings: readonly Listed[], pipeline: Pipeline): void {
  const options = listings.map((job) => ({
    at: job.mentions[0] as Node,
    entries: entriesFor(job, pipeline),
  }));
  const chosen =
    options.findLast(({ entries }) => entries.some((it) => !it.optional)) ?? options[0];
  if (!chosen) return;
  for (const entry of chosen.entries) pipeline.draft.addJob(entry, chosen.at);
  for (const { at, entries } of options) {
    if (isDeepStrictEqual(entries, chosen.entries)) continue;
    const message =
      "The check and gate pipelines give this job different keys, and these are left out.";
    pipeline.draft.findings.add("dropped", message, at);
  }
}

/** `lists` has each pipeline's jobs, the gate's last. */
function convertJobs(
  lists: readonly Node[][],
  layout: Layout,
  status: string,
  target: Target,
  draft: Draft,
): void {
  const jobs = lists.flatMap((items) => [...listJobs(items, status, target, draft).values()]);
  const names = new Map(jobs.map(({ name }) => [name, ownName(name, draft)]));
  const start = draft.jobs.length;
  for (const name of names.keys()) {
    const listings = jobs.filter((job) => job.name === name);
    addJob(listings, { layout, names, draft });
  }
  const first = draft.jobs[start];
  if (!first) return;
  for (const difference of DIFFERENCES) draft.findings.add("differs", difference);
  if (jobs.some(({ runner }) => runner.external)) {
    const comment =
      "Zuul reports one status for all of these, and none if no job matches the change.";
    draft.comments.set(first, comment);
    const message = `Zuul's status is taken to be ${status}, as the files do not name the tenant. If a pull request shows another, pass it as --zuul-status.`;
    if (!target.zuulStatus) draft.findings.add("todo", message);
  } else {
    draft.comments.set(first, "From Zuul. Its patterns match from the start, so here they have ^.");
    draft.set("testReport.format", "zuul");
    draft.findings.add(
      "differs",
      "Each job has its own check, and an outsider's needs /ok-to-test.",
    );
  }
}
