import type { Parts } from "../../model/feature.ts";
import type { TicketSettings } from "./settings.ts";

/** What a pull request wants of Jira. */
export interface Question {
  /** Changes with everything else here, and with `/jira refresh`. */
  id: string;
  keys: string[];
  link: { url: string; title: string };
}

/** All that is kept of a ticket. None of its content is. */
export interface Finding {
  key: string;
  exists: boolean;
  /** Whether the ticket links to the pull request. */
  link: "made" | "refused" | "none";
}

export interface Answer {
  questionId: string;
  /** What Jira said last about each key. One that it never answered for is left out. */
  findings: Finding[];
  /** Why the question is still open, in the App's own words. */
  trouble?: string;
}

export type Tickets = Parts<{
  settings: TicketSettings;
  state: { lastRefresh?: string };
  /** Undefined where the operator has named no Jira server for the repository. */
  data: { answer: Answer | undefined } | undefined;
  /** Set while Jira has yet to answer it. */
  report: Question | undefined;
}>;
