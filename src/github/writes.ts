import type { Login } from "../model/people.ts";
import {
  type CheckReport,
  isFinished,
  MAX_CHECK_SUMMARY,
  type NewComment,
  type ReviewWithdrawal,
  type Write,
} from "../model/writes.ts";
import { digest } from "../text/digest.ts";
import { shorten } from "../text/markdown.ts";
import { type GitHub, type GraphQLProblem, isRateLimit } from "./client.ts";
import { isRefusal, RateLimited } from "./errors.ts";
import { chunks, type Mutation } from "./graphql.ts";
import { ASSIGNEES, droppedAssignees, toThreadMutation, withdrawReviews } from "./thread-writes.ts";

export type WriteResult =
  /** `id` is the node that was created, if any. `dropped` are assignees whom GitHub left out. */
  | { kind: "done"; id: string | undefined; dropped?: Login[] }
  | { kind: "refused"; message: string; isGone: boolean }
  /** Not done, for a reason that will pass. */
  | { kind: "postponed"; error: Error }
  /** It may or may not have happened. */
  | { kind: "unknown"; error: Error };

/** Larger batches are reported to hit GitHub's resource limits. */
const MUTATIONS_PER_REQUEST = 10;
const MAX_ANNOTATIONS = 50;

/**
 * Sends the writes in order, several to a request, and tells what came of each. After a request that
 * failed, none is sent: its retry would undo them, as with `/close` and then `/reopen`.
 */
export async function sendWrites(
  github: GitHub,
  writes: readonly (Write | NewComment)[],
): Promise<WriteResult[]> {
  const results: WriteResult[] = [];
  const waiting: Mutation[] = [];
  let failure: { error: Error } | undefined;
  const send = async (count: number, request: () => Promise<WriteResult[]>): Promise<void> => {
    const answers = failure
      ? Array<WriteResult>(count).fill({ kind: "postponed", error: failure.error })
      : await request();
    if (answers.every((answer) => "error" in answer)) failure = answers[0];
    results.push(...answers);
  };
  const flush = async (): Promise<void> => {
    for (const batch of chunks(waiting.splice(0), MUTATIONS_PER_REQUEST)) {
      await send(batch.length, () => sendBatch(github, batch));
    }
  };
  for (const write of writes) {
    if (write.kind !== "withdraw-reviews") waiting.push(toMutation(write));
    else {
      await flush();
      const done = (): WriteResult => ({ kind: "done", id: undefined });
      await send(1, async () => [await withdrawReviews(github, write).then(done, toUnanswered)]);
    }
  }
  await flush();
  return results;
}

async function sendBatch(github: GitHub, batch: readonly Mutation[]): Promise<WriteResult[]> {
  const declarations = batch.map(
    ({ field }, index) =>
      `$w${index}: ${field.replace(/^./, (first) => first.toUpperCase())}Input!`,
  );
  const fields = batch.map(({ field, created = ["clientMutationId"], assigned }, index) => {
    const selection = assigned
      ? ASSIGNEES
      : created.reduceRight((inner, name) => `{ ${name} ${inner} }`, "");
    return `w${index}: ${field}(input: $w${index}) ${selection}`;
  });
  try {
    const { data, errors = [] } = await github.graphql<Record<string, object | null>>(
      `mutation(${declarations.join(", ")}) { ${fields.join("\n")} }`,
      Object.fromEntries(batch.map(({ input }, index) => [`w${index}`, input])),
    );
    return batch.map(({ created, assigned }, index) => {
      const payload = data?.[`w${index}`];
      const problem = errors.find(({ path }) => !path || path[0] === `w${index}`);
      const id = created?.reduce<unknown>((node, name) => Object(node)[name], payload);
      const isDone = created ? typeof id === "string" : payload;
      if (!isDone) return toFailure(problem);
      if (!assigned) return { kind: "done", id: id as string | undefined };
      const dropped = droppedAssignees(assigned, payload);
      return dropped ? { kind: "done", id: undefined, dropped } : toFailure(problem);
    });
  } catch (error) {
    return batch.map(() => toUnanswered(error));
  }
}

function toUnanswered(error: unknown): WriteResult {
  if (error instanceof RateLimited) return { kind: "postponed", error };
  if (isRefusal(error)) return { kind: "refused", message: error.message, isGone: false };
  return { kind: "unknown", error: error as Error };
}

function toFailure(problem: GraphQLProblem = { message: "GraphQL gave no result" }): WriteResult {
  const { type = "", message } = problem;
  // The client is paused by now, and tells the full wait at the next request.
  if (isRateLimit(problem)) return { kind: "postponed", error: new RateLimited(0) };
  if (!/^(NOT_FOUND|FORBIDDEN|UNPROCESSABLE|VALIDATION)$/.test(type)) {
    return { kind: "unknown", error: new Error(message) };
  }
  return { kind: "refused", message, isGone: type === "NOT_FOUND" };
}

function toMutation(write: Exclude<Write, ReviewWithdrawal> | NewComment): Mutation {
  switch (write.kind) {
    case "react":
      return { field: "addReaction", input: { subjectId: write.subjectId, content: "THUMBS_UP" } };
    case "add-labels":
    case "remove-labels":
      return {
        field: write.kind === "add-labels" ? "addLabelsToLabelable" : "removeLabelsFromLabelable",
        input: { labelableId: write.threadId, labelIds: write.labelIds },
      };
    case "create-label": {
      const { name, color, description } = write.label;
      const input = { repositoryId: write.repoId, name, color, description };
      return { field: "createLabel", input, created: ["label", "id"] };
    }
    case "add-comment": {
      const input = { subjectId: write.threadId, body: write.body };
      return { field: "addComment", input, created: ["commentEdge", "node", "id"] };
    }
    case "edit-comment":
      return { field: "updateIssueComment", input: { id: write.commentId, body: write.body } };
    case "delete-comment":
      return { field: "deleteIssueComment", input: { id: write.commentId } };
    case "create-check": {
      const input = { repositoryId: write.repoId, headSha: write.sha, ...checkInput(write.report) };
      return { field: "createCheckRun", input, created: ["checkRun", "id"] };
    }
    case "update-check": {
      const { repoId: repositoryId, checkId: checkRunId, report } = write;
      return {
        field: "updateCheckRun",
        input: { repositoryId, checkRunId, ...checkInput(report) },
      };
    }
    default:
      return toThreadMutation(write);
  }
}

function checkInput(report: CheckReport): object {
  const { name, state, title, summary, detailsUrl, annotations = [] } = report;
  return {
    name,
    detailsUrl,
    // Lets a later read tell whether the check is up to date without fetching its text.
    externalId: digest(report),
    ...(isFinished(state)
      ? { status: "COMPLETED", conclusion: state.toUpperCase() }
      : { status: state === "queued" ? "QUEUED" : "IN_PROGRESS" }),
    output: {
      title: shorten(title, 200),
      summary: fitBytes(summary, MAX_CHECK_SUMMARY),
      annotations: annotations.slice(0, MAX_ANNOTATIONS).map((annotation) => ({
        path: annotation.path,
        location: { startLine: annotation.line, endLine: annotation.line },
        annotationLevel: annotation.level.toUpperCase(),
        title: annotation.title && shorten(annotation.title, 200),
        message: shorten(annotation.message, 4000),
      })),
    },
  };
}

/** GitHub words this limit in characters and enforces it in bytes. */
function fitBytes(text: string, maxBytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(maxBytes)).read);
}
