import { Command, InvalidArgumentError, Option } from "commander";

/** A subcommand whose mistakes in usage exit with 2, as 1 is kept for an answer of "no". */
export function subcommand(name: string, description: string, afterHelp: string): Command {
  return new Command(`bowsprit ${name}`)
    .description(description)
    .addHelpText("after", `\n${afterHelp}`)
    .showHelpAfterError(`Run 'bowsprit ${name} --help' for its options and examples.`)
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));
}

export function formatOption(): Option {
  return new Option("--format <FORMAT>", "output").choices(["text", "json"]).default("text");
}

export function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}

/** Prints the App's Markdown for a terminal, which text from GitHub must not be able to drive. */
export function printMarkdown(markdown: string): void {
  console.log(printable(markdown.replace(/\[(`+.*?`+)\]\(\S+\)/g, "$1")));
}

export function printable(text: string): string {
  return text.replace(/(?!\n)\p{Cc}/gu, " ");
}
