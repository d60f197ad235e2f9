import { EventEmitter } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { ConnectionClosedError } from "bullmq";
import type { Logger } from "pino";
import type { Claim, Query, Reply, Request } from "./messages.ts";

interface Result<Row> {
  rows: Row[];
}

/** As much of a `pg.Pool` and its clients as BullMQ uses. All share PGlite's one session. */
export interface Pool extends EventEmitter {
  query<Row>(text: string, params?: readonly unknown[]): Promise<Result<Row>>;
  connect(): Promise<Pool>;
  release(): void;
  end(): Promise<void>;
}

interface Pending {
  resolve(result: Result<unknown>): void;
  reject(error: Error): void;
}

/** PGlite on a thread of its own, so that neither a query nor the disk holds up the event loop. */
export class Database {
  readonly lost: Promise<Error>;
  readonly #thread: Worker;
  readonly #exited: Promise<void>;
  readonly #pending = new Map<number, Pending>();
  readonly #clients = new Set<EventEmitter>();
  #lastId = 0;
  #stopped: Error | undefined;

  constructor(claim: Claim, log: Logger) {
    const script = createRequire(import.meta.url).resolve("#built/storage/embedded/thread.js");
    this.#thread = new Worker(script, {
      workerData: claim,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 6 },
    });
    this.#thread.on("message", (reply: Reply) => this.#receive(reply));
    this.lost = new Promise((resolve) => {
      this.#thread.on("error", (err: Error) => {
        log.fatal({ err }, "The embedded database stopped. Restart Bowsprit.");
        resolve(this.#stop(`The embedded database stopped: ${err.message}`));
      });
    });
    this.#exited = new Promise<void>((resolve) => this.#thread.once("exit", () => resolve())).then(
      () => {
        for (const pending of this.#pending.values()) pending.reject(this.#stop());
      },
    );
  }

  pool({ durable }: Pick<Query, "durable">): Pool {
    const client: Pool = Object.assign(new EventEmitter().setMaxListeners(0), {
      query: <Row>(text: string, params?: readonly unknown[]) =>
        this.#query({ id: ++this.#lastId, text, params, durable }) as Promise<Result<Row>>,
      connect: async () => {
        const connected = this.pool({ durable });
        this.#clients.add(connected);
        return connected;
      },
      release: () => void this.#clients.delete(client),
      end: async () => {},
    });
    return client;
  }

  close(): Promise<void> {
    this.#stop();
    this.#thread.postMessage("close" satisfies Request);
    return this.#exited;
  }

  /** BullMQ pauses after this class of error. After any other it asks again at once. */
  #stop(reason = "The embedded database is closed."): Error {
    return (this.#stopped ??= new ConnectionClosedError(reason));
  }

  #query(query: Query): Promise<Result<unknown>> {
    if (this.#stopped) return Promise.reject(this.#stopped);
    return new Promise((resolve, reject) => {
      this.#pending.set(query.id, { resolve, reject });
      this.#thread.postMessage(query);
    });
  }

  #receive(reply: Reply): void {
    if (reply.kind === "notification") {
      for (const client of this.#clients) client.emit("notification", reply);
      return;
    }
    const pending = this.#pending.get(reply.id);
    this.#pending.delete(reply.id);
    if (reply.kind === "rows") return pending?.resolve(reply);
    const { message, code, detail } = reply;
    pending?.reject(Object.assign(new Error(message), { code, detail }));
  }
}
