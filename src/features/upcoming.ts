import { type CommandLine, parseCommands } from "../commands/parse.ts";
import { MAX_COMMANDS_PER_COMMENT, type Placed } from "../model/feature.ts";
import type { Login } from "../model/people.ts";

/** The commands with these names that are about to run, so that a loader asks only when needed. */
export function upcoming(
  events: readonly Placed[],
  names: readonly string[],
): (CommandLine & { by: Login })[] {
  return events.flatMap((event) =>
    "body" in event && !event.isHistoric
      ? parseCommands(event.body)
          .slice(0, MAX_COMMANDS_PER_COMMENT)
          .filter(({ name }) => names.includes(name))
          .map((line) => ({ ...line, by: event.by }))
      : [],
  );
}
