import type { JobEntry } from "../../features/jobs/settings.ts";
import { filterOf, fromStart } from "../patterns.ts";
import type { Node } from "../source.ts";
import { type Matcher, matcherOf } from "./branches.ts";

type Filters = Pick<JobEntry, "runIfChanged" | "skipIfOnlyChanged">;

const EFFECT = "the job is required for more changes than Zuul runs it on";

/**
 * From the items of `files` and `irrelevant-files`. One negated pattern alone is the other
 * filter: "some file is not X" skips a change of only X, and "only what is not X" runs on X.
 */
export function fileFilters(files: readonly Node[], irrelevant: readonly Node[]): Filters {
  const items = [...files, ...irrelevant];
  const matchers = items.map((item) => matcherOf(item, EFFECT));
  const [only] = matchers;
  if (only?.isNegated && items.length === 1) {
    return { [files.length > 0 ? "skipIfOnlyChanged" : "runIfChanged"]: fromStart(only.source) };
  }
  for (const item of items.filter((_, index) => matchers[index]?.isNegated)) {
    item.drop(`A negated file pattern converts only if it is the job's one pattern, so ${EFFECT}.`);
  }
  const [wanted, ignored] = [matchers.slice(0, files.length), matchers.slice(files.length)];
  // Without one of `files`, the rest would select too little. Without one of the others, more.
  return {
    runIfChanged: wanted.every(isPlain) ? filterFrom(wanted) : undefined,
    skipIfOnlyChanged: filterFrom(ignored.filter(isPlain)),
  };
}

function isPlain(matcher: Matcher | undefined): matcher is Matcher {
  return matcher?.isNegated === false;
}

function filterFrom(matchers: readonly Matcher[]): Filters["runIfChanged"] {
  return filterOf(matchers.map(({ source }) => fromStart(source)));
}
