import { z } from "zod";
import type { Context, Feature, Parts, Wanted } from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import type { ChangedFile, Pull } from "../../model/thread.ts";
import { digest } from "../../text/digest.ts";
import { generatedBy } from "./generated.ts";

const from = (lines: number, size: string): z.ZodDefault<z.ZodInt> =>
  z.int().min(1).default(lines).describe(`The fewest changed lines for \`size/${size}\`.`);

const settings = section({
  s: from(10, "S"),
  m: from(30, "M"),
  l: from(100, "L"),
  xl: from(500, "XL"),
  xxl: from(1000, "XXL"),
});

type Size = Parts<{
  settings: z.infer<typeof settings>;
  /** Spares matching every path again at each event. */
  state: { counted?: { of: string; lines: number } };
}>;

function countLines({ revision: { diff }, policy, size }: Pull): number {
  const sum = (files: readonly ChangedFile[]): number =>
    files.reduce((lines, { additions, deletions }) => lines + additions + deletions, 0);
  const isGenerated = generatedBy(policy.rootFiles);
  const all = diff.isWhole ? sum(diff.files) : size.additions + size.deletions;
  return all - sum(diff.files.filter(({ path }) => isGenerated(path)));
}

function rule({ thread, state, settings: { s, m, l, xl, xxl } }: Context<Size>): Wanted<Size> {
  const { head, mergeBase } = thread.revision.diff;
  const of = digest([head, mergeBase, thread.policy.digest]);
  if (state.counted?.of !== of) state.counted = { of, lines: countLines(thread) };
  const { lines } = state.counted;
  const sizes = [
    { name: "size/XS", least: -Infinity, color: "009900" },
    { name: "size/S", least: s, color: "77bb00" },
    { name: "size/M", least: m, color: "eebb00" },
    { name: "size/L", least: l, color: "ee9900" },
    { name: "size/XL", least: xl, color: "ee5500" },
    { name: "size/XXL", least: xxl, color: "ee0000" },
  ];
  const reached = sizes.findLast(({ least }) => lines >= least);
  const description = "How many lines the PR changes, without generated files.";
  return {
    labels: sizes.map(({ name, color }) => ({
      name,
      color,
      description,
      present: name === reached?.name,
    })),
  };
}

export const size: Feature<Size> = {
  name: "size",
  summary: "Keeps one `size/*` label on a pull request, leaving out generated files.",
  runsOn: "open pull requests",
  settings,
  initialState: () => ({}),
  rule,
};
