import { isMapping } from "../../config/layers.ts";
import type { Draft } from "../draft.ts";
import type { Node } from "../source.ts";
import { executorKeys, type Format, type Target } from "../target.ts";
import { entriesFor, HOW_IT_RUNS, type Listed } from "./jobs.ts";
import { type Layout, projectName, readLayout } from "./layout.ts";

/** The files never name their tenant. This pipeline is RDO's, so that is the likely one. */
const LIKELY_TENANTS = new Map([["github-check", "rdoproject.org"]]);
const METHODS = new Map([
  ["squash-merge", "squash"],
  ["rebase", "rebase"],
  ["cherry-pick", "rebase"],
]);
const DIFFERENCES = [
  "Zuul reads each branch's own files, and the pull request's. Bowsprit's config holds for every branch, so give a job branches if it is not on all.",
  "A job's needs count even where their file filters would skip them, which in Zuul is an error. A change to a job's definition does not by itself select it.",
  "A pull request cannot merge before those that it names in Depends-On, and recheck may stand on any line of a comment.",
];

export const zuul: Format = {
  name: "Zuul",
  marker:
    /(^-\s+|^\[?\s*\{\s*(?="))"?(job|project|project-template|pipeline|nodeset|semaphore|secret|queue|pragma)"? *: *(&\S+ *)?($|\{)/m,
  names: ({ root }) => [root.raw].flat().flatMap((item) => projectName(Object(item).project) ?? []),
  convert(sources, target, draft) {
    const layout = readLayout(sources, target.repository, draft);
    const isGated = layout.stanzas.some((stanza) => stanza.fields().some(isGate));
    const pipelines = layout.stanzas.flatMap((stanza) => readStanza(stanza, isGated, draft));
    const chosen = choosePipeline(pipelines, target);
    for (const other of pipelines.filter(({ key }) => key !== chosen)) {
      other.drop(
        isGate(other)
          ? "Zuul's gate goes on merging. Once Bowsprit runs the jobs itself, merge.mode: gate can replace it."
          : "Only the pipeline that checks pull requests is imported. --zuul-status picks another.",
      );
    }
    if (chosen === undefined) {
      const message =
        "No Zuul job was imported, as no project here gives the repository a check pipeline. Check --repo, and import the file with its project.";
      return draft.findings.add("todo", message);
    }
    const mentions = pipelines
      .filter(({ key }) => key === chosen)
      .flatMap((pipeline) =>
        pipeline.explainRest("Bowsprit has no such setting.").get("jobs").items(),
      );
    convertJobs(mentions, layout, statusOf(chosen, target), target, draft);
  },
};

function isGate({ key }: Node): boolean {
  return key.includes("gate");
}

/** Takes the stanza's own keys, and returns its pipelines. */
function readStanza(stanza: Node, isGated: boolean, draft: Draft): Node[] {
  stanza.explainRest("Bowsprit has no such setting.").get("name").accept();
  const pipelines = stanza.fields().filter(({ key, raw }) => key !== "vars" && isMapping(raw));
  const [mode, queue] = [stanza.get("merge-mode"), stanza.get("queue")];
  // Where Tide merges, these only say how Zuul prepares a checkout.
  if (isGated) {
    draft.set("merge.method", METHODS.get(mode.text() ?? ""), mode);
    draft.set("merge.queue", queue.text(), queue);
  } else {
    for (const key of [mode, queue]) key.drop("Zuul does not merge here, as it has no gate.");
  }
  return pipelines;
}

function choosePipeline(pipelines: readonly Node[], { zuulStatus }: Target): string | undefined {
  const names = pipelines.map(({ key }) => key);
  const wanted = zuulStatus?.split("/").at(-1);
  if (wanted !== undefined && names.includes(wanted)) return wanted;
  return [/^github-check$/, /^check$/, /check/]
    .map((pattern) => names.find((name) => pattern.test(name)))
    .find(Boolean);
}

function statusOf(pipeline: string, { zuulStatus }: Target): string {
  return zuulStatus ?? `${LIKELY_TENANTS.get(pipeline) ?? "TENANT"}/${pipeline}`;
}

function convertJobs(
  items: readonly Node[],
  layout: Layout,
  status: string,
  target: Target,
  draft: Draft,
): void {
  const jobs = new Map<string, Listed>();
  const names = new Map<string, string>();
  for (const mention of items.flatMap((item) => (isMapping(item.raw) ? item.fields() : item))) {
    const name = typeof mention.raw === "string" ? (mention.text() as string) : mention.key;
    const ours = draft.jobName(`zuul:${name}`, name, `zuul-${name}`);
    const runner = executorKeys(target, draft, { name: ours }) ?? { external: status };
    // Zuul's own `noop` does nothing but make it report.
    if (name === "noop" && !("external" in runner)) continue;
    mention.explainRest(HOW_IT_RUNS);
    names.set(name, ours);
    jobs.set(name, { name, runner, mentions: [...(jobs.get(name)?.mentions ?? []), mention] });
  }
  const start = draft.jobs.length;
  for (const job of jobs.values()) {
    for (const entry of entriesFor(job, { layout, names, draft })) {
      draft.addJob(entry, job.mentions[0] as Node);
    }
  }
  const first = draft.jobs[start];
  if (!first) return;
  for (const difference of DIFFERENCES) draft.findings.add("differs", difference);
  if ([...jobs.values()].some(({ runner }) => runner.external)) {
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
