import type { RepoRef } from "../model/thread.ts";
import type { GitHub, Parameters } from "./client.ts";
import { GitHubError } from "./errors.ts";
import { chunks } from "./graphql.ts";

/** Declares a variable, and returns its name for use in the query's text. */
export type Declare = (type: string, value: unknown) => string;

/** With two lists in each, this many cost one point of the hourly budget. */
const PER_REQUEST = 50;

/**
 * Asks for fields of each item's repository, in order. The answer is undefined for a repository
 * that cannot be read, or whose name another has taken, so that it does not fail the others.
 */
export async function queryRepositories<Item extends { repo: RepoRef }, Fields>(
  github: GitHub,
  items: readonly Item[],
  fields: (item: Item, declare: Declare) => string,
): Promise<(Fields | undefined)[]> {
  const answers: (Fields | undefined)[] = [];
  for (const chunk of chunks(items, PER_REQUEST)) {
    const declarations: string[] = [];
    const variables: Parameters = {};
    const declare: Declare = (type, value) => {
      const name = `v${declarations.length}`;
      declarations.push(`$${name}: ${type}`);
      variables[name] = value;
      return `$${name}`;
    };
    const selections = chunk.map((item, index) => {
      const [owner, name] = [item.repo.owner, item.repo.name].map((of) => declare("String!", of));
      return `r${index}: repository(owner: ${owner}, name: ${name}) { databaseId ${fields(item, declare)} }`;
    });
    const { data, errors = [] } = await github.graphql<
      Record<string, (Fields & { databaseId: number }) | null>
    >(`query(${declarations.join()}) { ${selections.join("\n")} }`, variables);
    if (!data) throw new GitHubError(errors[0]?.message ?? "GraphQL gave no data", 502);
    for (const [index, { repo }] of chunk.entries()) {
      const node = data[`r${index}`];
      const isWhole = !errors.some(({ path }) => path?.[0] === `r${index}`);
      answers.push(isWhole && node?.databaseId === repo.id ? node : undefined);
    }
  }
  return answers;
}
