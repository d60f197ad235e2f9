import { join } from "node:path";
import type { Deliveries } from "../gateway/deliveries.ts";
import { GitStore } from "../git/store.ts";
import type { Clock } from "./clock.ts";
import { ApiError, invalid } from "./errors.ts";
import { change, created, type View } from "./history.ts";
import type { Account, App, Installation, Node, Permissions, Repo } from "./types.ts";

/** The App under test, from app.yml. */
export interface Manifest {
  name: string;
  default_permissions: Permissions;
  default_events: string[];
}

interface Setup {
  url: string;
  directory: string;
  clock: Clock;
  manifest: Manifest;
  deliveries: Deliveries;
}

/** Node id prefixes and ids of today's size, where many no longer fit in 32 bits. */
const NUMBERING: Record<string, [prefix: string, first: number]> = {
  User: ["U", 1_000_000],
  Organization: ["O", 2_000_000],
  Bot: ["BOT", 3_000_000],
  App: ["A", 900_000],
  Team: ["T", 7_000_000],
  Installation: ["INS", 50_000_000],
  Repository: ["R", 800_000_000],
  Issue: ["I", 3_100_000_000],
  PullRequest: ["PR", 2_600_000_000],
  IssueComment: ["IC", 3_400_000_000],
  PullRequestReview: ["PRR", 3_200_000_000],
  PullRequestReviewComment: ["PRRC", 2_400_000_000],
  MergeQueueEntry: ["MQE", 60_000_000],
  Label: ["LA", 9_000_000_000],
  Milestone: ["MI", 13_000_000],
  Reaction: ["REA", 300_000_000],
  StatusContext: ["SC", 39_000_000_000],
  CheckSuite: ["CS", 45_000_000_000],
  CheckRun: ["CR", 51_000_000_000],
  Workflow: ["W", 180_000_000],
  WorkflowRun: ["WFR", 18_000_000_000],
};
const EVENT_NUMBERING: [string, number] = ["EV", 20_000_000_000];
const ACTIONS_APP_ID = 15368;

export function nodeId(type: string, key: number | string): string {
  const [prefix] = NUMBERING[type] ?? EVENT_NUMBERING;
  return `${prefix}_kw${Buffer.from(String(key)).toString("base64url")}`;
}

/** Orders rows of different types by when they were made, which their timestamps cannot. */
export function serialOf({ type, id }: Node): number {
  return id - (NUMBERING[type] ?? EVENT_NUMBERING)[1];
}

/** Everything that this GitHub knows. */
export class World {
  readonly url: string;
  readonly apiUrl: string;
  readonly clock: Clock;
  readonly manifest: Manifest;
  readonly deliveries: Deliveries;
  readonly nodes = new Map<string, Node>();
  readonly installations: Installation[] = [];
  /** By lower-case full name. */
  readonly repos = new Map<string, Repo>();
  readonly formerNames = new Map<string, Repo>();
  readonly #accounts = new Map<string, Account>();
  readonly #apps = new Map<string, App>();
  readonly #directory: string;
  #serial = 0;
  /** The App under test. */
  readonly app: App;
  readonly actions: App;

  constructor({ url, directory, clock, manifest, deliveries }: Setup) {
    this.url = url;
    this.apiUrl = `${url}/api/v3`;
    this.#directory = directory;
    this.clock = clock;
    this.manifest = manifest;
    this.deliveries = deliveries;
    this.app = this.appNamed(manifest.name.toLowerCase());
    this.actions = this.appNamed("github-actions");
    change(this.actions, { id: ACTIONS_APP_ID });
  }

  /** Gives a new row its ids and its place in history. */
  add<T extends Node>(type: T["type"], describe: (id: number) => Omit<T, keyof Node>): T {
    const id = (NUMBERING[type] ?? EVENT_NUMBERING)[1] + ++this.#serial;
    const identity = { type, id, nodeId: nodeId(type, id), createdAt: this.clock.timestamp() };
    const row = { ...identity, ...describe(id) } as T;
    this.nodes.set(row.nodeId, row);
    // Only what lives inside a repository is subject to read lag.
    return "repo" in row ? created(row) : row;
  }

  /** The row of this type that REST knows by `id`, if it belongs to the repository. */
  find<T extends Node & { repo: Repo }>(
    type: T["type"],
    id: number | string,
    repo: Repo,
    view: View,
  ): T | undefined {
    const row = this.nodes.get(nodeId(type, id)) as T | undefined;
    return row?.repo === repo ? view.see(row) : undefined;
  }

  findAccount(login: string): Account | undefined {
    return this.#accounts.get(login.toLowerCase());
  }

  /** Accounts come into being when they are first named. */
  account(login: string, type: Account["type"] = "User"): Account {
    const known = this.findAccount(login);
    if (known) return known;
    if (type !== "Bot" && !/^\w[\w-]*$/.test(login))
      throw new ApiError(422, `'${login}' is not a valid login`);
    const account = this.add<Account>(type, () => ({
      world: this,
      login,
      members: new Map(),
      teams: new Map(),
    }));
    this.#accounts.set(login.toLowerCase(), account);
    return account;
  }

  appNamed(slug: string): App {
    const app =
      this.#apps.get(slug) ??
      this.add<App>("App", () => ({ slug, bot: this.account(`${slug}[bot]`, "Bot") }));
    this.#apps.set(slug, app);
    return app;
  }

  /** Installs the App on all of the owner's repositories. */
  install(owner: Account): void {
    if (owner.installation) return;
    const { default_permissions: permissions, default_events: events } = this.manifest;
    owner.installation = this.add<Installation>("Installation", () => ({
      owner,
      permissions,
      events,
    }));
    this.installations.push(owner.installation);
  }

  findRepo(fullName: string): Repo | undefined {
    const repo =
      this.repos.get(fullName.toLowerCase()) ?? this.formerNames.get(fullName.toLowerCase());
    return repo?.deleted ? undefined : repo;
  }

  addressOf(owner: Account, name: string): Pick<Repo, "name" | "fullName" | "apiUrl" | "htmlUrl"> {
    const fullName = `${owner.login}/${name}`;
    return {
      name,
      fullName,
      apiUrl: `${this.apiUrl}/repos/${fullName}`,
      htmlUrl: `${this.url}/${fullName}`,
    };
  }

  createRepo(
    owner: Account,
    name: string,
    settings: Pick<Repo, "isPrivate" | "defaultBranch" | "parent">,
  ): Repo {
    const fullName = `${owner.login}/${name}`;
    if (this.repos.has(fullName.toLowerCase()))
      throw invalid("Repository", "name", "name already exists on this account");
    const repo = this.add<Repo>("Repository", (id) => ({
      ...settings,
      world: this,
      owner,
      ...this.addressOf(owner, name),
      archived: false,
      allowsMergeCommits: true,
      git: settings.parent?.git ?? new GitStore(join(this.#directory, String(id))),
      refs: new Map(),
      activity: [],
      collaborators: new Map(owner.type === "User" ? [[owner, "admin"]] : []),
      contributors: new Set(),
      issues: [],
      labels: [],
      milestones: [],
      suites: new Map(),
      statuses: new Map(),
      workflows: new Map(),
      runs: [],
      rules: [],
    }));
    this.repos.set(fullName.toLowerCase(), repo);
    return repo;
  }
}
