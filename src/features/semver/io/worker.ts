import { once } from "node:events";
import type { MessagePort } from "node:worker_threads";
import { MAX_CHECK_SUMMARY } from "../../../model/writes.ts";
import {
  compareCrds,
  compareGo,
  diffDigest,
  joinReports,
  type Policy,
  renderMarkdown,
  type SourceFile,
  type Trees,
} from "../../../semver/index.ts";
import type { Found, Report } from "../../../semver/report.ts";
import type { FileProblem } from "../../../text/yaml.ts";
import type { Assessment } from "../types.ts";
import { pathFilter } from "./path-filter.ts";

export interface Job {
  base: SourceFile[];
  head: SourceFile[];
  unchanged: SourceFile[];
  unreadable: FileProblem[];
  go?: Found;
  policy?: Policy;
}

export interface GoJob extends Omit<Trees, "read"> {
  /** Takes a list of blobs, and answers with their texts. */
  port: MessagePort;
  paths: string[];
  ignoreGenerated: boolean;
}

export type Result = Assessment & Pick<Report, "wantsContext">;

/** GitHub takes this many annotations with a check. */
const MAX_CHANGES_KEPT = 50;
const ROOM_FOR_OVERRIDE = 2000;

export function analyse({ base, head, unchanged, unreadable, go, policy }: Job): Result {
  const unread = {
    touched: unreadable.length > 0,
    changes: [],
    problems: unreadable,
    wantsContext: [],
  };
  const crds = compareCrds(base, head, undefined, unchanged);
  const report = joinReports(go ? [unread, crds, go] : [unread, crds], policy);
  return {
    ...report,
    changes: report.changes.slice(0, MAX_CHANGES_KEPT),
    problems: report.problems.slice(0, MAX_CHANGES_KEPT),
    changeCount: report.changes.length,
    markdown: renderMarkdown(report, { maxLength: MAX_CHECK_SUMMARY - ROOM_FOR_OVERRIDE }),
    digest: diffDigest(report),
  };
}

export function analyseGo({ base, head, port, paths, ignoreGenerated }: GoJob): Promise<Found> {
  const read: Trees["read"] = async (blobs) => {
    port.postMessage(blobs);
    const [texts] = await once(port, "message");
    return texts;
  };
  return compareGo({ base, head, read }, { inScope: pathFilter(paths), ignoreGenerated });
}
