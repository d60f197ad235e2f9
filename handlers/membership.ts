import type { Probot } from "probot";
import { forgetMembership } from "../src/reconcile/read/people.ts";
import type { Runtime } from "../src/reconcile/runtime.ts";

export function handleMembership(probot: Probot, { store }: Runtime): void {
  probot.on(["member", "membership", "organization"], async ({ payload: { installation } }) => {
    if (installation) await store.write([forgetMembership(installation.id)]);
  });
}
