import { Command, Option } from "commander";

/** A subcommand whose mistakes in usage exit with 2, as 1 is kept for an answer of "no". */
export function subcommand(name: string, description: string, afterHelp: string): Command {
  return new Command(`bowsprit ${name}`)
    .description(description)
    .addHelpText("after", `\n${afterHelp}`)
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));
}

export function formatOption(): Option {
  return new Option("--format <FORMAT>", "output").choices(["text", "json"]).default("text");
}

/** Prints the App's Markdown for a terminal, which text from GitHub must not be able to drive. */
export function printMarkdown(markdown: string): void {
  console.log(markdown.replace(/\[(`+.*?`+)\]\(\S+\)/g, "$1").replace(/(?!\n)\p{Cc}/gu, " "));
}
