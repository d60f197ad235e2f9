import type { BuildsetRequest, JobSpec, Refs } from "../model/builds.ts";

export interface RunIdentity {
  id: string;
  startedAt: number;
}

/** The variables that Prow gives a presubmit or, outside the check pipeline, a batch job. */
export function prowEnvironment(
  { pipeline, subject, refs, extraRefs }: BuildsetRequest,
  job: JobSpec,
  run: RunIdentity,
): Record<string, string> {
  const type = pipeline === "check" ? "presubmit" : "batch";
  const buildid = numericId(run);
  const { repo, base, pulls } = refs;
  const pull = type === "presubmit" && pulls.find(({ number }) => number === subject.number);
  const spec = {
    type,
    job: job.name,
    buildid,
    prowjobid: run.id,
    refs: prowRefs(refs),
    ...(extraRefs.length > 0 && { extra_refs: extraRefs.map(prowRefs) }),
  };
  return {
    CI: "true",
    JOB_NAME: job.name,
    JOB_TYPE: type,
    JOB_SPEC: JSON.stringify(spec),
    BUILD_ID: buildid,
    BUILD_NUMBER: buildid,
    PROW_JOB_ID: run.id,
    REPO_OWNER: repo.owner,
    REPO_NAME: repo.name,
    SRC_HOST: new URL(repo.url).host,
    SRC_BASE: `${repo.owner}/${repo.name}`,
    PULL_BASE_REF: base.ref,
    PULL_BASE_SHA: base.sha,
    PULL_REFS: [`${base.ref}:${base.sha}`, ...pulls.map((p) => `${p.number}:${p.sha}`)].join(","),
    ...(pull && {
      PULL_NUMBER: String(pull.number),
      PULL_PULL_SHA: pull.sha,
      PULL_HEAD_REF: pull.headRef,
      PULL_TITLE: pull.title,
    }),
  };
}

/** Scripts expect Prow's kind of id: a 64-bit number that grows with time. */
function numericId({ id, startedAt }: RunIdentity): string {
  const random = Number.parseInt(id.slice(0, 8), 16) % 1e6;
  return `${Math.floor(startedAt)}${String(random).padStart(6, "0")}`;
}

function prowRefs({ repo, base, pulls }: Refs): object {
  return {
    org: repo.owner,
    repo: repo.name,
    repo_link: repo.url,
    clone_uri: `${repo.url}.git`,
    base_ref: base.ref,
    base_sha: base.sha,
    base_link: `${repo.url}/commit/${base.sha}`,
    pulls: pulls.map(({ number, author, sha, title, headRef }) => ({
      number,
      author,
      sha,
      title,
      head_ref: headRef,
      link: `${repo.url}/pull/${number}`,
      commit_link: `${repo.url}/pull/${number}/commits/${sha}`,
    })),
  };
}
