import { listBuildsets, readBuild, readBuildsets, readLogTail } from "../../jobs/index.ts";
import type { Build, Buildset, ExecutorSpec, PullCommit, Refs } from "../../model/builds.ts";
import type { ThreadRef } from "../../model/thread.ts";
import { found, type Viewer } from "../viewer.ts";
import {
  PAGE_SIZE,
  type Paged,
  type Parameters,
  type RepoView,
  repoOf,
  repoView,
} from "./shared.ts";

export interface BuildsetItem extends Pick<Buildset, "id" | "pipeline" | "cause" | "createdAt"> {
  pull: { number: number; sha: string; title: string | undefined };
  builds: (Pick<Build, "id" | "job" | "state" | "result"> & { isOptional: boolean })[];
}

export interface BuildView extends Build {
  needs: string[];
  isOptional: boolean;
  executor: ExecutorSpec["kind"] | undefined;
}

export interface BuildsetView extends BuildsetItem {
  repo: RepoView;
  builds: BuildView[];
  checkouts: { repo: RepoView; base: Refs["base"]; pulls: PullCommit[] }[];
  /** The jobs also had code that the viewer cannot see, so nothing that they wrote is shown. */
  isOutputWithheld: boolean;
}

export interface BuildDetails {
  buildset: BuildsetView;
  build: BuildView;
  /** The end of each attempt's log, where its executor gave one. */
  logs: { attempt: number; text: string }[];
}

function toItem(buildset: Buildset): BuildsetItem {
  const { id, pipeline, cause, createdAt, subject, refs, jobs, builds } = buildset;
  const { number, sha } = subject;
  return {
    id,
    pipeline,
    cause,
    createdAt,
    pull: { number, sha, title: refs.pulls.find((pull) => pull.number === number)?.title },
    builds: builds.map(({ id: buildId, job, state, result }, index) => ({
      id: buildId,
      job,
      state,
      result,
      isOptional: jobs[index]?.isOptional ?? false,
    })),
  };
}

function withoutOutput({
  detail: _detail,
  outputs: _outputs,
  logUrl: _url,
  ...build
}: Build): Build {
  const retried = build.retried?.map(({ startedAt, finishedAt }) => ({
    startedAt,
    finishedAt,
    reason: "",
  }));
  return { ...build, retried };
}

async function toView(viewer: Viewer, buildset: Buildset): Promise<BuildsetView> {
  const { subject, refs, extraRefs, jobs, builds } = buildset;
  const home = await viewer.repo(subject.repoId);
  const tested = [refs, ...extraRefs];
  const veil = await viewer.veil(
    home,
    tested.map(({ repo }) => repo),
  );
  return {
    ...toItem(buildset),
    repo: repoView(home),
    builds: builds.map((build, index) => ({
      ...(veil.hidesAnything ? withoutOutput(build) : build),
      needs: jobs[index]?.needs ?? [],
      isOptional: jobs[index]?.isOptional ?? false,
      executor: jobs[index]?.executor.kind,
    })),
    checkouts: tested
      .filter(({ repo }) => veil.shows(repo))
      .map(({ repo: { owner, name, url, isPrivate }, base, pulls }) => ({
        repo: { owner, name, url, isPrivate },
        base,
        pulls,
      })),
    isOutputWithheld: veil.hidesAnything,
  };
}

export async function buildsetsOf(
  { runtime }: Viewer,
  scope: ThreadRef | { repoId: number },
  before: string | undefined,
): Promise<Paged<BuildsetItem>> {
  const { buildsets, next } = await listBuildsets(runtime.store, scope, {
    limit: PAGE_SIZE,
    before,
  });
  return { items: buildsets.map(toItem), next };
}

export async function loadBuildsets(
  viewer: Viewer,
  parameters: Parameters,
): Promise<{ repo: RepoView; buildsets: Paged<BuildsetItem> }> {
  const row = await repoOf(viewer, parameters);
  const buildsets = await buildsetsOf(viewer, { repoId: row.id }, parameters.before);
  return { repo: repoView(row), buildsets };
}

export async function loadBuildset(viewer: Viewer, { id = "" }: Parameters): Promise<BuildsetView> {
  const [buildset] = await readBuildsets(viewer.runtime.store, [id]);
  return toView(viewer, found(buildset));
}

export async function loadBuild(viewer: Viewer, { id = "" }: Parameters): Promise<BuildDetails> {
  const { store } = viewer.runtime;
  const buildset = await toView(viewer, found(await readBuild(store, id)).buildset);
  const build = found(buildset.builds.find((candidate) => candidate.id === id));
  const tails = Array.from({ length: buildset.isOutputWithheld ? 0 : build.attempt }, (_, index) =>
    readLogTail(store, id, index + 1),
  );
  const logs = (await Promise.all(tails)).flatMap((text, index) =>
    text ? { attempt: index + 1, text } : [],
  );
  return { buildset, build, logs };
}
