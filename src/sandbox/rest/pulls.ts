import { z } from "zod";
import { reword } from "../behaviour/issues.ts";
import { isMergeable, mergePull, mergeState } from "../behaviour/merges.ts";
import { openPull, retarget, setState } from "../behaviour/pulls.ts";
import { commitJson, fileJson } from "../json/git.ts";
import { pullJson, simplePullJson } from "../json/pulls.ts";
import { MAX_PULL_COMMITS, MAX_PULL_FILES, pullsOf } from "../state/queries.ts";
import { createdReply, listThreads, page, pullOf, repoRoute, wanted } from "./route.ts";

const opening = z.object({
  title: z.string(),
  body: z.string().nullish(),
  head: z.string(),
  base: z.string(),
  draft: z.boolean().optional(),
});
const update = opening
  .pick({ title: true, body: true, base: true })
  .extend({ state: z.enum(["open", "closed"]) })
  .partial();
const merging = z.object({
  merge_method: z.enum(["merge", "squash", "rebase"]).default("merge"),
  sha: z.string().optional(),
  commit_title: z.string().optional(),
  commit_message: z.string().optional(),
});

export const pullRoutes = [
  repoRoute("GET /pulls", "pull_requests:read", (call) => {
    const pulls = pullsOf(call.repo, call.view).filter(
      (pull) =>
        wanted(call, "base", pull.baseRef) &&
        wanted(call, "head", `${pull.headRepo.owner.login}:${pull.headRef}`),
    );
    return page(call, listThreads(call, pulls)).map(simplePullJson);
  }),
  repoRoute("POST /pulls", "pull_requests:read", async ({ caller, repo, body }) =>
    createdReply(pullJson(await openPull(caller, repo, await body(opening)))),
  ),
  repoRoute("GET /pulls/{pull_number}", "pull_requests:read", async (call) => {
    const pull = pullOf(call);
    const mergeable = await isMergeable(pull, call.view, call.mergeableDelayMs);
    return {
      ...pullJson(pull, call.view),
      mergeable,
      mergeable_state: await mergeState(pull, mergeable),
    };
  }),
  repoRoute("PATCH /pulls/{pull_number}", "pull_requests:read", async (call) => {
    const pull = pullOf(call);
    const { base, state, ...wording } = await call.body(update);
    if (base) await retarget(call.caller, pull, base);
    reword(call.caller, pull, wording);
    if (state) await setState(call.caller, pull, state);
    return pullJson(pull);
  }),
  repoRoute("GET /pulls/{pull_number}/files", "pull_requests:read", (call) => {
    const { files, headOid } = pullOf(call);
    return page(call, files.slice(0, MAX_PULL_FILES)).map((file) =>
      fileJson(call.repo, headOid, file),
    );
  }),
  repoRoute("GET /pulls/{pull_number}/commits", "pull_requests:read", (call) =>
    page(call, pullOf(call).commits.slice(0, MAX_PULL_COMMITS)).map((commit) =>
      commitJson(call.repo, commit),
    ),
  ),
  repoRoute("PUT /pulls/{pull_number}/merge", "pull_requests:read", async (call) => {
    const {
      merge_method: method,
      sha: expectedHead,
      commit_title: title,
      commit_message: message,
    } = await call.body(merging);
    const sha = await mergePull(call.caller, pullOf(call), {
      method,
      expectedHead,
      title,
      message,
    });
    return { sha, merged: true, message: "Pull Request successfully merged" };
  }),
];
