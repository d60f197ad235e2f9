import { z } from "zod";
import { fullName, type RepoRef } from "../../../model/thread.ts";
import { SECOND } from "../../../model/time.ts";
import type { Environment } from "../../../service/settings.ts";
import { matchesWildcard } from "../../../text/wildcard.ts";
import type { Question } from "../types.ts";

const TIMEOUT = 10 * SECOND;

const variables = z.object({
  BOWSPRIT_JIRA_URL: z
    .url({ protocol: /^https?$/, error: "expected Jira's address" })
    .refine((url) => !url.includes("@"), "put credentials in BOWSPRIT_JIRA_TOKEN"),
  BOWSPRIT_JIRA_TOKEN: z.string("expected an API token or a personal access token").trim(),
  BOWSPRIT_JIRA_USER: z.string().trim().optional(),
  BOWSPRIT_JIRA_REPOS: z
    .string("expected the repositories that may use Jira, such as example/*")
    .transform((list) =>
      list
        .toLowerCase()
        .split(/[\s,]+/)
        .filter(Boolean),
    )
    .refine((names) => names.every((name) => /[/*]/.test(name)), "expected OWNER/REPO or OWNER/*"),
});

/** Jira gave no answer either way. The message is shown on the pull request. */
export class JiraUnavailable extends Error {
  readonly retryAfterMs: number;

  constructor(message: string, retryAfterMs = 0) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}

/** Version 2 of the REST API, which Cloud and Data Center share. */
export class Jira {
  readonly #url: string;
  readonly #authorization: string;
  readonly #repos: string[];

  /** Undefined if the operator has named no server. Throws if they have named it in part. */
  static from(env: Environment): Jira | undefined {
    if (!Object.keys(variables.shape).some((name) => env[name])) return undefined;
    const { data, error } = variables.safeParse(env);
    if (data) return new Jira(data);
    throw new Error(
      error.issues.map(({ path, message }) => `${path.join()}: ${message}`).join("\n"),
    );
  }

  private constructor(given: z.infer<typeof variables>) {
    const { BOWSPRIT_JIRA_USER: user, BOWSPRIT_JIRA_TOKEN: token } = given;
    this.#url = given.BOWSPRIT_JIRA_URL.replace(/\/+$/, "");
    this.#authorization = user
      ? `Basic ${Buffer.from(`${user}:${token}`).toString("base64")}`
      : `Bearer ${token}`;
    this.#repos = given.BOWSPRIT_JIRA_REPOS;
  }

  serves(repo: RepoRef): boolean {
    return this.#repos.some((pattern) => matchesWildcard(pattern, fullName(repo).toLowerCase()));
  }

  /** Jira does not tell a missing ticket from a hidden one. */
  exists(key: string): Promise<boolean> {
    return this.#ask("GET", `${key}?fields=id`);
  }

  /** A link with the same global id is replaced, so this is safe to repeat. False if refused. */
  link(key: string, object: Question["link"]): Promise<boolean> {
    return this.#ask("POST", `${key}/remotelink`, { globalId: object.url, object });
  }

  async unlink(key: string, url: string): Promise<void> {
    await this.#ask("DELETE", `${key}/remotelink?globalId=${encodeURIComponent(url)}`);
  }

  /** Only Jira's own JSON counts as a yes or a no: a proxy or a sign-in page can give any status. */
  async #ask(method: string, path: string, payload?: object): Promise<boolean> {
    const { response, text } = await this.#send(method, path, payload);
    const { status, headers } = response;
    // With a bad token Jira may carry on as an anonymous user, for whom a ticket is missing.
    const isSignedOut =
      /FAILED|DENIED/.test(headers.get("x-seraph-loginreason") ?? "") ||
      headers.get("x-ausername") === "anonymous";
    if (status === 401 || isSignedOut)
      throw new JiraUnavailable("it did not accept the App's token");
    const isJson = headers.get("content-type")?.includes("json");
    if (status === 204 || (response.ok && isJson)) return true;
    const refusals = method === "GET" ? [403, 404] : [400, 403, 404];
    if (refusals.includes(status) && isJson && text.includes('"errorMessages"')) return false;
    throw new JiraUnavailable(
      `it gave an unexpected answer (HTTP ${status})`,
      (Number(headers.get("retry-after")) || 0) * SECOND,
    );
  }

  async #send(
    method: string,
    path: string,
    payload?: object,
  ): Promise<{ response: Response; text: string }> {
    try {
      const response = await fetch(`${this.#url}/rest/api/2/issue/${path}`, {
        method,
        headers: {
          authorization: this.#authorization,
          accept: "application/json",
          "content-type": "application/json",
        },
        body: payload && JSON.stringify(payload),
        redirect: "manual",
        signal: AbortSignal.timeout(TIMEOUT),
      });
      return { response, text: await response.text() };
    } catch (error) {
      const isSlow = (error as Error).name === "TimeoutError";
      throw new JiraUnavailable(isSlow ? "it took too long to answer" : "it is out of reach");
    }
  }
}
