import { isOneSlip } from "../commands/near-miss.ts";
import { GitHubError, RateLimited } from "../github/errors.ts";

const FILE_TROUBLES = new Map([
  ["ENOENT", "does not exist. Check the path."],
  ["EACCES", "is not open to this user. Check its permissions."],
  ["EISDIR", "is a folder. Name a file."],
]);

export function noSuchCommand(typed: string, names: string[]): string {
  const word = typed.toLowerCase().replace(/^-+/, "");
  const meant =
    names.find((name) => isOneSlip(word, name)) ??
    names.find((name) => word.length > 2 && name.startsWith(word));
  const hint = meant ? `Did you mean 'bowsprit ${meant}'?` : "Run 'bowsprit --help'.";
  return `There is no command '${typed}'. ${hint}`;
}

/** An error's message and, where a library wrote it, what to do next. */
export function advise(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof RateLimited) return `${error.message}. Try again after that.`;
  if (error instanceof GitHubError) return `${error.summary} ${nextStep(error)}`;
  const { code, port, path } = error as NodeJS.ErrnoException & { port?: number };
  if (code === "EADDRINUSE")
    return `Port ${port} is in use. Give another, or leave --port out for a free one.`;
  const trouble = FILE_TROUBLES.get(code ?? "");
  return trouble && path && !error.message.startsWith("spawn")
    ? `${path} ${trouble}`
    : error.message;
}

function nextStep({ status }: GitHubError): string {
  if (status === 0) return "Check GITHUB_API_URL and the network.";
  if (status >= 500) return "Try again in a moment.";
  return "Run 'bowsprit doctor' to check the App's credentials and permissions.";
}
