import { NO_COMMIT } from "../git/store.ts";
import { type Json, userJson } from "../json/accounts.ts";
import { notImplemented } from "../state/errors.ts";
import { BRANCHES } from "../state/queries.ts";
import type { Activity } from "../state/types.ts";
import { pageSize, repoRoute, wanted } from "./route.ts";

function activityType({ before, after, forced }: Activity): string {
  if (!before) return "branch_creation";
  if (!after) return "branch_deletion";
  return forced ? "force_push" : "push";
}

function activityJson(activity: Activity): Json {
  const { id, nodeId, ref, before = NO_COMMIT, after = NO_COMMIT, createdAt, actor } = activity;
  return {
    id,
    node_id: nodeId,
    before,
    after,
    ref,
    timestamp: createdAt,
    activity_type: activityType(activity),
    actor: userJson(actor),
  };
}

export const activityRoutes = [
  repoRoute("GET /activity", "contents:read", (call) => {
    const other = ["direction", "before", "after", "actor", "time_period", "activity_type"].find(
      call.query,
    );
    if (other) throw notImplemented(`the parameter '${other}' of a repository's activity`);
    return call.view
      .all(call.repo.activity)
      .filter(({ ref }) => wanted(call, "ref", ref, ref.slice(BRANCHES.length)))
      .slice(-pageSize(call))
      .reverse()
      .map(activityJson);
  }),
];
