import type { Context, Feature, Wanted } from "../../model/feature.ts";
import { dashboardPath, pullPath, repoPath } from "../../model/paths.ts";
import { section } from "../../model/settings.ts";
import { link } from "../../text/markdown.ts";
import { gate } from "../gate/gate.ts";
import { pagesUrl } from "./links.ts";
import { recordPage } from "./record.ts";
import { PAGES, type Pages } from "./types.ts";

function links(context: Context<Pages>): Wanted<Pages> {
  const { repo, thread } = context;
  const publicUrl = pagesUrl(context);
  if (!publicUrl) return {};
  // Pull requests with one head share their checks, so they have to agree on the link.
  const twins = context.of(gate)?.data.map(({ number }) => number) ?? [];
  return {
    detailsUrl: publicUrl + pullPath(repo, Math.min(thread.number, ...twins)),
    footer: [
      link("Status and test history", publicUrl + pullPath(repo, thread.number)),
      link("Commands", `${publicUrl}${repoPath(repo)}/commands`),
      link("The author's dashboard", publicUrl + dashboardPath(thread.author)),
    ].join(" · "),
  };
}

export const pages: Feature<Pages> = {
  name: PAGES,
  summary: "Shows the repository on the App's web pages, and links them from comments and checks.",
  runsOn: "pull requests",
  runsOnStaleBranch: true,
  settings: section({}),
  rule: (context) => ({ ...links(context), report: recordPage(context) }),
};
