export { compareCrds } from "./crd/index.ts";
export { MAX_FILE_BYTES, mayBeTwin, mayHoldCrd } from "./crd/paths.ts";
export { compareGo, type GoOptions } from "./go/index.ts";
export { mayHoldGo } from "./go/paths.ts";
export { BUMPS, type Bump, compareBumps, type Policy, RULE_IDS, type RuleId } from "./policy.ts";
export { renderMarkdown, renderText } from "./render.ts";
export {
  type Change,
  diffDigest,
  type Example,
  joinReports,
  type Report,
  type SourceFile,
  type Trees,
} from "./report.ts";
