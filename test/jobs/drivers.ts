import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { callBack } from "./rig.ts";

export function actionsDriver(bot) {
  const conclusions = { pass: "success", fail: "failure", lose: "startup_failure" };
  return {
    spec: { kind: "actions", workflow: "job.yml" },
    async runs({ handle }) {
      const runs = (await handle.runs({ event: "workflow_dispatch" })).reverse();
      return Promise.all(
        runs.map(async ({ id }) => {
          const { inputs } = await (await fetch(`${bot.sandbox.url}/_sandbox/runs/${id}`)).json();
          return {
            id,
            handle,
            inputs,
            env: JSON.parse(inputs.env),
            token: inputs.token || undefined,
          };
        }),
      );
    },
    async end(run, how) {
      await bot.people.concludeRun(run, conclusions[how] ?? how);
      await bot.settle();
    },
    async endUnheard(run) {
      await bot.people.setFaults({ dropWebhooks: true });
      await this.end(run, "pass");
      await bot.people.setFaults({});
    },
    async isStopped({ id, handle }) {
      return (await handle.rest(`GET /actions/runs/${id}`)).conclusion === "cancelled";
    },
  };
}

export const SECRET = "a secret of some length";

/** A CI system that checks signatures. It ignores idempotency keys, so a second start would show. */
export class HttpDriver {
  spec = { kind: "http", endpoint: "ci" };
  started = [];
  /** Statuses for the next requests to start, which then start nothing. */
  refusals = [];
  requests = [];

  async listen() {
    this.server = createServer((request, response) => {
      void text(request).then((body) => {
        const [status, answer] = this.#answer(request, body);
        response.writeHead(status, { location: "/elsewhere" }).end(JSON.stringify(answer));
      });
    });
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${this.server.address().port}`;
  }

  close() {
    this.server.close().closeAllConnections();
  }

  #answer({ headers, url }, body) {
    const signature = `sha256=${createHmac("sha256", SECRET).update(body).digest("hex")}`;
    this.requests.push({ url, key: headers["idempotency-key"] });
    if (headers["x-hub-signature-256"] !== signature) return [401];
    const message = JSON.parse(body);
    if (message.action === "start") {
      if (this.refusals.length > 0) return [this.refusals.shift()];
      this.started.push({ ...message, token: message.env.BOWSPRIT_TOKEN });
      return [202, { logUrl: `https://ci.example.com/${message.id}` }];
    }
    const run = this.started.find(({ id }) => id === message.id);
    if (!run) return [404];
    if (message.action === "cancel") run.result = "cancelled";
    return [200, { result: run.result }];
  }

  async runs({ handle }) {
    return this.started.filter(({ repository }) => repository === handle.fullName);
  }

  async end(run, how) {
    run.result = { pass: "success", fail: "failure", lose: "infrastructure" }[how];
    await callBack(`${run.callback.url}/result`, run.callback.token, { result: run.result });
  }

  async endUnheard(run) {
    run.result = "success";
  }

  async isStopped({ result }) {
    return result === "cancelled";
  }
}
