import type { Context, Probot } from "probot";
import { parseCommands } from "../src/commands/parse.ts";
import { dismissalOf, toVerdict } from "../src/github/thread/conversation.ts";
import type { Said } from "../src/model/events.ts";
import type { Fact } from "../src/model/inbox.ts";
import { toOwnComment } from "../src/model/markers.ts";
import { toLogin } from "../src/model/people.ts";
import { MINUTE } from "../src/model/time.ts";
import type { Runtime } from "../src/reconcile/runtime.ts";
import { inbox } from "../src/reconcile/tables.ts";
import { put } from "../src/storage/store.ts";
import { deliver } from "./delivery.ts";

interface Text {
  id: number | bigint;
  node_id: string;
  html_url: string;
  body: string | null;
  user: { login: string } | null;
}

function said(kind: Said["kind"], text: Text, time: string): Said {
  return {
    kind,
    id: `${kind}:${text.id}`,
    nodeId: text.node_id,
    url: text.html_url,
    by: toLogin(text.user),
    at: Date.parse(time),
    body: text.body ?? "",
  };
}

export function handleComments(probot: Probot, runtime: Runtime): void {
  probot.on("issue_comment", async (context) => {
    const { action, comment, issue, sender } = context.payload;
    const event = said("comment", comment, comment.created_at);
    const send = (fact: Fact): Promise<void> => deliver(runtime, context, issue.number, [fact]);
    if (runtime.app.isSelf(sender)) {
      if (action === "created") await noteOwnComment(runtime, context, event);
    } else if (action === "created") await send({ kind: "event", event });
    else if (action === "deleted")
      await send({ kind: "comment-deleted", eventId: event.id, nodeId: event.nodeId });
    else if (runtime.app.isSelf(comment.user))
      await send({ kind: "own-comment-edited", nodeId: event.nodeId });
  });

  probot.on(["pull_request_review.submitted", "pull_request_review.dismissed"], async (context) => {
    const { action, review, pull_request: pull } = context.payload;
    const submitted: Said = {
      ...said("review", review, review.submitted_at ?? pull.updated_at),
      commit: review.commit_id,
      verdict: toVerdict(review.state),
    };
    const event = action === "dismissed" ? dismissalOf(submitted) : submitted;
    await deliver(runtime, context, pull.number, [{ kind: "event", event }]);
  });

  probot.on("pull_request_review_comment.created", async (context) => {
    const { comment, pull_request: pull } = context.payload;
    const event = {
      ...said("inline", comment, comment.created_at),
      commit: comment.original_commit_id,
    };
    if (parseCommands(event.body).length === 0) return;
    await deliver(runtime, context, pull.number, [{ kind: "event", event }]);
  });
}

/** Proves that a comment was posted when GitHub's answer was lost. It starts no run. */
async function noteOwnComment(
  { store, now }: Runtime,
  { id, payload }: Context<"issue_comment">,
  { nodeId, body, at }: Said,
): Promise<void> {
  const comment = toOwnComment(nodeId, body, at);
  if (!comment) return;
  const ref = { repoId: payload.repository.id, number: payload.issue.number };
  await store.write([
    put(inbox(ref), id, { facts: [{ kind: "own-comment", comment }], receivedAt: now() }, MINUTE),
  ]);
}
