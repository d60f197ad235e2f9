import type { GitHub } from "./client.ts";

export async function readPublishedCheck(
  github: GitHub,
  nodeId: string,
): Promise<string | undefined> {
  const { node } = await github.query<{ node: { summary: string | null } | null }>(
    "query($id: ID!) { node(id: $id) { ... on CheckRun { summary } } }",
    { id: nodeId },
  );
  return node?.summary ?? undefined;
}
