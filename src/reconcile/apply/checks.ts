import type { OwnCheck } from "../../model/record.ts";
import { type CheckReport, isFinished } from "../../model/writes.ts";
import { digest } from "../../text/digest.ts";
import { outranks } from "../read/record.ts";
import type { Situation } from "../read/snapshot.ts";
import { beginWrite, type Step } from "./step.ts";

export function planChecks(
  { read, record, snapshot }: Situation,
  reports: readonly CheckReport[],
): Step[] {
  if (read.thread.kind !== "pull") return [];
  const head = read.thread.head.sha;
  const { checks: written } = record.written;
  const keyOf = ({ sha = head, name }: { sha?: string; name: string }): string => `${sha} ${name}`;
  // No read shows checks on other commits, so those are remembered for as long as they are wanted.
  const elsewhere = new Set(reports.filter(({ sha = head }) => sha !== head).map(keyOf));
  const present = new Map<string, OwnCheck | undefined>(
    read.ownChecks.map((check) => [keyOf(check), check]),
  );
  for (const [key, entry] of Object.entries(written)) {
    // An unfinished one is kept too, so that it can still be finished after a push.
    const isUnfinished = entry.value?.sha === head && !entry.value.isFinished;
    if (outranks(entry, read) || elsewhere.has(key)) present.set(key, entry.value);
    else if (!isUnfinished) delete written[key];
  }

  return reports.flatMap((report): Step[] => {
    const { name, sha = head } = report;
    const existing = present.get(keyOf(report));
    const reportDigest = digest(report);
    if (existing?.reportDigest === reportDigest) return [];
    // A finished check run cannot go back, and would keep its old annotations.
    const checkId = existing?.isFinished === false ? existing.nodeId : undefined;
    const repoId = read.repo.nodeId;
    const settle = beginWrite(written, keyOf(report), snapshot.now, (created) => ({
      nodeId: created ?? checkId ?? "",
      name,
      sha,
      reportDigest,
      isFinished: isFinished(report.state),
    }));
    return checkId
      ? [{ write: { kind: "update-check", repoId, checkId, report }, settle }]
      : [{ write: { kind: "create-check", repoId, sha, report }, settle }];
  });
}
