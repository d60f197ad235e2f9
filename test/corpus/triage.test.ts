import { expect, test } from "@jest/globals";
import { useBot } from "../support/bot.ts";
import { realPull } from "./real-pulls.ts";

const bot = useBot();

test("hypershift 5312: size/XXL, and reviewers from OWNERS who are not its author", async () => {
  const { base, head } = realPull("hypershift-5312");
  const repo = await bot.repo({ files: base, members: ["enxebre", "sjenning", "muraee"] });
  const pr = await bot.open(repo, { files: head, by: "muraee" });
  expect((await pr.handle.labels()).filter((name) => name.startsWith("size/"))).toEqual([
    "size/XXL",
  ]);
  const { requested_reviewers: reviewers } = await pr.handle.get();
  expect(reviewers.map(({ login }) => login).sort()).toEqual(["enxebre", "sjenning"]);
});
