import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const ROUTE = /^\/jira\/rest\/api\/2\/issue\/([^/]+)(\/remotelink)?$/;

/** The three calls of Jira's REST API, version 2, that the App makes. */
export class FakeJira {
  token = "jira-secret";
  /** Each ticket's remote links, by key. */
  tickets = new Map();
  requests = 0;
  /** If set, answers in Jira's place. */
  outage;

  async start() {
    this.server = createServer((request, response) => void this.#serve(request, response));
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.server.address().port}/jira`;
  }

  stop() {
    this.server.closeAllConnections();
    this.server.close();
  }

  async #serve(request, response) {
    this.requests++;
    const body = await text(request);
    if (this.outage) return this.outage(response);
    const [status, answer, headers] = this.#answer(request, body);
    response.writeHead(status, { "content-type": "application/json;charset=UTF-8", ...headers });
    response.end(answer && JSON.stringify(answer));
  }

  #answer({ method, url, headers }, body) {
    const { pathname, searchParams } = new URL(url, this.url);
    const [, key, isLinks] = ROUTE.exec(pathname) ?? [];
    const missing = { errorMessages: ["Issue does not exist"], errors: {} };
    // Jira Cloud carries on as an anonymous user.
    if (headers.authorization !== `Bearer ${this.token}`) {
      return [404, missing, { "x-seraph-loginreason": "AUTHENTICATED_FAILED" }];
    }
    const links = this.tickets.get(key);
    if (!links) return [404, missing];
    if (!isLinks) return [200, { id: "10001", key, fields: { summary: "Embargoed" } }];
    const link = method === "POST" ? JSON.parse(body) : undefined;
    if (link && !(link.object?.url && link.object.title))
      return [400, { errorMessages: [], errors: {} }];
    const wanted = link?.globalId ?? searchParams.get("globalId");
    const others = links.filter(({ globalId }) => globalId !== wanted);
    this.tickets.set(key, link ? [...others, link] : others);
    const isKnown = others.length < links.length;
    if (link) return [isKnown ? 200 : 201, { id: 1, self: `${this.url}${pathname}/1` }];
    return isKnown ? [204] : [404, missing];
  }
}
