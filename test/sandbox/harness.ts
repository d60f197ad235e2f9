import { sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll } from "@jest/globals";
import { startSandbox } from "../../src/sandbox/index.ts";
import { People } from "../../src/sandbox/people.ts";

export const CI = `
name: CI
on: pull_request
jobs:
  lint: {}
  unit: { name: Unit tests }
  report: { needs: unit }
`;

export const DISPATCHED = `
run-name: e2e for \${{ inputs.id }} on \${{ inputs.size }}
on:
  workflow_dispatch:
    inputs: { id: { required: true }, size: { default: small } }
jobs: { e2e: {} }
`;

export function numbered(count, describe) {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => describe(index)));
}

/** A sandbox for one test file, with a stand-in for the App that keeps its webhooks. */
export class Harness {
  webhooks = [];
  webhookStatus = 200;
  #owners = 0;

  constructor(options = {}) {
    const receiver = createServer((request, response) => {
      void text(request).then((body) => {
        const { headers } = request;
        this.webhooks.push({
          event: headers["x-github-event"],
          headers,
          body,
          payload: JSON.parse(body),
        });
        response.writeHead(this.webhookStatus).end();
      });
    });
    beforeAll(async () => {
      await once(receiver.listen(0, "127.0.0.1"), "listening");
      this.sandbox = await startSandbox({
        ...options,
        webhookUrl: `http://127.0.0.1:${receiver.address().port}`,
      });
      this.people = new People(this.sandbox.url);
    });
    afterAll(async () => {
      await this.sandbox.close();
      receiver.close();
    });
  }

  jwt(claims = {}, key = this.sandbox.settings.PRIVATE_KEY) {
    const now = Math.floor(Date.now() / 1000);
    const signed = [
      { alg: "RS256" },
      { iat: now - 60, exp: now + 500, iss: this.sandbox.settings.APP_ID, ...claims },
    ]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    return `${signed}.${sign("sha256", Buffer.from(signed), key).toString("base64url")}`;
  }

  async send(token, signature, body, headers = {}) {
    const [method, path] = signature.split(" ");
    const response = await fetch(
      this.sandbox.url + (path === "/graphql" ? "/api" : "/api/v3") + path,
      {
        method,
        headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
        body: body && JSON.stringify(body),
        redirect: "manual",
      },
    );
    const raw = await response.text();
    const isJson = response.headers.get("content-type")?.includes("json");
    return {
      status: response.status,
      headers: response.headers,
      raw,
      body: isJson ? JSON.parse(raw) : undefined,
    };
  }

  async token(fullName, narrowing) {
    const { body } = await this.send(this.jwt(), `GET /repos/${fullName}/installation`);
    return (
      await this.send(this.jwt(), `POST /app/installations/${body.id}/access_tokens`, narrowing)
    ).body.token;
  }

  /** A repository under an owner of its own: alice is its admin, bob can write, eve is an outsider. */
  async project(options = {}) {
    const owner = `org${++this.#owners}`;
    const fullName = `${owner}/widgets`;
    const files = { "README.md": "one\n", ...options.files };
    const repo = await this.people.createRepo(fullName, {
      members: ["alice", "bob"],
      ...options,
      files,
    });
    const token = await this.token(fullName);
    const as = (who) => (signature, body, headers) =>
      this.send(who, signature.replace(" ", ` /repos/${fullName}`), body, headers);
    const graphql = async (query, variables) =>
      (await this.send(token, "POST /graphql", { query, variables })).body;
    const query = (fields) =>
      graphql(`{ repository(owner: "${owner}", name: "widgets") { ${fields} } }`);
    return {
      owner,
      fullName,
      repo,
      token,
      as,
      app: as(token),
      graphql,
      query,
      readPull: async (fields, number = 1) =>
        (await query(`pullRequest(number: ${number}) { ${fields} }`)).data.repository.pullRequest,
      /** This owner's webhooks since the last call, as `event.action`, sorted. */
      events: async () =>
        (await this.take(owner))
          .map(({ event, payload }) => [event, payload.action].filter(Boolean).join("."))
          .sort(),
    };
  }

  async take(owner) {
    await this.sandbox.settled();
    const taken = this.webhooks.filter(
      ({ payload }) => (payload.organization ?? payload.installation.account).login === owner,
    );
    this.webhooks = this.webhooks.filter((webhook) => !taken.includes(webhook));
    return taken;
  }
}
