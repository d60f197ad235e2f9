import { LRUCache } from "lru-cache";
import { ProbotOctokit } from "probot";
import { type Login, toLogin } from "../model/people.ts";
import type { RepoRef } from "../model/thread.ts";
import { type Answer, GitHub, repoParameters } from "./client.ts";

export interface Credentials {
  appId: number;
  privateKey: string;
  /** `https://api.github.com`, `https://HOST/api/v3` or `https://api.NAME.ghe.com`. */
  apiUrl: string;
}

interface Hooks {
  now: () => number;
  onAnswer?: (answer: Omit<Answer<unknown>, "data">, installationId?: number) => void;
}

/** Probot's throttle spaces reads a second apart, and its retry sends a write four times. */
export const PlainOctokit: typeof ProbotOctokit = ProbotOctokit.defaults((options: object) => ({
  ...options,
  throttle: { enabled: false },
  retry: { enabled: false },
}));

export function graphqlUrl(apiUrl: string): string {
  return `${apiUrl.replace(/\/api\/v3$/, "/api")}/graphql`;
}

/** The App's identity, and a client for each of its installations. */
export class GitHubApp {
  readonly id: number;
  /** Signs as the App itself, for the `/app` endpoints. */
  readonly asApp: GitHub;
  readonly #installations: LRUCache<number, GitHub>;
  #login: Login | undefined;
  #loginRequest: Promise<Login> | undefined;

  constructor({ appId, privateKey, apiUrl }: Credentials, { now, onAnswer }: Hooks) {
    const client = (installationId?: number): GitHub =>
      new GitHub({
        now,
        onAnswer: (answer) => onAnswer?.(answer, installationId),
        graphqlUrl: graphqlUrl(apiUrl),
        connect: () =>
          new PlainOctokit({
            baseUrl: apiUrl,
            auth: { appId, privateKey, ...(installationId && { installationId }) },
          }),
      });
    this.id = appId;
    this.asApp = client();
    this.#installations = new LRUCache({ max: 2000, memoMethod: (id) => client(id) });
  }

  installation(id: number): GitHub {
    return this.#installations.memo(id);
  }

  async login(): Promise<Login> {
    this.#loginRequest ??= this.asApp
      .rest<{ slug: string }>("GET /app")
      .then(({ slug }) => toLogin({ login: `${slug}[bot]` }));
    try {
      this.#login = await this.#loginRequest;
      return this.#login;
    } catch (error) {
      this.#loginRequest = undefined;
      throw error;
    }
  }

  /** Never waits for GitHub, so it is false for everyone until `login` has been answered. */
  isSelf(actor: { login: string } | null | undefined): boolean {
    return toLogin(actor) === this.#login;
  }

  /** Rejects with a 404 when the App is not installed there. */
  async findRepo(name: { owner: string; name: string }): Promise<RepoRef> {
    const where = repoParameters(name);
    const { id: installationId } = await this.asApp.rest<{ id: number }>(
      "GET /repos/{owner}/{repo}/installation",
      where,
    );
    const repo = await this.installation(installationId).rest<{
      id: number;
      name: string;
      owner: { login: string };
    }>("GET /repos/{owner}/{repo}", where);
    return { id: repo.id, installationId, owner: repo.owner.login, name: repo.name };
  }
}
