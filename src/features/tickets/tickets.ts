import {
  type Blocker,
  type Context,
  DONE,
  type Feature,
  type Invocation,
  type Outcome,
  refuse,
  type Wanted,
} from "../../model/feature.ts";
import { fullName } from "../../model/thread.ts";
import type { Label } from "../../model/writes.ts";
import { digest } from "../../text/digest.ts";
import { code, link, series, shorten } from "../../text/markdown.ts";
import { AUTHOR_OR_TRUSTED, isAuthorOrTrusted, onlyAuthorOrTrusted } from "../participants.ts";
import { browseUrl, findReferences } from "./references.ts";
import { settings } from "./settings.ts";
import type { Finding, Question, Tickets } from "./types.ts";

type Lack = Pick<Blocker, "reason" | "nextStep" | "waitsFor">;

const VALID_REFERENCE: Label = {
  name: "jira/valid-reference",
  color: "0e8a16",
  description: "Its Jira tickets exist, or it says that it needs none.",
};

const MAX_TICKETS = 20;
const MAX_LINK_TITLE_LENGTH = 255;

function refresh(context: Context<Tickets>, command: Invocation): Outcome<Tickets> {
  const { state, data } = context;
  const [subcommand = "refresh"] = command.words;
  // OpenShift's bot has further `/jira` commands.
  if (context.settings.projects.length === 0 || subcommand.toLowerCase() !== "refresh") {
    return { kind: "ignored" };
  }
  if (!isAuthorOrTrusted(context, command.by))
    return refuse(onlyAuthorOrTrusted("have tickets checked again"));
  if (!data) return refuse("The App's operator has connected no Jira server to this repository.");
  state.lastRefresh = command.id;
  return DONE;
}

function questionFor({ repo, thread, state }: Context<Tickets>, keys: string[]): Question {
  const title = shorten(
    `${fullName(repo)}#${thread.number}: ${thread.title}`,
    MAX_LINK_TITLE_LENGTH,
  );
  const asked = { keys, link: { url: thread.url, title } };
  return { id: digest([asked, state.lastRefresh]), ...asked };
}

function findingFor({ data }: Context<Tickets>, key: string): Finding | undefined {
  return data?.answer?.findings.find((finding) => finding.key === key);
}

/** What keeps the references from being valid. */
function lackOf(context: Context<Tickets>, keys: string[], isOptedOut: boolean): Lack | undefined {
  const waitsFor = [context.thread.author];
  if (keys.length === 0 && !isOptedOut) {
    const example = `${context.settings.projects[0]?.toUpperCase()}-123`;
    const nextStep = `Start the title with \`${example}:\` or \`NO-JIRA:\`, or put \`Jira: ${example}\` in the description.`;
    return { reason: "It names no ticket.", nextStep, waitsFor };
  }
  if (!context.data) return undefined;
  if (keys.length > MAX_TICKETS) {
    const reason = `It names more than ${MAX_TICKETS} tickets, so none is checked.`;
    return { reason, nextStep: "Name fewer.", waitsFor };
  }
  const missing = keys.filter((key) => findingFor(context, key)?.exists === false);
  if (missing.length > 0) {
    const reason = `Jira has no ${series(missing.map(code), "or")} that the App can see.`;
    return { reason, nextStep: "Correct the key, or comment `/jira refresh`.", waitsFor };
  }
  const unchecked = keys.filter((key) => !findingFor(context, key));
  if (unchecked.length === 0) return undefined;
  const reason = `Jira has not confirmed ${series(unchecked.map(code))} yet.`;
  return { reason, nextStep: "The App keeps asking. `/jira refresh` asks at once." };
}

function statusOf(context: Context<Tickets>, keys: string[]): string | undefined {
  if (keys.length === 0) return undefined;
  const links = keys.map((key) => {
    const finding = findingFor(context, key);
    const remark =
      finding?.exists === false
        ? " (not found)"
        : finding?.link === "refused"
          ? " (Jira refused a link to this PR)"
          : "";
    return link(code(key), browseUrl(context.settings, key)) + remark;
  });
  const trouble = context.data?.answer?.trouble;
  return [
    `${keys.length > 1 ? "Tickets" : "Ticket"}: ${series(links, "and", MAX_TICKETS)}`,
    ...(context.data && keys.length > MAX_TICKETS ? ["That is too many to check."] : []),
    ...(trouble ? [`Jira could not be asked: ${trouble}. The App will try again.`] : []),
  ].join("\n");
}

function rule(context: Context<Tickets>): Wanted<Tickets> {
  const { data, thread } = context;
  if (context.settings.projects.length === 0) return {};
  const { keys, isOptedOut } = findReferences(thread, context.settings);
  const lack = lackOf(context, keys, isOptedOut);
  const shown = {
    status: statusOf(context, keys),
    blockers: lack && context.settings.required ? [{ kind: "ticket", ...lack }] : [],
  };
  if (!data) return shown;
  const { answer } = data;
  const question = questionFor(context, keys.length > MAX_TICKETS ? [] : keys);
  const isOpen = answer
    ? answer.questionId !== question.id || answer.trouble
    : question.keys.length > 0;
  return {
    ...shown,
    labels: [{ ...VALID_REFERENCE, present: !lack }],
    report: isOpen ? question : undefined,
  };
}

export const tickets: Feature<Tickets> = {
  name: "tickets",
  summary: "Links the Jira tickets that a pull request names, and can check and require them.",
  runsOn: "open pull requests",
  settings,
  initialState: () => ({}),
  commands: [
    {
      names: ["jira"],
      usage: ["/jira refresh"],
      description:
        "Asks Jira again whether the tickets exist, and links the pull request from them.",
      who: AUTHOR_OR_TRUSTED,
      run: refresh,
    },
  ],
  rule,
};
