import type { z } from "zod";
import type { newRepo, orgSettings, runConclusion } from "./control/schemas.ts";
import type { faultsSchema, Strikes } from "./gateway/faults.ts";
import type { LoggedRequest } from "./gateway/gate.ts";
import type { limitsSchema } from "./gateway/limits.ts";
import { Http } from "./people/http.ts";
import { type Files, RepoHandle } from "./people/repository.ts";

export type { Files, RepoHandle } from "./people/repository.ts";
export type * from "./people/shapes.ts";
export type { IssueHandle, PullHandle } from "./people/threads.ts";

export type Conclusion = z.input<typeof runConclusion>["conclusion"];

export type RepoOptions = Omit<z.input<typeof newRepo>, "full_name" | "members"> & {
  /** They belong to the organization and can write. The first is an admin. */
  members: [string, ...string[]];
  /** The first commit. */
  files?: Files;
};

/**
 * Drives a sandbox over HTTP, as its people and as its operator. A `scope` is an owner or a
 * repository's full name; without one a call concerns the whole sandbox.
 */
export class People {
  readonly #http: Http;

  constructor(url: string) {
    this.#http = new Http(url);
  }

  /** Gives the repository as its admin sees it. */
  async createRepo(
    fullName: string,
    { files, rules, ...settings }: RepoOptions,
  ): Promise<RepoHandle> {
    await this.#http.send("POST /_sandbox/repos", { ...settings, full_name: fullName });
    const repo = new RepoHandle(
      this.#http.url,
      fullName,
      settings.members[0],
      settings.default_branch,
    );
    if (files) await repo.commit(files, { message: "Start the project" });
    if (rules) await repo.configure({ rules });
    return repo;
  }

  repo(fullName: string, login: string): RepoHandle {
    return new RepoHandle(this.#http.url, fullName, login);
  }

  /** Renames it or, with another owner, transfers it. */
  async moveRepo(fullName: string, to: string): Promise<void> {
    await this.#http.send(`POST /_sandbox/repos/${fullName}/move`, { full_name: to });
  }

  async deleteRepo(fullName: string): Promise<void> {
    await this.#http.send(`DELETE /_sandbox/repos/${fullName}`);
  }

  async configureOrg(org: string, settings: z.input<typeof orgSettings>): Promise<void> {
    await this.#http.send(`PATCH /_sandbox/orgs/${org}`, settings);
  }

  /** `jobs` gives some jobs, by name, a conclusion of their own. */
  async concludeRun(
    { id }: { id: number },
    conclusion: Conclusion,
    jobs?: Record<string, Conclusion>,
  ): Promise<void> {
    await this.#http.send(`POST /_sandbox/runs/${id}`, { conclusion, jobs });
  }

  /** Takes a job or its check run, which share an id. */
  async concludeJob({ id }: { id: number }, conclusion: Conclusion): Promise<void> {
    await this.#http.send(`POST /_sandbox/jobs/${id}`, { conclusion });
  }

  /** Tells how often the faults that these replace had struck. */
  setFaults(faults: z.input<typeof faultsSchema>, scope = ""): Promise<Strikes> {
    return this.#http.send(`PUT /_sandbox/faults?scope=${scope}`, faults);
  }

  async setLimits(limits: z.input<typeof limitsSchema>, owner = ""): Promise<void> {
    await this.#http.send(`PUT /_sandbox/limits?scope=${owner}`, limits);
  }

  requests(scope = ""): Promise<LoggedRequest[]> {
    return this.#http.send(`GET /_sandbox/requests?scope=${scope}`);
  }

  async advanceClock(advanceMs: number): Promise<void> {
    await this.#http.send("POST /_sandbox/clock", { advanceMs });
  }

  async expireTokens(): Promise<void> {
    await this.#http.send("DELETE /_sandbox/tokens");
  }

  /** Resolves once no webhook is pending. */
  async settled(): Promise<void> {
    await this.#http.send("GET /_sandbox/settled");
  }
}
