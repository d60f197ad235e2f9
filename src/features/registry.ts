import type { AnyShape } from "../model/feature.ts";
import type { FeatureWithIo } from "../reconcile/feature-io.ts";
import { approveWithIo } from "./approve/io.ts";
import { checks } from "./checks/checks.ts";
import { cherryPickWithIo } from "./cherry-pick/io/index.ts";
import { dependsOnWithIo } from "./depends-on/io/index.ts";
import { gateWithIo } from "./gate/io.ts";
import { hold } from "./hold/hold.ts";
import { jobsWithIo } from "./jobs/io.ts";
import { lgtm } from "./lgtm/lgtm.ts";
import { overrideWithIo } from "./override/io.ts";
import { mergeWithIo } from "./merge/io.ts";
import { ownersLabels } from "./owners-labels/owners-labels.ts";
import { policyFilesWithIo } from "./policy-files/io.ts";
import { rerunsWithIo } from "./reruns/io.ts";
import { semverWithIo } from "./semver/io/index.ts";
import { testCommands } from "./test-commands/test-commands.ts";
import { testReport } from "./test-report/test-report.ts";
import { staleWithIo } from "./stale/io/index.ts";
import { ticketsWithIo } from "./tickets/io/index.ts";
import { trustWithIo } from "./trust/io.ts";

/** Rules run in this order, and each sees the labels, blockers and reports of those before it. */
export const features: readonly FeatureWithIo<AnyShape>[] = [
  approveWithIo,
  lgtm,
  hold,
  trustWithIo,
  ownersLabels,
  policyFilesWithIo,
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
  gateWithIo,
  mergeWithIo,
];
