import { Document, isMap, isNode, isScalar, isSeq, visit, type YAMLMap } from "yaml";
import { isMapping } from "../config/layers.ts";
import type { Draft } from "./draft.ts";

const MAX_INLINE_LIST = 70;

export function renderConfig(draft: Draft, heading: string): string {
  const sections = Object.entries(draft.settings()).map(([key, value]) => {
    const isSwitch = isMapping(value) && Object.keys(value).join() === "enabled";
    return [key, isSwitch ? value.enabled : value];
  });
  if (sections.length === 0) return `# ${heading}\n# Nothing differs from the defaults.\n`;
  const document = new Document(shareLists(Object.fromEntries(sections)), { anchorPrefix: "list" });
  document.commentBefore = ` ${heading}`;
  addComments(document.contents as YAMLMap, draft);
  visit(document, {
    Seq: (_, list) => {
      list.flow = list.items.every(isScalar) && list.items.join(", ").length < MAX_INLINE_LIST;
    },
  });
  return document.toString({ lineWidth: 0, singleQuote: true, flowCollectionPadding: false });
}

/** Long lists that are equal become one object, which is written once, with an anchor. */
function shareLists(settings: object): unknown {
  const lists = new Map<string, unknown>();
  return JSON.parse(JSON.stringify(settings), (_, value: unknown) => {
    const text = Array.isArray(value) ? JSON.stringify(value) : "";
    if (text.length < MAX_INLINE_LIST) return value;
    if (!lists.has(text)) lists.set(text, value);
    return lists.get(text);
  });
}

function addComments({ items }: YAMLMap, { comments, jobs }: Draft): void {
  let wasBlock = false;
  for (const [index, { key, value }] of items.entries()) {
    if (!isScalar(key)) continue;
    const comment = comments.get(String(key.value));
    if (comment) key.commentBefore = ` ${comment}`;
    const isBlock = isMap(value) || isSeq(value) || comment !== undefined;
    key.spaceBefore = index > 0 && (isBlock || wasBlock);
    wasBlock = isBlock;
    if (key.value !== "jobs" || !isSeq(value)) continue;
    for (const [position, job] of jobs.entries()) {
      const node = value.items[position];
      if (isNode(node) && comments.has(job)) node.commentBefore = ` ${comments.get(job)}`;
    }
  }
}
