import { nearMiss } from "../../commands/near-miss.ts";
import { type CommandLine, parseCommands } from "../../commands/parse.ts";
import type { Config } from "../../model/decision.ts";
import { type Said, stampOf } from "../../model/events.ts";
import {
  type AnyFeature,
  type AnyShape,
  type Command,
  commandsOf,
  DONE,
  MAX_COMMANDS_PER_COMMENT,
  type Outcome,
  type Placed,
  refuse,
} from "../../model/feature.ts";
import { isApp } from "../../model/people.ts";
import { code, shorten } from "../../text/markdown.ts";
import type { Draft } from "./draft.ts";

/** Lets each feature see the event, then runs the commands in its text. */
export function foldEvent(draft: Draft, event: Placed): void {
  for (const feature of draft.features) {
    const outcome = feature.onEvent?.(draft.contextFor(feature), event);
    if (outcome) conclude(draft, event, `${describe(event)} (${feature.name})`, outcome, feature);
  }
  for (const feature of draft.dormant) feature.onEvent?.(draft.contextFor(feature), event);
  if (!("body" in event)) return;
  const lines = parseCommands(event.body);
  const outcomes = lines
    .slice(0, MAX_COMMANDS_PER_COMMENT)
    .map((line) => runCommand(draft, event, line));
  const excess = lines[MAX_COMMANDS_PER_COMMENT];
  if (excess) {
    const reason = `A comment can hold ${MAX_COMMANDS_PER_COMMENT} commands. This one and those after it did not run.`;
    conclude(draft, event, excess.source, refuse(reason));
  }
  if (!event.isHistoric && outcomes.includes("done")) {
    draft.decision.work.push({ kind: "write", write: { kind: "react", subjectId: event.nodeId } });
  }
}

/** Fixed names come first, so that no name from the config can hide one. */
function commandTable({
  features,
  settings,
}: Config): { feature: AnyFeature; command: Command<AnyShape> }[] {
  const rank = ({ commands }: AnyFeature): number => Number(typeof commands === "function");
  return features
    .toSorted((one, other) => rank(one) - rank(other))
    .flatMap((feature) =>
      commandsOf(feature, settings[feature.name]).map((command) => ({ feature, command })),
    );
}

function runCommand(
  draft: Draft,
  event: Placed<Said>,
  line: CommandLine,
): Outcome<AnyShape>["kind"] {
  const commands = commandTable(draft.config);
  const match = commands.find(({ command }) => command.names.includes(line.name));
  if (event.isHistoric && !match?.command.isStanding) return "ignored";
  if (!match) {
    const meant = nearMiss(
      line.name,
      commands.flatMap(({ command }) => command.names),
    );
    if (!meant || isApp(event.by)) return "ignored";
    return conclude(draft, event, line.source, refuse(`Did you mean ${code(`/${meant}`)}?`));
  }
  const { feature, command } = match;
  const { revision, isHistoric, body } = event;
  const run = (): Outcome<AnyShape> =>
    command.run(draft.contextFor(feature), {
      ...stampOf(event),
      revision,
      isHistoric,
      body,
      ...line,
    });
  const remembered = draft.dormant.includes(feature) && run().kind === "done";
  const elsewhere = remembered ? DONE : refuse(`It works only on ${feature.runsOn}.`);
  const outcome = draft.features.includes(feature) ? run() : elsewhere;
  return conclude(draft, event, line.source, outcome, feature);
}

function conclude(
  draft: Draft,
  event: Placed,
  what: string,
  outcome: Outcome<AnyShape>,
  feature?: AnyFeature,
): Outcome<AnyShape>["kind"] {
  if (outcome.kind === "ignored") return outcome.kind;
  const { decision } = draft;
  if (outcome.kind === "done") decision.participants.push(event.by);
  if (event.isHistoric) return outcome.kind;
  const addressee = isApp(event.by) ? code(event.by) : `@${event.by}`;
  const isCommand = "body" in event && event.body.includes(what);
  const subject = isCommand ? code(what) : `Your ${code(describe(event))}`;
  if (outcome.kind === "done" && feature) draft.take(feature, outcome, `${addressee}: ${subject}`);
  const detail = outcome.kind === "done" ? outcome.reply : outcome.reason;
  const command = shorten(what.trim(), 300);
  decision.audit.push({
    ...stampOf(event),
    command,
    outcome: outcome.kind,
    detail,
    sha: event.revision?.sha,
  });
  if (detail) {
    const verdict = outcome.kind === "refused" ? `${subject} did not count. ` : "";
    draft.replies.set(`${addressee}: ${verdict}${detail}`, event.by);
  }
  return outcome.kind;
}

function describe(event: Placed): string {
  if (event.kind === "label") return `${event.present ? "adding" : "removing"} ${event.name}`;
  return event.kind === "rerun-button"
    ? `re-run of ${event.checkName ?? "all checks"}`
    : event.kind;
}
