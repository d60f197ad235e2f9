import { expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { latestGap, transitionAt, withMove, withReading } from "../../src/model/history.ts";

const opened = { id: "0", source: "webhook", value: "A", at: 0, isOpening: true };
const push = (before, value, second, source = "webhook") => ({
  id: `${source}${value}${second}`,
  source,
  value,
  before,
  at: second * 1000,
});
const told = (...moves) => moves.reduce((history, move) => withMove(history, move, 0), []);
const comment = (second, isVisible = true) => ({ id: "comment:1", at: second * 1000, isVisible });
const read = (history, value, shown, now = 0) =>
  withReading(history, { value, updatedAt: 9000, now, shown });

test.each([
  ["in the second the PR was opened", told(opened), comment(0), "A"],
  ["before a push", told(opened, push("A", "B", 5)), comment(4), "A"],
  ["after a push", told(opened, push("A", "B", 5)), comment(6), "B"],
  ["in the second of a push", told(opened, push("A", "B", 5)), comment(5), undefined],
  [
    "in that second, and in the first read to show the push",
    read(told(opened, push("A", "B", 5)), "B", [comment(5)]),
    comment(5),
    undefined,
  ],
  [
    "in that second, but after a read showed the push",
    read(told(opened, push("A", "B", 5)), "B", []),
    comment(5),
    "B",
  ],
  [
    "in that second, and deleted",
    read(told(opened, push("A", "B", 5)), "B", []),
    comment(5, false),
    undefined,
  ],
  [
    "around a push whose webhook was lost",
    read(told(opened), "B", [comment(3)]),
    comment(3),
    undefined,
  ],
  ["before a push that follows a lost one", told(opened, push("B", "C", 5)), comment(3), undefined],
  [
    "while the branch was elsewhere",
    told(opened, push("A", "B", 2), push("B", "A", 5, "timeline")),
    comment(3),
    "B",
  ],
])("a comment %s", (_name, history, moment, head) => {
  expect(transitionAt(history, moment)?.value).toBe(head);
});

test("a late webhook dates a head that a read revealed", () => {
  const history = withMove(read(told(opened), "B", [comment(7)]), push("A", "B", 5), 0);
  expect(history).toHaveLength(2);
  expect(transitionAt(history, comment(7))?.value).toBe("B");
});

test("a read that shows an earlier head is behind, until it has done so for too long", () => {
  const history = told(opened, push("A", "B", 5));
  expect(read(history, "A", [])).toBeUndefined();
  expect(read(history, "A", [], 601_000)?.at(-1).value).toBe("A");
});

test("pushes of one second end in the one that the read shows, however they arrived", () => {
  const history = told(
    opened,
    push("D", "E", 5),
    push("A", "B", 5),
    push("B", "C", 5),
    push("C", "D", 5),
  );
  expect(read(history, "E", [])?.at(-1).value).toBe("E");
});

test("with webhooks lost, repeated and reordered, a comment is never tied to the wrong head", async () => {
  const gaps = fc.array(fc.nat(2), { minLength: 1, maxLength: 6 });
  const property = fc.property(
    gaps,
    fc.array(fc.nat(6), { maxLength: 12 }),
    fc.nat(6),
    fc.nat(2),
    (steps, deliveries, after, delay) => {
      let second = 0;
      const moves = [
        { ...opened, value: "0" },
        ...steps.map((gap, index) => push(`${index}`, `${index + 1}`, (second += gap))),
      ];
      const seen = after % moves.length;
      const moment = {
        ...comment(0),
        at: Math.min(moves[seen].at + delay * 1000, moves[seen + 1]?.at ?? Infinity),
      };
      const reading = {
        value: moves.at(-1).value,
        updatedAt: Math.max(moves.at(-1).at, moment.at),
        now: 3_600_000,
        shown: [moment],
      };
      const history = withReading(
        told(...deliveries.map((index) => moves[index % moves.length])),
        reading,
      );
      expect([undefined, `${seen}`]).toContain(transitionAt(history, moment)?.value);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("a first head that was dated to the opening's second still awaits the opening's webhook", () => {
  const dated = { id: "activity", source: "timeline", value: "a", at: 5000 };
  const opened = { id: "delivery", source: "webhook", value: "a", at: 5000, isOpening: true };
  const comment = { id: "comment:1", at: 5000, isVisible: true };
  const waiting = withMove([], dated, 9000);
  expect([transitionAt(waiting, comment), latestGap(waiting)]).toEqual([undefined, 9000]);
  const late = withMove(waiting, opened, 9500);
  const early = withMove(withMove([], opened, 9000), dated, 9500);
  for (const history of [late, early])
    expect([transitionAt(history, comment)?.value, latestGap(history)]).toEqual(["a", 0]);
});
