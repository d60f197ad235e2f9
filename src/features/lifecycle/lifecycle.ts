import {
  type Context,
  type Feature,
  type Invocation,
  isCancel,
  type Outcome,
  refuse,
} from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import { hasLabel } from "../../model/thread.ts";
import { closing, type Label } from "../../model/writes.ts";
import { isBlockerIssue } from "../labels/gate-labels.ts";
import { whyNotLabel } from "../labels/guard.ts";
import { AUTHOR_OR_TRUSTED, isAuthorOrTrusted, onlyAuthorOrTrusted } from "../participants.ts";
import { LIFECYCLE, type Lifecycle } from "./reopening.ts";

export const STAGES: readonly Label[] = [
  { name: "lifecycle/active", color: "8fc951", description: "Someone is working on this." },
  { name: "lifecycle/frozen", color: "d3e2f0", description: "This never goes stale." },
  {
    name: "lifecycle/stale",
    color: "795548",
    description: "Nothing has happened here for a while.",
  },
  { name: "lifecycle/rotten", color: "604460", description: "Stale for a long time." },
];

export const LIFECYCLE_COMMANDS = ["lifecycle", "remove-lifecycle"];

function closeOrReopen(context: Context<Lifecycle>, command: Invocation): Outcome<Lifecycle> {
  const { thread } = context;
  if (!isAuthorOrTrusted(context, command.by))
    return refuse(onlyAuthorOrTrusted(`${command.name} it`));
  // As on GitHub, where an author can close their issue and cannot undo a maintainer's closing.
  const isOwn = command.name === "close" && command.by === thread.author;
  if (isBlockerIssue(context) && !isOwn && !context.people.can(command.by, "triage"))
    return refuse(`This issue freezes merging, so it takes triage access to ${command.name} it.`);
  if (thread.state === "merged") return refuse("This PR is merged.");
  if (isCancel(command))
    return refuse("`/close` and `/reopen` undo one another, and take no `cancel`.");
  const reason = /^not[-_ ]planned\b/i.test(command.rest) ? "not_planned" : "completed";
  const write =
    command.name === "close"
      ? closing(thread, reason)
      : { kind: `reopen-${thread.kind}` as const, threadId: thread.nodeId };
  context.state.reopenedAt = command.name === "reopen" ? context.now : undefined;
  return { kind: "done", writes: [write] };
}

function setStage(
  context: Context<Lifecycle>,
  { name, words, by }: Invocation,
): Outcome<Lifecycle> {
  const { thread } = context;
  const word = words[0]?.toLowerCase().replace(/^lifecycle\//, "");
  const stage = STAGES.find((label) => label.name === `lifecycle/${word}`);
  if (!stage) return refuse("Name a stage: `active`, `frozen`, `stale` or `rotten`.");
  const present = name === "lifecycle";
  const keepsAlive = !present && (word === "stale" || word === "rotten");
  if (!keepsAlive && !isAuthorOrTrusted(context, by))
    return refuse(onlyAuthorOrTrusted(`${present ? "set" : "remove"} that stage`));
  if (present && word === "frozen" && thread.kind === "pull")
    return refuse("Only an issue can be frozen.");
  const replaced = STAGES.filter(
    (other) => present && other !== stage && hasLabel(thread, other.name),
  );
  const labels = [
    { ...stage, present },
    ...replaced.map((other) => ({ ...other, present: false })),
  ];
  const reason = labels.map((wish) => whyNotLabel(context, by, wish)).find(Boolean);
  return reason ? refuse(reason) : { kind: "done", labels };
}

export const lifecycle: Feature<Lifecycle> = {
  ...LIFECYCLE,
  summary: "Closes, reopens and sets the `lifecycle/*` stage.",
  runsOn: "issues and pull requests",
  settings: section({}),
  initialState: () => ({}),
  commands: [
    {
      names: ["close", "reopen"],
      usage: ["/close", "/close not-planned", "/reopen"],
      description: "Closes or reopens it. An issue is closed as completed, or as not planned.",
      who: `${AUTHOR_OR_TRUSTED}. For an issue that freezes merging, people with triage access, and its author to close it.`,
      run: closeOrReopen,
    },
    {
      names: LIFECYCLE_COMMANDS,
      usage: ["/lifecycle STAGE", "/remove-lifecycle STAGE"],
      description:
        "Sets `active`, `frozen` (issues only), `stale` or `rotten` in place of the others, or removes it.",
      who: `${AUTHOR_OR_TRUSTED}. Anyone can remove \`stale\` and \`rotten\`.`,
      run: setStage,
    },
  ],
};
