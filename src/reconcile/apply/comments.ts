import type { ManagedComment } from "../../model/feature.ts";
import { withMarker } from "../../model/markers.ts";
import type { OwnComment } from "../../model/record.ts";
import { SECOND } from "../../model/time.ts";
import { digest } from "../../text/digest.ts";
import { outranks } from "../read/record.ts";
import type { Situation } from "../read/snapshot.ts";
import type { Runtime } from "../runtime.ts";
import { takeCommentTurn } from "./pacing.ts";
import { finishTask, isFinal, type Step } from "./step.ts";

/** How long a comment whose answer was lost is looked for, before it is posted again. */
const LOOK_FOR_COMMENT = 10 * SECOND;
const LOOK_EVERY = 2 * SECOND;

export interface CommentPlan {
  steps: Step[];
  /** Waits after which a comment that was held back can be tried. */
  waits: number[];
}

export async function planComments(
  runtime: Runtime,
  situation: Situation,
  wanted: readonly ManagedComment[],
): Promise<CommentPlan> {
  const { record } = situation;
  const existing = existingComments(situation);
  const plan: CommentPlan = { steps: [], waits: [] };
  const post = async (marker: string, text: string, onFinal?: () => void): Promise<boolean> => {
    const wait = await waitBeforePosting(runtime, situation, marker);
    if (wait > 0) plan.waits.push(wait);
    else plan.steps.push(postStep(situation, marker, withMarker(text, marker), onFinal));
    return wait === 0;
  };

  for (const { name, body, edition } of wanted) {
    const marker = edition ? `${name}/${edition}` : name;
    const family = existing.filter((comment) => comment.marker.split("/")[0] === name);
    const kept =
      body === undefined ? undefined : family.find((comment) => comment.marker === marker);
    if (body !== undefined && !kept && !(await post(marker, body))) continue;
    if (body !== undefined && kept && kept.bodyDigest !== digest(withMarker(body, marker))) {
      plan.steps.push(changeStep(situation, kept, withMarker(body, marker)));
    }
    for (const comment of family) {
      if (comment !== kept) plan.steps.push(changeStep(situation, comment, undefined));
    }
  }
  for (const task of record.outbox) {
    if (task.kind !== "reply") continue;
    const marker = `reply/${task.id}`;
    if (existing.some((comment) => comment.marker === marker)) finishTask(record, task);
    else await post(marker, task.body, () => finishTask(record, task));
  }
  return plan;
}

/** Oldest first. The record covers what the read is too old for, and what it did not page back to. */
function existingComments({ read, record: { written } }: Situation): OwnComment[] {
  const { ownComments, commentsListedAfter } = read.conversation;
  const comments = new Map(ownComments.map((comment) => [comment.nodeId, comment]));
  for (const [nodeId, entry] of Object.entries(written.comments)) {
    const { value } = entry;
    const isUnlisted = value && !comments.has(nodeId) && value.createdAt <= commentsListedAfter;
    if (!outranks(entry, read) && (!isUnlisted || isReply(value))) delete written.comments[nodeId];
    else if (value) comments.set(nodeId, value);
    else comments.delete(nodeId);
  }
  for (const comment of comments.values()) {
    delete written.posting[comment.marker];
    if (!isReply(comment)) written.comments[comment.nodeId] ??= { value: comment, at: 0 };
  }
  return [...comments.values()].sort((one, other) => one.createdAt - other.createdAt);
}

function isReply({ marker }: OwnComment): boolean {
  return marker.startsWith("reply/");
}

async function waitBeforePosting(
  runtime: Runtime,
  { read, record }: Situation,
  marker: string,
): Promise<number> {
  const begunAt = record.written.posting[marker];
  if (begunAt !== undefined && read.at < begunAt + LOOK_FOR_COMMENT) return LOOK_EVERY;
  return takeCommentTurn(runtime, read.repo.installationId);
}

function postStep(
  { read, record: { written }, snapshot }: Situation,
  marker: string,
  body: string,
  onFinal?: () => void,
): Step {
  written.posting[marker] = snapshot.now;
  return {
    write: { kind: "add-comment", threadId: read.thread.nodeId, body },
    settle(result, now): void {
      if (result.kind === "unknown") written.posting[marker] = now;
      else delete written.posting[marker];
      if (isFinal(result)) onFinal?.();
      if (result.kind !== "done" || !result.id) return;
      // Rounded down, as GitHub's times are.
      const createdAt = snapshot.now - (snapshot.now % SECOND);
      const value = { nodeId: result.id, marker, bodyDigest: digest(body), createdAt };
      written.comments[result.id] = { value, at: now };
    },
  };
}

/** Edits the comment, or deletes it when there is no body. */
function changeStep(
  { record: { written }, snapshot }: Situation,
  comment: OwnComment,
  body: string | undefined,
): Step {
  const commentId = comment.nodeId;
  written.comments[commentId] = { value: { ...comment, bodyDigest: "" }, at: snapshot.now };
  return {
    write:
      body === undefined
        ? { kind: "delete-comment", commentId }
        : { kind: "edit-comment", commentId, body },
    settle(result, at): void {
      const isGone = result.kind === "refused" ? result.isGone : result.kind === "done" && !body;
      if (isGone) written.comments[commentId] = { value: null, at };
      else if (result.kind === "done") {
        written.comments[commentId] = { value: { ...comment, bodyDigest: digest(body) }, at };
      }
    },
  };
}
