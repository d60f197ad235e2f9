import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import type { Storage } from "../../src/storage/index.ts";
import {
  clear,
  put,
  remove,
  requireRow,
  sortable,
  table,
  update,
} from "../../src/storage/store.ts";

const byBytes = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** What every adapter's store must do. */
export function storeContract(storage: () => Storage) {
  test.each([
    ["NUL and lone surrogates", "a\0b\ud800c\udfff"],
    ["SQL and array syntax", `'; {"a\\",NULL} $1 \\x00`],
    ["null", null],
    ["an empty string", ""],
    ["keys in their order", { z: 1, a: [1.5e300, false, { "\0": "é😀" }] }],
    ["megabytes", 'x"\\'.repeat(700_000)],
  ])("keeps %s", async (name, value) => {
    const { store } = storage();
    const values = table("values");
    await store.write([put(values, name, value)]);
    expect(JSON.stringify(await store.get(values, name))).toBe(JSON.stringify(value));
    expect(await store.write([requireRow(values, name, value)])).toBe(true);
    expect(await store.write([requireRow(values, name, undefined)])).toBe(false);
  });

  test("lists any range in the byte order of ids", async () => {
    const { store } = storage();
    const id = fc.string({
      unit: fc.constantFrom(...Array.from("aB_-(+ \0é\uffff😀")),
      maxLength: 3,
    });
    const range = fc.record(
      { above: id, below: id, limit: fc.nat(5), reverse: fc.boolean() },
      { requiredKeys: [] },
    );
    const property = fc.property(fc.uniqueArray(id), range, async (ids, range) => {
      const { above, below, limit, reverse } = range;
      await store.write([clear("ordered"), ...ids.map((one) => put("ordered", one, one))]);
      const inside = ids
        .filter((one) => above === undefined || byBytes(one, above) > 0)
        .filter((one) => below === undefined || byBytes(one, below) < 0)
        .sort(byBytes);
      const expected = (reverse ? inside.reverse() : inside).slice(0, limit);
      expect(await store.list("ordered", range)).toEqual(expected.map((id) => ({ id, value: id })));
      expect(await store.count("ordered")).toBe(ids.length);
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test("applies changes in order, each to its own table", async () => {
    const { store } = storage();
    await store.write([
      put("pr:1", "gone", 1),
      put("pr:1:x", "kept", 2),
      clear("pr:1"),
      put("pr:1", "a", 3),
      put("pr:1", "b", 4),
      put("pr:1", "a", 5),
      remove("pr:1", "b"),
      remove("pr:1", "never"),
    ]);
    expect(await store.getMany("pr:1", ["b", "a", "gone", "a"])).toEqual([
      undefined,
      5,
      undefined,
      5,
    ]);
    expect(await store.list("pr:1:x")).toStrictEqual([{ id: "kept", value: 2 }]);
  });

  test("writes nothing if a requirement fails, wherever it stands", async () => {
    const { store } = storage();
    await store.write([put("guarded", "a", 1)]);
    const changes = [clear("guarded"), put("guarded", "a", 2), requireRow("guarded", "a", 2)];
    expect(await store.write(changes)).toBe(false);
    expect(await store.get("guarded", "a")).toBe(1);
  });

  test("loses no concurrent update", async () => {
    const { store } = storage();
    const counters = table<number>("counters");
    await Promise.all(
      Array.from({ length: 15 }, () => update(store, counters, "n", (n = 0) => n + 1)),
    );
    expect(await store.get(counters, "n")).toBe(15);
  });

  test("treats an expired row as absent everywhere", async () => {
    const { store } = storage();
    const names = ["get", "list", "count", "require"];
    await store.write(
      names.flatMap((name) => [
        put(name, "a", 1, 20),
        put(name, "b", 2, 20),
        put(name, "b", 2),
        put(name, "c", 3, 3_600_000),
      ]),
    );
    await sleep(30);
    expect(await store.getMany("get", ["a", "b", "c"])).toEqual([undefined, 2, 3]);
    expect(await store.list("list", { limit: 1 })).toEqual([{ id: "b", value: 2 }]);
    expect(await store.count("count")).toBe(2);
    expect(await store.write([requireRow("require", "a", undefined)])).toBe(true);
  });

  test("dumps every live row with its expiry", async () => {
    const { store } = storage();
    const ids = Array.from({ length: 1000 }, (_, index) => sortable(index));
    await store.write([
      ...ids.map((id) => put("dump:many", id, 0)),
      put("dump:ttl", "dead", 1, 0),
      put("dump:ttl", "live", 2, 3_600_000),
    ]);
    const rows = await Array.fromAsync(store.dump());
    expect(rows.filter((row) => row.table === "dump:many").map((row) => row.id)).toEqual(ids);
    expect(rows.filter((row) => row.table === "dump:ttl")).toEqual([
      { table: "dump:ttl", id: "live", value: 2, expiresAt: expect.any(Number) },
    ]);
  });

  test.each([
    [put("refused", "x".repeat(2500), 1), /2500 bytes/],
    [put("refused", "x", undefined), /not JSON/],
    [put("refused", "x", 1, Number.NaN), /not a lifetime/],
  ])("refuses a whole write that holds a bad change %#", async (change, message) => {
    const { store } = storage();
    await expect(store.write([put("refused", "a", 1), change])).rejects.toThrow(message);
    expect(await store.count("refused")).toBe(0);
  });
}
