import type { Context } from "hono";
import type { z } from "zod";
import { json, readJson, type Visit } from "../gateway/gate.ts";
import { canSee, demand, demandOn, type Need } from "../state/access.ts";
import { ApiError, found } from "../state/errors.ts";
import { findIssue } from "../state/queries.ts";
import type { Issue, Pull, Repo, RepoNode } from "../state/types.ts";

export interface Call extends Visit {
  context: Context;
  param: (name: string) => string;
  query: (name: string) => string | undefined;
  body: <T>(schema: z.ZodType<T>) => Promise<T>;
}

export interface RepoCall extends Call {
  repo: Repo;
}

/** A `Response`, or JSON to send with status 200. */
type Answer = object | Promise<object>;

export interface Route {
  method: string;
  /** As GitHub's OpenAPI description spells it, but for `{name+}`, which may hold slashes. */
  path: string;
  handle(call: Call): Answer;
}

export function route(signature: string, handle: (call: Call) => Answer): Route {
  const [method = "", path = ""] = signature.split(" ");
  return { method, path, handle };
}

function visibleRepo({ world, caller, param }: Call): Repo {
  const repo = world.findRepo(`${param("owner")}/${param("repo")}`);
  return found(repo && canSee(caller, repo) ? repo : undefined);
}

/** A route under /repos/{owner}/{repo}. What it changes is authorized where the change is made. */
export function repoRoute(
  signature: string,
  need: Need,
  handle: (call: RepoCall) => Answer,
): Route {
  return route(signature.replace(/ \/?/, " /repos/{owner}/{repo}/").replace(/\/$/, ""), (call) => {
    if (call.caller.kind === "jwt") throw new ApiError(401, "Bad credentials");
    const repo = visibleRepo(call);
    demand(call.caller, repo, need);
    return handle({ ...call, repo });
  });
}

export function toCall(context: Context, visit: Visit): Call {
  const query = context.req.query();
  return {
    ...visit,
    context,
    param: (name) => context.req.param(name) ?? "",
    query: (name) => query[name],
    body: async (schema) => schema.parse(await readJson(context)),
  };
}

export function createdReply(body: object): Response {
  return json(body, 201);
}

export function noContent(): Response {
  return new Response(null, { status: 204 });
}

export function linkTo(
  { context, headers }: Call,
  rel: string,
  parameter: string,
  value: string,
): void {
  const url = new URL(context.req.url);
  url.searchParams.set(parameter, value);
  headers.append("link", `<${url.href}>; rel="${rel}"`);
}

export function pageSize({ query }: Call): number {
  return Math.min(100, Math.max(1, Number(query("per_page")) || 30));
}

export function page<T>(call: Call, items: readonly T[]): T[] {
  const size = pageSize(call);
  const number = Math.max(1, Number(call.query("page")) || 1);
  const last = Math.ceil(items.length / size);
  const pages = {
    ...(number < last && { next: number + 1, last }),
    ...(number > 1 && { prev: number - 1, first: 1 }),
  };
  for (const [rel, target] of Object.entries(pages)) linkTo(call, rel, "page", String(target));
  return items.slice((number - 1) * size, number * size);
}

/** True if the query does not filter on `name`, or names one of the values. */
export function wanted({ query }: Call, name: string, ...values: (string | null)[]): boolean {
  const filter = query(name);
  return filter === undefined || values.includes(filter);
}

export function rowOf<T extends RepoNode>(
  { world, repo, view, param }: RepoCall,
  type: T["type"],
  name: string,
): T {
  return found(world.find<T>(type, param(name), repo, view));
}

export function issueOf({ caller, repo, view, param }: RepoCall): Issue | Pull {
  const issue = found(findIssue(repo, Number(param("issue_number") || param("pull_number")), view));
  demandOn(caller, issue, "read");
  return issue;
}

export function pullOf(call: RepoCall): Pull {
  const issue = issueOf(call);
  return found(issue.type === "PullRequest" ? issue : undefined);
}

/** Filters by state and sorts, as the lists of issues and of pull requests both do. */
export function listThreads<T extends Issue | Pull>({ query }: Call, threads: T[]): T[] {
  const state = query("state") ?? "open";
  const listed = threads.filter((thread) => state === "all" || thread.state === state);
  if (query("sort") === "updated")
    listed.sort((a, b) => Date.parse(a.updatedAt) - Date.parse(b.updatedAt));
  return query("direction") === "asc" ? listed : listed.reverse();
}

export function updatedSince({ query }: Call, { updatedAt }: { updatedAt: string }): boolean {
  const since = query("since");
  return since === undefined || Date.parse(updatedAt) >= Date.parse(since);
}
