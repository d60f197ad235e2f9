import { readFileSync } from "node:fs";
import {
  buildClientSchema,
  GraphQLFloat,
  type GraphQLFieldResolver,
  type GraphQLSchema,
  type IntrospectionQuery,
  isInterfaceType,
  isObjectType,
} from "graphql";
import { notImplemented } from "../state/errors.ts";
import { accountMutations, accountTypes } from "./accounts.ts";
import { checkMutations, checkTypes } from "./checks.ts";
import { commentMutations, commentTypes } from "./comments.ts";
import { gitTypes } from "./git.ts";
import { issueMutations, issueTypes } from "./issues.ts";
import { labelMutations, labelTypes } from "./labels.ts";
import { queueMutations, queueTypes } from "./merge-queue.ts";
import { pullMutations, pullTypes } from "./pulls.ts";
import { repositoryTypes } from "./repositories.ts";
import type { Query, Types } from "./resolver.ts";
import { timelineTypes } from "./timeline.ts";

const mutations = {
  ...accountMutations,
  ...checkMutations,
  ...commentMutations,
  ...issueMutations,
  ...labelMutations,
  ...pullMutations,
  ...queueMutations,
};

const types: Types = {
  ...accountTypes,
  ...checkTypes,
  ...commentTypes,
  ...gitTypes,
  ...issueTypes,
  ...labelTypes,
  ...pullTypes,
  ...queueTypes,
  ...repositoryTypes,
  ...timelineTypes,
  Mutation: Object.fromEntries(
    Object.entries(mutations).map(([name, mutate]) => [
      name,
      async (
        _: unknown,
        {
          input: { clientMutationId = null, ...input },
        }: { input: { clientMutationId?: string | null } },
        query: Query,
      ) => ({
        clientMutationId,
        ...(await mutate(input as never, query)),
      }),
    ]),
  ),
};

export const resolveField: GraphQLFieldResolver<Record<string, unknown>, Query> = (
  source,
  args,
  query,
  { parentType, fieldName },
) => {
  const fields = types[parentType.name];
  const resolve = fields?.[fieldName];
  if (resolve) return resolve(source as never, args as never, query);
  if (!fields && fieldName in source) return source[fieldName];
  throw notImplemented(`the GraphQL field ${parentType.name}.${fieldName}`);
};

function build(): GraphQLSchema {
  // Importing the package would load a second, older graphql.
  const file = new URL("schema.json", import.meta.resolve("@octokit/graphql-schema"));
  const published = JSON.parse(readFileSync(file, "utf8")) as IntrospectionQuery;
  const schema = buildClientSchema(published, { assumeValid: true });
  // GitHub types these as Int but sends more than 32 bits, which graphql-js would refuse.
  for (const type of Object.values(schema.getTypeMap())) {
    const field = (isObjectType(type) || isInterfaceType(type)) && type.getFields().databaseId;
    if (field && field.type.toString() === "Int") field.type = GraphQLFloat;
  }
  return schema;
}

export const schema = build();
