import type { Context, Feature, Parts, Wanted } from "../../model/feature.ts";
import { section } from "../../model/settings.ts";

/** `text` is Markdown. Without it, that work has recovered. */
export interface WorkNews {
  id: string;
  text?: string;
}

type Notices = Parts<{ state: WorkNews[]; signal: WorkNews }>;

/** A closed pull request has no gate, so it gets a comment for as long as the failure lasts. */
function rule({ state, thread }: Context<Notices>): Wanted<Notices> {
  const notes = [...new Set(state.flatMap(({ text }) => text ?? []))];
  const body = thread.state === "open" ? "" : notes.join("\n\n");
  return { notes, comments: [{ name: "failing-work", body: body || undefined }] };
}

export const failingWorkNotices: Feature<Notices> = {
  name: "failingWork",
  summary: "Says on a pull request that its jobs, its merge queue or its backport keep failing.",
  runsOn: "pull requests",
  settings: section({}),
  initialState: () => [],
  onSignal({ state }, news) {
    const others = state.splice(0).filter(({ id }) => id !== news.id);
    state.push(...others, ...(news.text ? [news] : []));
    return undefined;
  },
  rule,
};
