/** Lower case, and `name[bot]` for an App, so that no user can pass for one. */
export type Login = string;

const PERMISSIONS = ["none", "read", "triage", "write", "maintain", "admin"] as const;
export type Permission = (typeof PERMISSIONS)[number];

/** What a person is to one repository. */
export interface Standing {
  permission: Permission;
  /** Asked only for those who are not collaborators. */
  isOrgMember: boolean;
  /** Known for collaborators only. */
  nodeId?: string;
}

export interface TeamMembership {
  login: Login;
  team: string;
}

export function isInAnyTeam(
  known: readonly TeamMembership[],
  login: Login,
  teams: readonly string[],
): boolean {
  return known.some((entry) => entry.login === login && teams.includes(entry.team));
}

export function toLogin(actor: { login: string } | null | undefined): Login {
  return actor?.login.toLowerCase() ?? "ghost";
}

export function toPermission(role: string): Permission {
  return PERMISSIONS.find((permission) => permission === role.toLowerCase()) ?? "read";
}

export function isApp(login: Login): boolean {
  return login.endsWith("[bot]");
}

/** Answers for everyone who acted on a thread. Anyone who was not looked up has no rights. */
export class People {
  readonly #standings: ReadonlyMap<Login, Standing>;
  readonly #trustedApps: ReadonlySet<Login>;

  constructor(standings: ReadonlyMap<Login, Standing>, trustedApps: readonly Login[]) {
    this.#standings = standings;
    this.#trustedApps = new Set(trustedApps);
  }

  /** An organization member, a collaborator, or an App that the config trusts. */
  isTrusted(login: Login): boolean {
    const isOrgMember = this.#standings.get(login)?.isOrgMember ?? false;
    return isOrgMember || this.can(login, "read") || this.#trustedApps.has(login);
  }

  /** Known for collaborators only. */
  nodeIdOf(login: Login): string | undefined {
    return this.#standings.get(login)?.nodeId;
  }

  can(login: Login, least: Exclude<Permission, "none">): boolean {
    const permission = this.#standings.get(login)?.permission ?? "none";
    return PERMISSIONS.indexOf(permission) >= PERMISSIONS.indexOf(least);
  }
}
