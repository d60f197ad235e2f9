import { createRedisBackend } from "bullmq";
import { Redis } from "ioredis";
import type { Logger } from "pino";
import type { Adapter, BullConnections } from "../adapter.ts";
import { PREFIX } from "../bull-queue.ts";
import { DEADLINE_MS, withDeadline } from "../deadline.ts";
import { outageLog, reasonOf } from "../outage-log.ts";
import { redisRows } from "./rows.ts";

/** Above the 10 s for which a BullMQ worker blocks. */
const WORKER_SILENCE_MS = 15_000;

export async function openRedis(redisUrl: string, log: Logger): Promise<Adapter> {
  const url = parseUrl(redisUrl);
  const common = {
    connectTimeout: DEADLINE_MS,
    disconnectTimeout: 200,
    retryStrategy: (attempt: number) => Math.min(attempt * 50, 500),
    // After a failover, the old primary answers as a replica.
    reconnectOnError: (error: Error) => error.message.includes("READONLY"),
  };
  const producer = new Redis(url.href, {
    ...common,
    lazyConnect: true,
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    autoResendUnfulfilledCommands: false,
    socketTimeout: 2 * DEADLINE_MS,
  });
  const info = await connect(producer, url);
  for (const warning of risksIn(info)) log.warn(warning);

  // Not lazy: BullMQ never recovers from a `connect` of its own that fails.
  const worker = new Redis(url.href, {
    ...common,
    maxRetriesPerRequest: null,
    socketTimeout: WORKER_SILENCE_MS,
  });
  const report = outageLog(log, `Redis at ${url.host}`);
  for (const client of [producer, worker]) client.on("error", report).setMaxListeners(Infinity);
  producer.on("ready", () => log.info(`Redis at ${url.host} is back.`));

  return {
    rows: redisRows(producer),
    bull: {
      backend: createRedisBackend as BullConnections["backend"],
      producer,
      worker,
      queueNames: () => queueNames(producer),
      onReconnect: (listener) => producer.on("ready", listener),
    },
    async close() {
      for (const client of [producer, worker]) client.disconnect();
    },
  };
}

async function queueNames(client: Redis): Promise<string[]> {
  const counters = await client.scanStream({ match: `${PREFIX}:*:id`, count: 1000 }).toArray();
  return [...new Set(counters.flat().map((key: string) => key.split(":")[2] ?? ""))];
}

/** An unescaped `/`, `?` or `#` would turn the start of a password into the host that we print. */
function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (
    !url?.hostname ||
    !/^rediss?:$/.test(url.protocol) ||
    !/^\/?\d*$/.test(url.pathname) ||
    /@|#/.test(url.search + url.hash) ||
    /%(?![\da-f]{2})/i.test(url.href)
  ) {
    throw new Error(
      "REDIS_URL must look like redis://[user:password@]host[:port][/database], or rediss:// " +
        "for TLS. Percent-encode any of / ? # % in the password.",
    );
  }
  return url;
}

async function connect(client: Redis, url: URL): Promise<string> {
  // ioredis gives the cause only as an event, and carries on in database 0 if SELECT fails.
  const failed = new Promise<never>((_resolve, reject) => client.on("error", reject));
  try {
    return await withDeadline(Promise.race([failed, client.connect().then(() => client.info())]));
  } catch (error) {
    client.disconnect();
    throw new Error(`Cannot use Redis at ${url.host} (REDIS_URL): ${reasonOf(error as Error)}`);
  }
}

function* risksIn(info: string): Iterable<string> {
  if (/^aof_enabled:0/m.test(info)) {
    yield "Redis has no append-only file, so a restart loses commands. Set `appendonly yes`.";
  }
  if (/^maxmemory_policy:(?!noeviction)/m.test(info)) {
    yield "Redis may evict Bowsprit's data when it is full. Set `maxmemory-policy noeviction`.";
  }
}
