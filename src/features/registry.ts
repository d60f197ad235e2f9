import type { AnyShape } from "../model/feature.ts";
import type { FeatureWithIo } from "../reconcile/feature-io.ts";
import { approveWithIo } from "./approve/io.ts";
import { assignWithIo } from "./assign/io.ts";
import { checks } from "./checks/checks.ts";
import { cherryPickWithIo } from "./cherry-pick/io/index.ts";
import { dcoWithIo } from "./dco/io.ts";
import { dependsOnWithIo } from "./depends-on/io/index.ts";
import { failingWorkNotices } from "./failing-work/failing-work.ts";
import { freezeWithIo } from "./freeze/io.ts";
import { gateWithIo } from "./gate/io.ts";
import { helpWantedWithIo } from "./help-wanted/io.ts";
import { hold } from "./hold/hold.ts";
import { jobsWithIo } from "./jobs/io.ts";
import { labelsWithIo } from "./labels/io.ts";
import { lgtm } from "./lgtm/lgtm.ts";
import { lifecycleWithIo } from "./lifecycle/io.ts";
import { mergeRules } from "./merge-rules/merge-rules.ts";
import { needsRebase } from "./needs-rebase/needs-rebase.ts";
import { mergeWithIo } from "./merge/io.ts";
import { milestoneWithIo } from "./milestone/io.ts";
import { needsLabels } from "./needs-labels/needs-labels.ts";
import { overrideWithIo } from "./override/io.ts";
import { ownersLabels } from "./owners-labels/owners-labels.ts";
import { pagesWithIo } from "./pages/io/index.ts";
import { policyFilesWithIo } from "./policy-files/io/index.ts";
import { releaseNotes } from "./release-notes/release-notes.ts";
import { rerunsWithIo } from "./reruns/io.ts";
import { retitle } from "./retitle/retitle.ts";
import { reviewersWithIo } from "./reviewers/io.ts";
import { semverWithIo } from "./semver/io/index.ts";
import { size } from "./size/size.ts";
import { takeoverWithIo } from "./takeover/io.ts";
import { testCommands } from "./test-commands/test-commands.ts";
import { testReport } from "./test-report/test-report.ts";
import { staleWithIo } from "./stale/io/index.ts";
import { ticketsWithIo } from "./tickets/io/index.ts";
import { trustWithIo } from "./trust/io.ts";
import { wip } from "./wip/wip.ts";
import { waivers } from "./waivers/waivers.ts";

/** Rules run in this order, and each sees the labels, blockers and reports of those before it. */
export const features: readonly FeatureWithIo<AnyShape>[] = [
  takeoverWithIo,
  waivers,
  approveWithIo,
  lgtm,
  hold,
  trustWithIo,
  ownersLabels,
  policyFilesWithIo,
  assignWithIo,
  reviewersWithIo,
  labelsWithIo,
  helpWantedWithIo,
  lifecycleWithIo,
  retitle,
  milestoneWithIo,
  size,
  wip,
  dcoWithIo,
  releaseNotes,
  overrideWithIo,
  jobsWithIo,
  dependsOnWithIo,
  rerunsWithIo,
  checks,
  testCommands,
  testReport,
  semverWithIo,
  ticketsWithIo,
  cherryPickWithIo,
  staleWithIo,
  needsLabels,
  needsRebase,
  mergeRules,
  freezeWithIo,
  failingWorkNotices,
  gateWithIo,
  mergeWithIo,
  pagesWithIo,
];
