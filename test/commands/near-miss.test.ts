import { expect, test } from "@jest/globals";
import { nearMiss } from "../../src/commands/near-miss.ts";

const known = "approve lgtm hold unhold test retest ok-to-test remove-hold kind cc recheck".split(
  " ",
);

test.each([
  ["aprove", "approve"],
  ["approved", "approve"],
  ["lgmt", "lgtm"],
  ["retets", "retest"],
  ["tests", "test"],
  ["holding", "hold"],
  ["unhlod", "unhold"],
  ["ok-to-tests", "ok-to-test"],
  ["oktotest", "ok-to-test"],
  ["re-test", "retest"],
])("/%s is a slip for /%s", (name, meant) => {
  expect(nearMiss(name, known)).toBe(meant);
});

test.each(
  "approve rebase retry reset review help remove-help bark honk lint verified payload pj-rehearse azp gemini ci tmp unapprove".split(
    " ",
  ),
)("/%s gets no hint", (name) => {
  expect(nearMiss(name, known)).toBeUndefined();
});
