import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { LoggedRequest } from "../../src/sandbox/gateway/gate.ts";
import { People } from "../../src/sandbox/people.ts";
import { type Environment, type Service, spawnSandbox, spawnServe } from "./processes.ts";
import { freePort, type RedisServer, startRedis } from "./redis.ts";

export const STORES = ["Redis", "embedded"] as const;
export type StoreKind = (typeof STORES)[number];

export interface Cost {
  /** Epoch milliseconds, just before the action. */
  startedAt: number;
  requests: LoggedRequest[];
  /** From just before the action until GitHub answered the App's last write. */
  ms: number;
}

export interface Rig {
  people: People;
  appUrl: string;
  /** What `serve` was started with. */
  env: Environment;
  app: Service;
  redis: RedisServer | undefined;
  /** Resolves with all the App's requests, once it has made none for a while. */
  quiet(forMs?: number): Promise<LoggedRequest[]>;
  measure(action: () => Promise<unknown>, quietMs?: number): Promise<Cost>;
}

export interface RigOptions {
  store: StoreKind;
  latencyMs?: number;
  env?: Environment;
}

/** Runs `use` against `bowsprit serve` and `bowsprit sandbox`, each in a process of its own. */
export async function withRig<Result>(
  { store, latencyMs = 50, env: extra }: RigOptions,
  use: (rig: Rig) => Promise<Result>,
): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "bowsprit-bench-"));
  const port = String(await freePort());
  const appUrl = `http://127.0.0.1:${port}`;
  const [sandbox, redis] = await Promise.all([
    spawnSandbox({
      webhookUrl: `${appUrl}/api/github/webhooks`,
      envFile: join(folder, "env"),
      latencyMs,
    }),
    store === "Redis" ? startRedis() : undefined,
  ]);
  const env = {
    ...sandbox.env,
    ...(redis && { REDIS_URL: redis.url }),
    HOST: "127.0.0.1",
    PORT: port,
    LOG_LEVEL: "error",
    BOWSPRIT_DATA_DIR: join(folder, "data"),
    BOWSPRIT_COMMENT_RATE: "off",
    ...extra,
  };
  let rig: Rig | undefined;
  try {
    const people = new People(sandbox.url);
    rig = { people, appUrl, env, redis, app: await spawnServe(env), ...meter(people) };
    return await use(rig);
  } finally {
    await rig?.app.stop();
    await Promise.all([sandbox.stop(), redis?.stop()]);
    await rm(folder, { recursive: true, force: true });
  }
}

function meter(people: People): Pick<Rig, "quiet" | "measure"> {
  async function quiet(forMs = 400): Promise<LoggedRequest[]> {
    for (let seen = -1; ; await sleep(forMs)) {
      await people.settled();
      const requests = await people.requests();
      if (requests.length === seen) return requests;
      seen = requests.length;
    }
  }
  return {
    quiet,
    async measure(action, quietMs = 400): Promise<Cost> {
      const before = (await quiet(100)).length;
      const startedAt = Date.now();
      await action();
      await sleep(quietMs / 2);
      const requests = (await quiet(quietMs)).slice(before);
      const lastWrite = requests.findLast(({ write }) => write);
      return { startedAt, requests, ms: (lastWrite?.at ?? startedAt) - startedAt };
    },
  };
}

export function median(values: readonly number[]): number {
  return values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)] ?? Number.NaN;
}
