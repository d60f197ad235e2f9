import { createHmac, randomBytes, randomUUID } from "node:crypto";
import http from "node:http";
import https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { Clock } from "../state/clock.ts";
import type { Installation, Repo } from "../state/types.ts";
import type { Faults, Scoped } from "./faults.ts";

interface Webhook {
  event: string;
  installation: Installation;
  repo: Repo | undefined;
  payload: Record<string, unknown>;
}

interface Message extends Omit<Webhook, "payload"> {
  guid: string;
  action: string | null;
  body: Buffer;
}

export interface Delivery extends Message {
  id: bigint;
  redelivery: boolean;
  deliveredAt: string;
  headers: Record<string, string>;
  /** Undefined while it is under way. */
  outcome?: { status: string; code: number; seconds: number };
}

const FIRST_ID = 3_800_000_000_000_000_001n;
const TIMEOUT_MS = 10_000;
const CONCURRENCY = 32;
/** GitHub keeps three days of them. This many last some minutes under the heaviest load. */
const KEPT = 30_000;
const UNREACHABLE = { status: "failed to connect to host", code: 502 };

/** Sends signed webhooks, several at once and never twice unless asked, as GitHub does. */
export class Deliveries {
  readonly secret = randomBytes(20).toString("hex");
  /** Oldest first. */
  readonly log: Delivery[] = [];
  url: string | undefined;
  readonly #clock: Clock;
  readonly #faults: Scoped<Faults>;
  readonly #pending = new Set<Promise<void>>();
  readonly #limit = pLimit(CONCURRENCY);
  // Idle sockets go before a Node server's five seconds do, so that none is reset in mid-use.
  readonly #agents = {
    http: new http.Agent({ keepAlive: true, timeout: 2000 }),
    https: new https.Agent({ keepAlive: true, timeout: 2000 }),
  };
  #nextId = FIRST_ID;

  constructor(clock: Clock, faults: Scoped<Faults>) {
    this.#clock = clock;
    this.#faults = faults;
  }

  send({ payload, ...webhook }: Webhook): void {
    const action = typeof payload.action === "string" ? payload.action : null;
    const message = {
      ...webhook,
      action,
      guid: randomUUID(),
      body: Buffer.from(JSON.stringify(payload)),
    };
    this.#attemptInTime(message, false);
    if (this.#faultsFor(message)?.strike("duplicateWebhooks") !== undefined)
      this.#attemptInTime(message, true);
  }

  redeliver(delivery: Delivery): void {
    this.#attempt(delivery, true);
  }

  /** Background work that may send webhooks, and that `settled` therefore waits for. */
  awaitAlso(work: Promise<void>): void {
    const done = work.finally(() => this.#pending.delete(done));
    this.#pending.add(done);
  }

  async settled(): Promise<void> {
    while (this.#pending.size > 0) await Promise.all(this.#pending);
  }

  close(): void {
    this.url = undefined;
    for (const agent of Object.values(this.#agents)) agent.destroy();
  }

  #faultsFor({ installation, repo }: Message): Faults | undefined {
    return this.#faults.at({
      owner: installation.owner.login.toLowerCase(),
      repo: repo?.fullName.toLowerCase(),
    });
  }

  /** One that is held back is not listed either, until it is sent. */
  #attemptInTime(message: Message, redelivery: boolean): void {
    const faults = this.#faultsFor(message);
    const lateness = faults?.strike("reorderWebhooks");
    if (!faults || lateness === undefined) return this.#attempt(message, redelivery);
    const heldBack = sleep(lateness * faults.settings.reorderMs);
    this.awaitAlso(heldBack.then(() => this.#attempt(message, redelivery)));
  }

  #attempt(message: Message, redelivery: boolean): void {
    const delivery: Delivery = {
      ...message,
      id: this.#nextId++,
      redelivery,
      deliveredAt: this.#clock.timestamp(),
      outcome: undefined,
      headers: {
        "content-type": "application/json",
        "user-agent": "GitHub-Hookshot/sandbox",
        "x-github-event": message.event,
        "x-github-delivery": message.guid,
        "x-github-hook-installation-target-type": "integration",
        "x-github-hook-installation-target-id": String(message.installation.owner.world.app.id),
        "x-hub-signature-256": `sha256=${createHmac("sha256", this.secret).update(message.body).digest("hex")}`,
      },
    };
    if (this.log.push(delivery) > KEPT) this.log.shift();
    const dropped = this.#faultsFor(message)?.strike("dropWebhooks") !== undefined;
    const done = this.#limit(async () => {
      const start = performance.now();
      const answer = dropped || !this.url ? UNREACHABLE : await this.#post(this.url, delivery);
      delivery.outcome = { ...answer, seconds: Math.round((performance.now() - start) / 10) / 100 };
      this.#pending.delete(done);
    });
    this.#pending.add(done);
  }

  #post(url: string, { headers, body }: Delivery): Promise<{ status: string; code: number }> {
    const [client, agent] = url.startsWith("https:")
      ? [https, this.#agents.https]
      : [http, this.#agents.http];
    return new Promise((resolve) => {
      const request = client.request(
        url,
        { method: "POST", headers, agent, timeout: TIMEOUT_MS },
        (response) => {
          const code = response.resume().statusCode ?? 0;
          resolve({ code, status: code < 300 ? "OK" : `Invalid HTTP Response: ${code}` });
        },
      );
      request.on("timeout", () => {
        resolve({ status: "timed out", code: 0 });
        request.destroy();
      });
      request.on("error", () => resolve(UNREACHABLE)).end(body);
    });
  }
}
