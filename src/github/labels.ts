import type { GitHub } from "./client.ts";
import { allNodes, NEXT_PAGE, type Page } from "./graphql.ts";
import { queryRepository, type RepoName } from "./repository.ts";

export interface RepoLabel {
  id: string;
  name: string;
}

export const LABEL_PAGE = `{ ${NEXT_PAGE} nodes { id name } }`;

export function readRepoLabels(
  github: GitHub,
  repo: RepoName,
  first?: Page<RepoLabel>,
): Promise<RepoLabel[]> {
  return allNodes(async (after) => {
    const { labels } = await queryRepository<{ labels: Page<RepoLabel> }>(github, repo, {
      fields: `labels(first: 100, after: $after) ${LABEL_PAGE}`,
      declarations: ", $after: String",
      variables: { after },
    });
    return labels;
  }, first);
}
