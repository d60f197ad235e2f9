import { addLabels, createLabel, removeLabels } from "../behaviour/labels.ts";
import { found } from "../state/errors.ts";
import type { Issue, Label, Pull, Repo } from "../state/types.ts";
import {
  connection,
  type Fields,
  lookUp,
  type Mutations,
  nodeFields,
  type Order,
  own,
  type Paging,
  rows,
  type Types,
} from "./resolver.ts";

export function labelConnection(
  labels: readonly Label[],
  args: Paging & { query?: string; orderBy?: Order },
): object {
  const wanted = args.query?.toLowerCase() ?? "";
  const matching = labels.filter(({ name, description }) =>
    `${name}\n${description ?? ""}`.toLowerCase().includes(wanted),
  );
  if (args.orderBy?.field !== "NAME") return rows(matching, args);
  matching.sort((a, b) => a.name.localeCompare(b.name));
  return connection(args.orderBy.direction === "DESC" ? matching.reverse() : matching, args);
}

const label: Fields<Label> = {
  ...nodeFields,
  ...own("name", "color", "description"),
  repository: ({ repo }) => repo,
};

/** Unlike REST, these take only labels that exist, and removing an absent one is no error. */
function relabel(apply: typeof addLabels): Mutations[string] {
  return async ({ labelableId, labelIds }: { labelableId: string; labelIds: string[] }, query) => {
    const labelable = lookUp<Issue | Pull>(query, labelableId, "Issue", "PullRequest");
    const labels = labelIds.map((id) => {
      const known = lookUp<Label>(query, id, "Label");
      return found(
        known.repo === labelable.repo ? known : undefined,
        `The label '${id}' belongs to another repository`,
      );
    });
    await apply(query.caller, labelable, labels);
    return { labelable };
  };
}

export const labelMutations: Mutations = {
  addLabelsToLabelable: relabel(addLabels),
  removeLabelsFromLabelable: relabel(removeLabels),
  createLabel(
    {
      repositoryId,
      name,
      color,
      description = null,
    }: { repositoryId: string; name: string; color: string; description?: string | null },
    query,
  ) {
    return {
      label: createLabel(query.caller, lookUp<Repo>(query, repositoryId, "Repository"), {
        name,
        color,
        description,
      }),
    };
  },
};

export const labelTypes: Types = { Label: label };
