import type { Context, Probot } from "probot";
import type { Move } from "../src/model/history.ts";
import type { Fact, WatchedFields } from "../src/model/inbox.ts";
import { toLogin } from "../src/model/people.ts";
import { DAY } from "../src/model/time.ts";
import type { Runtime } from "../src/reconcile/runtime.ts";
import { pullsWithHead } from "../src/reconcile/tables.ts";
import { put, sortable } from "../src/storage/store.ts";
import { deliver } from "./delivery.ts";

type Payload = Context<"pull_request" | "issues">["payload"];

interface Subject {
  node_id: string;
  html_url: string;
  title: string;
  body: string | null;
  user: { login: string } | null;
  created_at: string;
  updated_at: string;
}

/** The App's own changes that its run has already taken into account. */
const ECHOES = /^(un)?(labeled|assigned)$|^review_request|^(de)?milestoned$/;

export function handleThreads(probot: Probot, runtime: Runtime): void {
  const isEcho = ({ action, sender }: Payload): boolean =>
    ECHOES.test(action) && runtime.app.isSelf(sender);

  probot.on("pull_request", async (context) => {
    const { payload } = context;
    if (isEcho(payload)) return;
    const { number, head } = payload.pull_request;
    const facts = [...branchFacts(context), ...threadFacts(runtime, payload, payload.pull_request)];
    // Indexed at once, as CI events for this head can arrive before the run that would do it.
    const changes = facts.some(({ kind }) => kind === "head")
      ? [put(pullsWithHead(payload.repository.id, head.sha), sortable(number), number, DAY)]
      : [];
    await deliver(runtime, context, number, facts, { changes });
  });

  probot.on("issues", async (context) => {
    const { payload } = context;
    if (isEcho(payload)) return;
    await deliver(
      runtime,
      context,
      payload.issue.number,
      threadFacts(runtime, payload, payload.issue as Subject),
    );
  });
}

function branchFacts({ id, payload }: Context<"pull_request">): Fact[] {
  const { head, base, user, updated_at, created_at } = payload.pull_request;
  const move = {
    id,
    source: "webhook",
    at: Date.parse(updated_at),
    by: toLogin(payload.sender),
  } as const;
  const headFact = (details: Partial<Move>): Fact[] => [
    {
      kind: "head",
      move: { ...move, value: head.sha, ...details },
      base: base.ref,
      author: toLogin(user),
    },
  ];
  if (payload.action === "opened") return headFact({ isOpening: true, at: Date.parse(created_at) });
  if (payload.action === "synchronize")
    return headFact({ value: payload.after, before: payload.before });
  const before = payload.action === "edited" ? payload.changes.base?.ref.from : undefined;
  return before && before !== base.ref
    ? [{ kind: "base", move: { ...move, value: base.ref, before } }]
    : [];
}

function threadFacts(runtime: Runtime, payload: Payload, subject: Subject): Fact[] {
  const at = Date.parse(subject.updated_at);
  if (payload.action === "opened" && !runtime.app.isSelf(subject.user)) {
    const event = {
      kind: "description",
      id: "description",
      nodeId: subject.node_id,
      url: subject.html_url,
      by: toLogin(subject.user),
      at: Date.parse(subject.created_at),
      body: subject.body ?? "",
    } as const;
    return [{ kind: "event", event }];
  }
  if ((payload.action === "labeled" || payload.action === "unlabeled") && payload.label) {
    const present = payload.action === "labeled";
    return [
      {
        kind: "label",
        change: { name: payload.label.name, present, by: toLogin(payload.sender), at },
      },
    ];
  }
  return [{ kind: "changed", at, fields: changedFields(payload, subject) }];
}

function changedFields(payload: Payload, { title, body }: Subject): WatchedFields {
  switch (payload.action) {
    case "closed":
      return {
        state: "pull_request" in payload && payload.pull_request.merged ? "merged" : "closed",
      };
    case "reopened":
      return { state: "open" };
    case "converted_to_draft":
    case "ready_for_review":
      return { isDraft: payload.action === "converted_to_draft" };
    case "edited":
      return {
        ...(payload.changes.title && { title }),
        ...(payload.changes.body && { body: body ?? "" }),
      };
    default:
      return {};
  }
}
