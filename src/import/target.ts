import type { JobEntry } from "../features/jobs/settings.ts";
import type { Draft } from "./draft.ts";
import type { Source } from "./source.ts";

export type Executor =
  { kind: "external" | "actions" } | { kind: "kubernetes" | "endpoint"; name: string };

/** What the files are imported for. */
export interface Target {
  /** `owner/name` in lower case. Without one, only what applies everywhere is imported. */
  repository: string | undefined;
  executor: Executor;
  /** `TENANT/PIPELINE`, under which Zuul reports. */
  zuulStatus: string | undefined;
}

/** One of the systems that config is imported from. */
export interface Format {
  name: string;
  /** Tells its files by their text, less comments and blank lines, so a broken one is known too. */
  marker: RegExp;
  /** The repositories and organizations that a file names. */
  names(source: Source): string[];
  convert(sources: readonly Source[], target: Target, draft: Draft): void;
}

/** The keys with which Bowsprit runs a job itself, or undefined if it stays with its own CI. */
export function executorKeys(
  { executor }: Target,
  { findings }: Draft,
  job: { name: string; pod?: Record<string, unknown> },
): Pick<JobEntry, "workflow" | "endpoint" | "kubernetes"> | undefined {
  switch (executor.kind) {
    case "external":
      return undefined;
    case "actions":
      findings.add(
        "todo",
        "Write each job's workflow in .github/workflows, after Bowsprit's config/examples/job-workflow.yml.",
      );
      return { workflow: `${job.name.replaceAll("/", "-")}.yml` };
    case "endpoint":
      return { endpoint: executor.name };
    case "kubernetes":
      findings.add(
        "todo",
        job.pod
          ? "Check each pod. Prow's presets and its checkout are not added, and the cluster must allow each secret."
          : "Jobs that have no pod spec stay external.",
      );
      return job.pod && { kubernetes: { cluster: executor.name, pod: job.pod } };
  }
}
