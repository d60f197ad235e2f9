import type { SourceFile } from "../../report.ts";
import { without } from "../values.ts";
import {
  type Contents,
  type Document,
  readDocuments,
  refusal,
  splitDocuments,
} from "./documents.ts";
import { parseDocument } from "./parse.ts";
import { parseRevisions } from "./revisions.ts";

export interface Sides {
  base: Contents;
  head: Contents;
  unchanged: Contents;
}

/** Finds the CRDs in the files. Text that occurs more than once is parsed once. */
export function readSides(base: SourceFile[], head: SourceFile[], unchanged: SourceFile[]): Sides {
  const parsed = new Map<string, unknown>();
  const parse = (text: string): unknown => {
    if (!parsed.has(text)) parsed.set(text, parseDocument(text));
    return parsed.get(text);
  };
  const read = ({ documents, problems }: Opened): Contents => {
    const contents = readDocuments(documents, parse);
    return { ...contents, problems: [...problems, ...contents.problems] };
  };
  const [before, after] = [open(base), open(head)];
  for (const [old, next] of likelyRevisions(before.documents, after.documents)) {
    const values = parsed.has(old) ? undefined : parseRevisions(old, next);
    if (values) parsed.set(old, values[0]).set(next, values[1]);
  }
  return { base: read(before), head: read(after), unchanged: read(open(unchanged)) };
}

type Opened = Pick<Contents, "problems"> & { documents: Document[] };

function open(files: SourceFile[]): Opened {
  const opened = files
    .toSorted((a, b) => (a.path < b.path ? -1 : 1))
    .map((file) => ({ file, problem: refusal(file) }));
  return {
    documents: opened.flatMap(({ file, problem }) => (problem ? [] : splitDocuments(file))),
    problems: opened.flatMap(({ problem }) => problem ?? []),
  };
}

/** Only speed depends on this guess. */
function likelyRevisions(before: Document[], after: Document[]): [string, string][] {
  const text = (document: Document): string => document.text;
  const [gone, come] = [without(before, after, text), without(after, before, text)];
  const byFile = Map.groupBy(come, ({ file }) => file);
  return gone.flatMap((old): [string, string][] => {
    const next = come.length === 1 ? come[0] : byFile.get(old.file)?.shift();
    return next ? [[old.text, next.text]] : [];
  });
}
