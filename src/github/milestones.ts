import type { GitHub } from "./client.ts";
import { allNodes, NEXT_PAGE, type Page } from "./graphql.ts";
import { queryRepository, type RepoName } from "./repository.ts";

type Milestone = { id: string; title: string };

export function readOpenMilestones(github: GitHub, repo: RepoName): Promise<Milestone[]> {
  return allNodes(async (after) => {
    const { milestones } = await queryRepository<{ milestones: Page<Milestone> }>(github, repo, {
      fields: `milestones(first: 100, states: [OPEN], after: $after) { ${NEXT_PAGE} nodes { id title } }`,
      declarations: ", $after: String",
      variables: { after },
    });
    return milestones;
  });
}
