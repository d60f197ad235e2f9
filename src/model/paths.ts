import type { Login } from "./people.ts";
import { fullName, type RepoRef } from "./thread.ts";

type Named = Pick<RepoRef, "owner" | "name">;

export function repoPath(repo: Named): string {
  return `/repos/${fullName(repo)}`;
}

export function pullPath(repo: Named, number: number): string {
  return `${repoPath(repo)}/pulls/${number}`;
}

export function dashboardPath(login: Login): string {
  return `/dashboard/${encodeURIComponent(login)}`;
}

export function buildsetPath(id: string): string {
  return `/buildsets/${id}`;
}
