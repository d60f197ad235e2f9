import { json } from "node:stream/consumers";
import pLimit from "p-limit";
import type { ProbotOctokit } from "probot";
import { SECOND } from "../model/time.ts";
import { GitHubError, type Headers, NoAccess, RateLimited, rateLimitWait } from "./errors.ts";

export interface GraphQLProblem {
  type?: string;
  message: string;
  path?: (string | number)[];
}

export interface GraphQLAnswer<Data> {
  data?: Data | null;
  errors?: GraphQLProblem[];
}

export interface Answer<Data> {
  status: number;
  headers: Headers;
  data: Data;
}

export type Parameters = Record<string, unknown>;

export interface ClientOptions {
  /** Called again after a 401, which drops the cached token. */
  connect(): ProbotOctokit;
  graphqlUrl: string;
  now(): number;
  onAnswer?(answer: Omit<Answer<unknown>, "data">): void;
}

interface OctokitError extends Error {
  request?: { url: string };
  response?: Answer<{ message?: string }>;
}

const API_VERSION = "2022-11-28";
const REQUEST_TIMEOUT = 30 * SECOND;
/** GitHub allows 100, across all of the App's processes. */
const MAX_CONCURRENT_REQUESTS = 50;
const READ_ATTEMPTS = 3;
/** Enterprise Server lacks these, and fails a whole query for one. They are left out once it has. */
const NEWER_FIELDS = ["runAttempt"];

/** Requests as one installation. It repeats only reads, and never sleeps. */
export class GitHub {
  readonly #options: ClientOptions;
  readonly #limit = pLimit(MAX_CONCURRENT_REQUESTS);
  readonly #pausedUntil = { rest: 0, graphql: 0 };
  readonly #unknownFields = new Set<string>();
  #octokit: ProbotOctokit;

  constructor(options: ClientOptions) {
    this.#options = options;
    this.#octokit = options.connect();
  }

  /** `route` is as in GitHub's docs: `GET /repos/{owner}/{repo}`. */
  async rest<Data>(route: string, parameters: Parameters = {}): Promise<Data> {
    return (await this.restAnswer<Data>(route, parameters)).data;
  }

  restAnswer<Data>(route: string, parameters: Parameters = {}): Promise<Answer<Data>> {
    const send = (): Promise<Answer<Data>> => this.#send("rest", route, parameters);
    return route.startsWith("GET ") ? repeatRead(send) : send();
  }

  /** Yields each page of a list, following the `Link` header. */
  async *pages<Page>(route: string, parameters: Parameters = {}): AsyncGenerator<Page> {
    let answer = await this.restAnswer<Page>(route, { per_page: 100, ...parameters });
    for (;;) {
      yield answer.data;
      const next = nextLink(answer);
      if (!next) return;
      answer = await this.restAnswer<Page>(`GET ${next}`);
    }
  }

  /** A null beside an error means unknown, so any error fails the read, except `NOT_FOUND`. */
  async query<Data>(query: string, variables: Parameters = {}): Promise<Data> {
    return (await this.partialQuery<Data>(query, variables, () => false)).data;
  }

  /** The same, for a caller that can do without some fields. */
  partialQuery<Data>(
    query: string,
    variables: Parameters,
    isTolerable: (problem: GraphQLProblem) => boolean,
  ): Promise<{ data: Data; problems: GraphQLProblem[] }> {
    return repeatRead(async () => {
      const supported = [...this.#unknownFields].reduce(
        (text, field) => text.replaceAll(field, ""),
        query,
      );
      const { data, errors = [] } = await this.graphql<Data>(supported, variables);
      for (const field of NEWER_FIELDS) {
        if (!data && errors.some(({ message }) => message.includes(field)))
          this.#unknownFields.add(field);
      }
      const problem = errors.find((one) => one.type !== "NOT_FOUND" && !isTolerable(one));
      if (data && !problem) return { data, problems: errors };
      const { type, message, path } = problem ?? errors[0] ?? { message: "GraphQL gave no data" };
      if (type !== "FORBIDDEN") throw new GitHubError(message, 502);
      // Only the field tells which permission is missing.
      throw new GitHubError(path ? `${message} (${path.join(".")})` : message, 403);
    });
  }

  /** Sends once, and leaves partial data and errors to the caller. */
  async graphql<Data>(query: string, variables: Parameters): Promise<GraphQLAnswer<Data>> {
    const route = `POST ${this.#options.graphqlUrl}`;
    const answer = await this.#send<GraphQLAnswer<Data>>("graphql", route, {
      data: { query, variables },
    });
    const { data, errors = [] } = answer.data;
    if (errors.some(isRateLimit)) {
      const limited = this.#pause("graphql", answer.headers);
      // Part of a batch of mutations may have been done before the limit was reached.
      if (!Object.values(data ?? {}).some(Boolean)) throw limited;
    }
    return answer.data;
  }

  /** An installation token, for git. */
  async token(): Promise<string> {
    const auth = await this.#octokit.auth({ type: "installation" });
    return (auth as { token: string }).token;
  }

  #send<Data>(
    budget: "rest" | "graphql",
    route: string,
    parameters: Parameters,
  ): Promise<Answer<Data>> {
    return this.#limit(async () => {
      const wait = this.#pausedUntil[budget] - this.#options.now();
      if (wait > 0) throw new RateLimited(wait);
      try {
        const answer = await this.#octokit.request(route, {
          ...parameters,
          headers: { "x-github-api-version": API_VERSION, ...(parameters.headers as Headers) },
          request: {
            signal: AbortSignal.timeout(REQUEST_TIMEOUT),
            // Octokit checks each number for over 53 bits, which only REST sends, and that is slow.
            parseSuccessResponseBody: budget === "rest",
            ...(parameters.request as {}),
          },
        });
        if (budget === "graphql") answer.data = await json(answer.data);
        this.#options.onAnswer?.(answer);
        return answer;
      } catch (error) {
        throw this.#explain(budget, error as OctokitError);
      }
    });
  }

  /** Octokit's own error holds the request, body and all, which must not reach a log. */
  #explain(budget: "rest" | "graphql", { message, request, response }: OctokitError): Error {
    const { status = 0, headers = {}, data } = response ?? {};
    this.#options.onAnswer?.({ status, headers });
    if (status === 401) this.#octokit = this.#options.connect();
    const isLimited = status === 403 && (headers["retry-after"] || /rate limit/i.test(message));
    if (status === 429 || isLimited) return this.#pause(budget, headers);
    const isTokenRefused =
      [403, 404].includes(status) &&
      /\/app\/installations\/\d+\/access_tokens$/.test(request?.url ?? "");
    const isSuspended = status === 403 && /installation has been suspended/i.test(message);
    const Failure = isTokenRefused || isSuspended ? NoAccess : GitHubError;
    return new Failure(data?.message ?? message.slice(0, 200), status);
  }

  #pause(budget: "rest" | "graphql", headers: Headers): RateLimited {
    const wait = rateLimitWait(headers);
    this.#pausedUntil[budget] = this.#options.now() + wait;
    return new RateLimited(wait);
  }
}

export function nextLink({ headers }: Answer<unknown>): string | undefined {
  return /<([^>]+)>;\s*rel="next"/.exec(String(headers.link))?.[1];
}

export function isRateLimit({ type, message }: GraphQLProblem): boolean {
  return (type ?? "").startsWith("RATE_LIMIT") || /rate limit|submitted too quickly/i.test(message);
}

async function repeatRead<Result>(read: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await read();
    } catch (error) {
      const mayPass =
        error instanceof GitHubError && !error.isRefusal && !(error instanceof NoAccess);
      if (attempt === READ_ATTEMPTS || !mayPass) throw error;
    }
  }
}

export function repoParameters({ owner, name }: { owner: string; name: string }): Parameters {
  return { owner, repo: name };
}
