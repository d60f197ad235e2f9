import type { GitHub } from "./client.ts";
import { allNodes, NEXT_PAGE, type Page } from "./graphql.ts";
import { queryRepository, type RepoName } from "./repository.ts";

interface IssueNode {
  number: number;
  title: string;
  url: string;
}

export function listOpenIssuesWithLabel(
  github: GitHub,
  repo: RepoName,
  label: string,
): Promise<IssueNode[]> {
  return allNodes(async (after) => {
    const { issues } = await queryRepository<{ issues: Page<IssueNode> }>(github, repo, {
      fields: `issues(states: OPEN, labels: [$label], first: 100, after: $after) {
        ${NEXT_PAGE} nodes { number title url } }`,
      declarations: ", $label: String!, $after: String",
      variables: { label, after },
    });
    return issues;
  });
}
