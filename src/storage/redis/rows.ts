import type { Redis } from "ioredis";
import type { Rows, TextRow } from "../adapter.ts";

const TABLES = "bowsprit:tables";

/**
 * A table is a hash of rows, a sorted set of ids, and a sorted set of expiry times. One more sorted
 * set lists the tables, each scored no later than its first expiry. ARGV[1] is always the time.
 */
const PRELUDE = `
local call, now = redis.call, ARGV[1]

local function keysOf(name)
  return 'bowsprit:rows:' .. name, 'bowsprit:ids:' .. name, 'bowsprit:expiry:' .. name
end

local function remove(name, ...)
  local rows, ids, expiry = keysOf(name)
  call('HDEL', rows, ...)
  call('ZREM', ids, ...)
  call('ZREM', expiry, ...)
  if call('EXISTS', rows) == 0 then call('ZREM', '${TABLES}', name) end
end

local function open(name)
  local rows, ids, expiry = keysOf(name)
  repeat
    local expired = call('ZRANGE', expiry, '-inf', now, 'BYSCORE', 'LIMIT', 0, 1000)
    if #expired > 0 then remove(name, unpack(expired)) end
  until #expired < 1000
  return rows, ids, expiry
end
`;

const GET = `
local rows, found = open(ARGV[2]), {}
for i = 3, #ARGV do found[i - 2] = call('HGET', rows, ARGV[i]) end
return found`;

const LIST = `
local rows, ids, expiry = open(ARGV[2])
local found = call(ARGV[3], ids, ARGV[4], ARGV[5], 'LIMIT', 0, ARGV[6])
local expires = call('EXISTS', expiry) == 1
for i, id in ipairs(found) do
  found[i] = { id, call('HGET', rows, id), expires and tonumber(call('ZSCORE', expiry, id)) or 0 }
end
return found`;

const COUNT = `return call('HLEN', (open(ARGV[2])))`;

const WRITE = `
for i = 2, #ARGV, 5 do
  local kind, name, id, json = unpack(ARGV, i, i + 3)
  if kind == 'require' and (call('HGET', (open(name)), id) or '') ~= json then return 0 end
end
for i = 2, #ARGV, 5 do
  local kind, name, id, json, expiresAt = unpack(ARGV, i, i + 4)
  local rows, ids, expiry = keysOf(name)
  if kind == 'put' then
    call('HSET', rows, id, json)
    call('ZADD', ids, 0, id)
    if expiresAt == '0' then
      call('ZREM', expiry, id)
      call('ZADD', '${TABLES}', 'NX', '+inf', name)
    else
      call('ZADD', expiry, expiresAt, id)
      call('ZADD', '${TABLES}', 'LT', expiresAt, name)
    end
  elseif kind == 'remove' then
    remove(name, id)
  elseif kind == 'clear' then
    call('UNLINK', rows, ids, expiry)
    call('ZREM', '${TABLES}', name)
  end
end
return 1`;

const REMOVE_EXPIRED = `
local due = call('ZRANGE', '${TABLES}', '-inf', now, 'BYSCORE', 'LIMIT', 0, 200)
for _, name in ipairs(due) do
  local _, _, expiry = open(name)
  call('ZADD', '${TABLES}', 'XX', call('ZRANGE', expiry, 0, 0, 'WITHSCORES')[2] or '+inf', name)
end
return #due`;

type Script<Reply> = (values: (string | number)[]) => Promise<Reply>;

export function redisRows(client: Redis): Rows {
  function script<Reply>(name: string, body: string): Script<Reply> {
    client.defineCommand(name, { numberOfKeys: 0, lua: PRELUDE + body });
    const send = (Reflect.get(client, name) as Script<Reply>).bind(client);
    return (values) => {
      // The calls of one turn of the event loop share a system call.
      const { stream } = client;
      if (client.status === "ready" && !stream.writableCorked) {
        stream.cork();
        setImmediate(() => stream.uncork());
      }
      return send(values);
    };
  }
  const get = script<(string | null)[]>("getRows", GET);
  const list = script<TextRow[]>("listRows", LIST);
  const count = script<number>("countRows", COUNT);
  const write = script<number>("writeRows", WRITE);
  const removeExpired = script<number>("removeExpiredRows", REMOVE_EXPIRED);

  return {
    get: (table, ids, now) => get([now, table, ...ids]),
    list(table, { above, below, limit = -1, reverse }, now) {
      const low = above === undefined ? "-" : `(${above}`;
      const high = below === undefined ? "+" : `(${below}`;
      const scan = reverse ? ["ZREVRANGEBYLEX", high, low] : ["ZRANGEBYLEX", low, high];
      return list([now, table, ...scan, limit]);
    },
    count: (table, now) => count([now, table]),
    async write(changes, now) {
      const fields = changes.flatMap((one) => [
        one.kind,
        one.table,
        one.id,
        one.json,
        one.expiresAt,
      ]);
      return (await write([now, ...fields])) === 1;
    },
    tables: () => client.zrangebyscore(TABLES, "-inf", "+inf"),
    async removeExpired(now) {
      while ((await removeExpired([now])) > 0);
    },
  };
}
