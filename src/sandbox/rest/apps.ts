import { z } from "zod";
import type { Delivery } from "../gateway/deliveries.ts";
import { json, jsonText } from "../gateway/gate.ts";
import { appJson, installationJson, type Json } from "../json/accounts.ts";
import { repoJson } from "../json/repos.ts";
import { covers, grants, refusal, suspension } from "../state/access.ts";
import { timestamp } from "../state/clock.ts";
import { ApiError, found } from "../state/errors.ts";
import type { Installation, Repo } from "../state/types.ts";
import { type Call, createdReply, linkTo, page, pageSize, type Route, route } from "./route.ts";

const tokenRequest = z.object({
  repositories: z.array(z.string()).max(500).optional(),
  repository_ids: z.array(z.int()).max(500).optional(),
  permissions: z.record(z.string(), z.enum(["read", "write"])).optional(),
});

const DELIVERY_WINDOW_MS = 3 * 24 * 3600_000;

function appRoute(signature: string, handle: Route["handle"]): Route {
  return route(signature, (call) => {
    if (call.caller.kind !== "jwt")
      throw new ApiError(401, "A JSON web token could not be decoded");
    return handle(call);
  });
}

function installationOf({ world, param }: Call): Installation {
  return found(world.installations.find(({ id }) => String(id) === param("installation_id")));
}

async function createToken(call: Call): Promise<Response> {
  const { world, tokens, body } = call;
  const installation = installationOf(call);
  if (installation.suspendedAt) throw suspension();
  const {
    repositories = [],
    repository_ids = [],
    permissions = installation.permissions,
  } = await body(tokenRequest);
  if (
    !Object.entries(permissions).every(([name, level]) =>
      grants(installation.permissions, `${name}:${level}`),
    )
  ) {
    throw new ApiError(422, "The permissions requested are not granted to this installation.");
  }
  const owned = [...world.repos.values()].filter(({ owner }) => owner === installation.owner);
  const chosen = [...repositories, ...repository_ids].map((key): Repo => {
    const repo = owned.find(({ id, name }) => key === id || key === name);
    if (repo) return repo;
    throw new ApiError(
      422,
      "There is at least one repository that does not exist or is not accessible to the parent installation.",
    );
  });
  const repos = chosen.length > 0 ? chosen : undefined;
  const { app } = world;
  const { token, expiresAt } = tokens.issue({
    kind: "installation",
    account: app.bot,
    app,
    installation,
    permissions: { metadata: "read", ...permissions },
    repos,
  });
  return createdReply({
    token,
    expires_at: timestamp(expiresAt),
    permissions,
    repository_selection: repos ? "selected" : "all",
    repositories: repos?.map(repoJson),
  });
}

function recentDeliveries({ world }: Call): Delivery[] {
  const oldest = timestamp(world.clock.now() - DELIVERY_WINDOW_MS);
  return world.deliveries.log
    .filter(({ outcome, deliveredAt }) => outcome && deliveredAt >= oldest)
    .reverse();
}

function deliveryOf(call: Call): Delivery {
  return found(recentDeliveries(call).find(({ id }) => String(id) === call.param("delivery_id")));
}

/** Text, because the id is a number too large for `JSON.stringify`. */
function deliveryText(delivery: Delivery, extra?: Json): string {
  const fields = {
    guid: delivery.guid,
    delivered_at: delivery.deliveredAt,
    redelivery: delivery.redelivery,
    duration: delivery.outcome?.seconds,
    status: delivery.outcome?.status,
    status_code: delivery.outcome?.code,
    event: delivery.event,
    action: delivery.action,
    installation_id: delivery.installation.id,
    repository_id: delivery.repo?.id ?? null,
    throttled_at: null,
    ...extra,
  };
  return `{"id":${delivery.id},${JSON.stringify(fields).slice(1)}`;
}

function listDeliveries(call: Call): Response {
  const cursor = /^v1_(\d+)$/.exec(call.query("cursor") ?? "")?.[1];
  const status = call.query("status");
  const listed = recentDeliveries(call).filter(({ id, outcome }) => {
    const code = outcome?.code ?? 0;
    if (cursor && id > BigInt(cursor)) return false;
    return !status || (status === "failure" ? code >= 400 : code >= 200 && code < 400);
  });
  const next = listed[pageSize(call)];
  if (next) linkTo(call, "next", "cursor", `v1_${next.id}`);
  return jsonText(
    `[${listed
      .slice(0, pageSize(call))
      .map((delivery) => deliveryText(delivery))
      .join()}]`,
  );
}

export const appRoutes = [
  appRoute("GET /app", ({ world }) => appJson(world.app)),
  appRoute("GET /app/installations", (call) =>
    page(call, call.world.installations).map(installationJson),
  ),
  appRoute("GET /app/installations/{installation_id}", (call) =>
    installationJson(installationOf(call)),
  ),
  appRoute("POST /app/installations/{installation_id}/access_tokens", createToken),
  appRoute("GET /repos/{owner}/{repo}/installation", ({ world, param }) =>
    installationJson(
      found(world.findRepo(`${param("owner")}/${param("repo")}`)?.owner.installation),
    ),
  ),
  appRoute("GET /orgs/{org}/installation", ({ world, param }) =>
    installationJson(found(world.findAccount(param("org"))?.installation)),
  ),
  appRoute("GET /app/hook/config", ({ world }) => ({
    url: world.deliveries.url,
    content_type: "json",
    secret: "********",
    insecure_ssl: "0",
  })),
  appRoute("GET /app/hook/deliveries", listDeliveries),
  appRoute("GET /app/hook/deliveries/{delivery_id}", (call) => {
    const delivery = deliveryOf(call);
    const request = { headers: delivery.headers, payload: JSON.parse(delivery.body.toString()) };
    return jsonText(
      deliveryText(delivery, { request, response: { headers: null, payload: null } }),
    );
  }),
  appRoute("POST /app/hook/deliveries/{delivery_id}/attempts", (call) => {
    call.world.deliveries.redeliver(deliveryOf(call));
    return json({}, 202);
  }),
  route("GET /installation/repositories", (call) => {
    const { caller, world } = call;
    if (caller.kind !== "installation") throw refusal(caller);
    const repos = [...world.repos.values()].filter((repo) => covers(caller, repo));
    return {
      total_count: repos.length,
      repository_selection: caller.repos ? "selected" : "all",
      repositories: page(call, repos).map(repoJson),
    };
  }),
];
