import { installationJson, type Json, organizationJson, userJson } from "../json/accounts.ts";
import { ApiError, found } from "../state/errors.ts";
import { change } from "../state/history.ts";
import type { Account, Installation, Repo } from "../state/types.ts";
import { emit } from "./events.ts";

function briefJson({ id, nodeId, name, fullName, isPrivate }: Repo): Json {
  return { id, node_id: nodeId, name, full_name: fullName, private: isPrivate };
}

/** Every App gets this event, whatever it subscribes to. */
function announceInstallation(installation: Installation, action: string): void {
  const { owner } = installation;
  const repos = [...owner.world.repos.values()].filter((repo) => repo.owner === owner);
  owner.world.deliveries.send({
    event: "installation",
    installation,
    repo: undefined,
    payload: {
      action,
      installation: installationJson(installation),
      repositories: repos.map(briefJson),
      sender: userJson(owner),
    },
  });
}

/** Installing again makes a new installation, with a new id. */
export function setInstalled(owner: Account, isInstalled: boolean): void {
  const { world, installation } = owner;
  if (isInstalled === Boolean(installation)) return;
  if (installation) {
    world.installations.splice(world.installations.indexOf(installation), 1);
    owner.installation = undefined;
  } else world.install(owner);
  announceInstallation(
    found(installation ?? owner.installation),
    isInstalled ? "created" : "deleted",
  );
}

export function setSuspended(owner: Account, isSuspended: boolean): void {
  const installation = found(owner.installation, "The App is not installed there");
  if (isSuspended === Boolean(installation.suspendedAt)) return;
  installation.suspendedAt = isSuspended ? owner.world.clock.timestamp() : undefined;
  announceInstallation(installation, isSuspended ? "suspend" : "unsuspend");
}

/** The old name leads to the repository until another takes it. Only a new owner hears of a transfer. */
export function moveRepo(repo: Repo, fullName: string): void {
  const { world, owner: from, name: oldName } = repo;
  const [login = "", name = ""] = fullName.split("/");
  if (world.repos.has(fullName.toLowerCase()))
    throw new ApiError(422, "name already exists on this account");
  const owner = world.account(login, "Organization");
  world.repos.delete(repo.fullName.toLowerCase());
  world.formerNames.set(repo.fullName.toLowerCase(), repo);
  change(repo, { owner, ...world.addressOf(owner, name) });
  world.repos.set(fullName.toLowerCase(), repo);
  if (owner === from) {
    const changes = { repository: { name: { from: oldName } } };
    return emit(repo, "repository", owner, { action: "renamed", changes });
  }
  const former =
    from.type === "Organization"
      ? { organization: organizationJson(from) }
      : { user: userJson(from) };
  emit(repo, "repository", from, { action: "transferred", changes: { owner: { from: former } } });
}

export function deleteRepo(repo: Repo): void {
  emit(repo, "repository", repo.owner, { action: "deleted" });
  repo.world.repos.delete(repo.fullName.toLowerCase());
  repo.world.formerNames.set(repo.fullName.toLowerCase(), repo);
  change(repo, { deleted: true });
}
