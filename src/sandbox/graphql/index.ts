import {
  type DocumentNode,
  execute,
  GraphQLError,
  getOperationAST,
  getVariableValues,
  type OperationDefinitionNode,
  OperationTypeNode,
  parse,
  validate,
} from "graphql";
import type { Context, Hono } from "hono";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { gate, type Intent, json, readJson, type Services, type Visit } from "../gateway/gate.ts";
import { exceededMessage } from "../gateway/limits.ts";
import { ApiError, NOT_IMPLEMENTED } from "../state/errors.ts";
import type { Caller, Node, Repo } from "../state/types.ts";
import { Estimator } from "./cost.ts";
import { resolveField, schema } from "./schema.ts";

interface Compiled {
  document?: DocumentNode;
  errors: readonly GraphQLError[];
}

const requestSchema = z.object({
  query: z.string(),
  variables: z
    .record(z.string(), z.unknown())
    .nullish()
    .transform((variables) => variables ?? {}),
  operationName: z.string().nullish(),
});

type Request = z.infer<typeof requestSchema>;

const ERROR_TYPES: Record<number, string> = {
  401: "FORBIDDEN",
  403: "FORBIDDEN",
  404: "NOT_FOUND",
  [NOT_IMPLEMENTED]: "NOT_IMPLEMENTED",
};
const CREATES_CONTENT = ["addComment", "createIssue", "createPullRequest"];

const documents = new LRUCache<string, Compiled>({
  max: 500,
  memoMethod(text) {
    try {
      const document = parse(text);
      return { document, errors: validate(schema, document) };
    } catch (error) {
      if (!(error instanceof GraphQLError)) throw error;
      return { errors: [error] };
    }
  },
});

function describeError(error: GraphQLError): { type?: string } {
  const cause = error.originalError;
  if (!cause || cause instanceof GraphQLError) return { ...error.toJSON(), type: undefined };
  if (!(cause instanceof ApiError)) throw cause;
  const detail = cause.errors?.[0] as { message?: string } | undefined;
  const described = { ...error.toJSON(), message: detail?.message ?? cause.message };
  return { type: ERROR_TYPES[cause.status] ?? "UNPROCESSABLE", ...described };
}

async function run(
  visit: Visit,
  request: Request,
  document: DocumentNode,
  operation: OperationDefinitionNode,
): Promise<object> {
  const { caller, limits, headers } = visit;
  const variables = getVariableValues(
    schema,
    operation.variableDefinitions ?? [],
    request.variables,
  );
  if (variables.errors) return { errors: variables.errors };
  const cost = new Estimator(schema, document, variables.variableValues).estimate(operation);
  if (cost.errors.length > 0) return { errors: cost.errors };
  const installation = caller.kind === "installation" ? caller.installation : undefined;
  const budget = installation && limits.spend(installation, "graphql", cost.points, headers);
  if (installation) {
    if (budget?.exceeded)
      return { errors: [{ type: "RATE_LIMITED", message: exceededMessage(installation) }] };
    limits.createContent(
      installation,
      cost.roots.filter((name) => CREATES_CONTENT.includes(name)).length,
      headers,
    );
  }
  const result = await execute({
    schema,
    document,
    operationName: request.operationName,
    variableValues: request.variables,
    contextValue: { ...visit, cost, budget },
    fieldResolver: resolveField,
    typeResolver: ({ type }: Node) => type,
  });
  const errors = result.errors?.map(describeError);
  // Partial data would let a gap in the sandbox pass for a null.
  const gaps = errors?.filter(({ type }) => type === ERROR_TYPES[NOT_IMPLEMENTED]);
  return gaps?.length ? { errors: gaps } : { data: result.data, errors };
}

/** The repository that a request is about, for scoped faults and the log: by node id or by name. */
function subjectOf(
  { account: { world } }: Caller,
  { query, variables }: Request,
): string | undefined {
  const { owner, name = variables.repo } = variables;
  if (typeof owner === "string" && typeof name === "string") return `${owner}/${name}`;
  for (const [id] of (JSON.stringify(variables) + query).matchAll(/\b[A-Z]+_kw[\w-]+/g)) {
    const node = world.nodes.get(id) as (Partial<Repo> & { repo?: Repo }) | undefined;
    const fullName = node?.fullName ?? node?.repo?.fullName;
    if (fullName) return fullName;
  }
  return /owner: *"(.*?)",? *name: *"(.*?)"/.exec(query)?.slice(1).join("/");
}

async function plan(context: Context, caller: Caller): Promise<Intent> {
  const request = requestSchema.parse(await readJson(context));
  const { document, errors } = documents.memo(request.query);
  const operation = document && getOperationAST(document, request.operationName);
  return {
    write: operation?.operation === OperationTypeNode.MUTATION,
    operation: operation?.name?.value,
    repo: subjectOf(caller, request),
    async run(visit) {
      if (caller.kind === "anonymous" || caller.kind === "jwt")
        throw new ApiError(401, "This endpoint requires you to be authenticated.");
      if (errors.length > 0) return json({ errors });
      if (!operation) return json({ errors: [{ message: "An operation name is required" }] });
      return json(await run(visit, request, document, operation));
    },
  };
}

export function mountGraphql(app: Hono, services: Services): void {
  app.post("/api/graphql", gate(services, plan));
}
