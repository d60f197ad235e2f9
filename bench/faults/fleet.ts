import { setTimeout as sleep } from "node:timers/promises";
import { type Service, spawnServe } from "../support/processes.ts";
import { seededRandom } from "../support/random.ts";
import { freePort } from "../support/redis.ts";
import type { Rig } from "../support/rig.ts";

const ON_REDIS = ["worker", "web", "worker", "worker"];

/** The App's processes, and Redis if it has one. */
export class Fleet {
  kills = 0;
  redisRestarts = 0;
  readonly #rig: Rig;
  readonly #members: { role: string; service: Service }[] = [];
  readonly #started: Service[] = [];

  constructor(rig: Rig) {
    this.#rig = rig;
  }

  /** The exit statuses of processes that ended without being killed. */
  get crashes(): number[] {
    return this.#started.flatMap(({ process }) => process.exitCode ?? []);
  }

  async start(): Promise<void> {
    const { app, redis } = this.#rig;
    if (!redis) {
      this.#members.push({ role: "all", service: app });
      this.#started.push(app);
      return;
    }
    await app.stop();
    const members = ON_REDIS.map(async (role) => ({ role, service: await this.#spawn(role) }));
    this.#members.push(...(await Promise.all(members)));
  }

  /** Kills each process in turn, and then Redis. It ends at the signal, but not in the first round. */
  async killInTurn(options: { seed: number; roundMs: number; signal: AbortSignal }): Promise<void> {
    const { seed, roundMs, signal } = options;
    const { redis } = this.#rig;
    const random = seededRandom(seed);
    const turns = this.#members.map((member) => async (): Promise<void> => {
      await member.service.stop("SIGKILL");
      this.kills++;
      member.service = await this.#spawn(member.role);
    });
    if (redis) {
      turns.push(async () => {
        await redis.kill();
        await sleep(random() * 3000);
        await redis.restart();
        this.redisRestarts++;
      });
    }
    for (let turn = 0; turn < turns.length || !signal.aborted; turn++) {
      await sleep(((0.5 + random()) * roundMs) / turns.length);
      await turns[turn % turns.length]?.();
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.#started.map((service) => service.stop("SIGKILL")));
  }

  async #spawn(role: string): Promise<Service> {
    const env = { ...this.#rig.env, BOWSPRIT_PUBLIC_URL: this.#rig.appUrl };
    const own = role === "worker" ? { ...env, PORT: String(await freePort()) } : env;
    const service = await spawnServe(own, ["--role", role]);
    this.#started.push(service);
    return service;
  }
}
