import { expect, test } from "@jest/globals";
import { whyNotLabel } from "../../src/features/labels/guard.ts";
import { settings } from "../../src/features/labels/settings.ts";
import { People } from "../../src/model/people.ts";

const config = {
  labels: settings.parse({
    additional: ["qe-approved"],
    restricted: [{ label: "risk-assessed", users: ["ann"] }],
    openMergeLabels: ["kind/docs"],
  }),
  mergeRules: [
    {
      requiredLabels: ["risk-assessed", ["qe-approved", "kind/docs"]],
      forbiddenLabels: ["Triage/needs-*"],
    },
  ],
  freeze: { label: "priority/blocker" },
};

const context = {
  settingsOf: ({ name }) => config[name],
  people: new People(new Map(), []),
  thread: { labels: [] },
  data: [],
};

test.each([
  ["ann", "QE-approved", /^Merging depends on/],
  ["ann", "triage/needs-information", /^Merging depends on/],
  ["ann", "priority/blocker", /^Merging depends on/],
  ["bob", "risk-assessed", /^Only `ann`/],
  ["ann", "risk-assessed", /^allowed$/],
  ["bob", "kind/docs", /^allowed$/],
  ["bob", "kind/bug", /^allowed$/],
])("%s changing the label %s: %s", (by, name, verdict) => {
  for (const present of [true, false]) {
    expect(whyNotLabel(context, by, { name, present }) ?? "allowed").toMatch(verdict);
  }
});
