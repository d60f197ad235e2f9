import type { Context, Feature, Parts, Wanted } from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import { changedPaths } from "../../model/thread.ts";
import { isGrantedLabel } from "../granted-labels.ts";

type OwnersLabels = Parts<{ state: { added: string[] } }>;

/** GitHub allows a pull request 100 labels, and the gate's own must fit too. */
const MAX_LABELS = 50;

/** Each label is added once, so that a person can take it off again. */
function rule({ thread, state, isShadow }: Context<OwnersLabels>): Wanted<OwnersLabels> {
  const names = changedPaths(thread.revision.diff).flatMap((path) =>
    thread.policy.owners.labelsOf(path),
  );
  const fresh = [...new Set(names)]
    .filter((name) => !isGrantedLabel(name) && !state.added.includes(name))
    .slice(0, MAX_LABELS - state.added.length);
  if (!isShadow) state.added.push(...fresh);
  const description = "Set by an OWNERS file for the files that it governs.";
  return {
    once: { labels: fresh.map((name) => ({ name, color: "0052cc", description, present: true })) },
  };
}

export const ownersLabels: Feature<OwnersLabels> = {
  name: "ownersLabels",
  summary: "Adds the labels that OWNERS files give to the changed files.",
  runsOn: "open pull requests",
  settings: section({}),
  initialState: () => ({ added: [] }),
  rule,
};
