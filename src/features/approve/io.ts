import { changedPaths } from "../../model/thread.ts";
import { DAY } from "../../model/time.ts";
import { isLogin } from "../../owners/read.ts";
import type { FeatureWithIo } from "../../reconcile/feature-io.ts";
import { lookUpAccess } from "../../reconcile/read/people.ts";
import { digest } from "../../text/digest.ts";
import { approve } from "./approve.ts";
import type { Approve } from "./types.ts";

const MAX_CANDIDATES = 100;

export const approveWithIo: FeatureWithIo<Approve> = {
  ...approve,
  /** OWNERS files go stale, and someone who has left is no one to ask. */
  async load(context) {
    const { thread, state, runtime } = context;
    const tiers = changedPaths(thread.revision.diff).map((path) =>
      thread.policy.owners.approverTiersOf(path),
    );
    const nearestFirst = new Set([...tiers.flatMap(([nearest = []]) => nearest), ...tiers.flat(2)]);
    const candidates = [...nearestFirst].filter(isLogin).slice(0, MAX_CANDIDATES);
    const candidatesDigest = digest(candidates);
    const known = state.outsiders;
    if (known?.candidatesDigest === candidatesDigest && runtime.now() - known.at < DAY)
      return known;
    const access = await lookUpAccess({ ...context, isFinal: false }, candidates);
    const logins = candidates.filter((login) => access.get(login)?.permission === "none");
    return { logins, candidatesDigest, at: runtime.now() };
  },
};
