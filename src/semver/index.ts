export { compareCrds } from "./crd/index.ts";
export { MAX_FILE_BYTES, mayBeTwin, mayHoldCrd } from "./crd/paths.ts";
export { BUMPS, type Bump, compareBumps, type Policy, RULE_IDS, type RuleId } from "./policy.ts";
export { renderMarkdown, renderText } from "./render.ts";
export { type Change, diffDigest, type Example, type Report, type SourceFile } from "./report.ts";
