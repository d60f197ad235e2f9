import { isApp } from "../../model/people.ts";
import { hasLabel } from "../../model/thread.ts";
import { MAX_TITLE_LENGTH } from "../../model/writes.ts";
import { inert, withoutClosing } from "../../text/closing-keywords.ts";
import { code, codeBlock, shorten } from "../../text/markdown.ts";
import { findBlock } from "../release-notes/note.ts";
import { NO_NOTE } from "../release-notes/release-notes.ts";
import { bullets } from "../wording.ts";
import type { Order, Result } from "./types.ts";

export interface Original {
  number: number;
  title: string;
  body: string;
  base: string;
  labels: string[];
}

const MAX_NOTE_LENGTH = 10_000;

export function backportBranch(number: number, target: string): string {
  return `cherry-pick-${number}-to-${target}`;
}

export function backportTitle({ title, base }: Original, target: string): string {
  const earlierPrefix = `[${base}] `;
  const subject = title.startsWith(earlierPrefix) ? title.slice(earlierPrefix.length) : title;
  return shorten(inert(`[${target}] ${subject}`), MAX_TITLE_LENGTH);
}

/** A merge can copy it into a commit message, where no code block protects a closing keyword. */
export function backportDescription({ number, body, labels }: Original): string {
  const firstLine = `This is an automated cherry-pick of #${number}`;
  const note = findBlock(body)?.text || (hasLabel({ labels }, NO_NOTE.name) && "NONE");
  if (!note) return firstLine;
  return `${firstLine}\n\n${codeBlock(withoutClosing(shorten(note, MAX_NOTE_LENGTH)), "release-note")}`;
}

export function resultReply(number: number, order: Order, result: Result): string | undefined {
  const sentence = describe(number, order.branch, result);
  return sentence && `${isApp(order.by) ? code(order.by) : `@${order.by}`}: ${sentence}`;
}

function describe(number: number, branch: string, result: Result): string | undefined {
  const target = code(branch);
  const retry = code(`/cherry-pick ${branch}`);
  switch (result.kind) {
    case "opened":
      return `The backport to ${target} is #${result.number}.`;
    case "conflict":
      return `This change conflicts with ${target}, so it needs a backport by hand. The conflicts are in:\n\n${bullets(result.paths.map(code))}`;
    case "already-applied":
      return `${target} already has this change, so there is nothing to backport.`;
    case "unknown-branch":
      return `There is no branch ${target} any more, so I made no backport to it.`;
    case "branch-taken":
      return `The branch ${code(backportBranch(number, branch))} has commits that I did not push, so I left it alone. Open a PR from it, or delete it and comment ${retry}.`;
    case "failed":
      return `The backport to ${target} failed: ${code(result.cause)}. Comment ${retry} to try again.`;
    case "dropped":
      return undefined;
  }
}
