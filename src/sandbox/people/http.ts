export class RequestFailed extends Error {
  readonly status: number;
  readonly answer: string;

  constructor(request: string, status: number, answer: string) {
    super(`${request}: ${status} ${answer}`);
    this.status = status;
    this.answer = answer;
  }
}

/** Requests to a sandbox with one token. Any answer but a success throws. */
export class Http {
  readonly url: string;
  readonly #token: string | undefined;

  constructor(url: string, token?: string) {
    this.url = url;
    this.#token = token;
  }

  /** Takes `METHOD /path` from the sandbox's root. */
  async send<T>(signature: string, body?: object): Promise<T> {
    const [method, path] = signature.split(/ (.*)/);
    const response = await fetch(this.url + path, {
      method,
      headers: {
        "content-type": "application/json",
        ...(this.#token && { authorization: `Bearer ${this.#token}` }),
      },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new RequestFailed(signature, response.status, text);
    return (text ? JSON.parse(text) : undefined) as T;
  }

  /** Takes `METHOD /path` from the REST API's root. */
  rest<T>(signature: string, body?: object): Promise<T> {
    return this.send<T>(signature.replace(" ", " /api/v3"), body);
  }

  /** Every page of a REST list, which is the answer itself or its field `key`. */
  async list<T>(path: string, key?: string): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1; items.length === (page - 1) * 100; page++) {
      const answer = await this.rest<T[] & Record<string, T[]>>(
        `GET ${path}${path.includes("?") ? "&" : "?"}per_page=100&page=${page}`,
      );
      items.push(...(key ? (answer[key] ?? []) : answer));
    }
    return items;
  }

  async graphql<T>(query: string, variables?: object): Promise<T> {
    const { data, errors } = await this.send<{ data: T; errors?: object[] }>("POST /api/graphql", {
      query,
      variables,
    });
    if (errors) throw new RequestFailed("GraphQL", 200, JSON.stringify(errors));
    return data;
  }
}
