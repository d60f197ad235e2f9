import { expect, test } from "@jest/globals";
import { analyseInThread, compareGoInThread, GaveUp } from "../../src/features/semver/io/pool.ts";

const EMPTY = { base: [], head: [], unchanged: [], unreadable: [] };

test("a thread that runs out of time, or crashes, gives up with a cause and is replaced", async () => {
  const text = `kind: CustomResourceDefinition\nitems:\n${"- { a: b }\n".repeat(500_000)}`;
  const slow = analyseInThread({ ...EMPTY, head: [{ path: "a.yaml", text }] }, 1);
  await expect(slow).rejects.toThrow(/took over 0.001 seconds/);
  await expect(slow).rejects.toBeInstanceOf(GaveUp);
  await expect(analyseInThread({ ...EMPTY, head: null })).rejects.toThrow(/files crashed: /);
  expect((await analyseInThread(EMPTY)).bump).toBe("patch");
});

test("GitHub's failure to give a file is not taken for a verdict", async () => {
  const outage = new Error("502");
  const trees = { base: [], head: [{ path: "a.go", id: "1" }], read: () => Promise.reject(outage) };
  await expect(compareGoInThread(trees, { paths: [], ignoreGenerated: false })).rejects.toBe(
    outage,
  );
});
