import type { PullContext } from "../../model/feature.ts";
import { trust } from "../trust/trust.ts";
import { DEPENDS_ON, type Dependency, type DependsOn } from "./types.ts";

/** `/ok-to-test` covers the dependencies' heads that were known before it, and no later ones. */
export function vouching(context: PullContext): DependsOn["state"]["vouched"] {
  const state = context.of(DEPENDS_ON)?.state;
  const word = context.of(trust)?.state.word;
  if (!state || !word) return undefined;
  if (word.id === state.vouched?.by) return state.vouched;
  return { by: word.id, heads: word.covers ? state.seen : [] };
}

export function markOf({ repo, number, head }: Dependency): string {
  return `${repo.id}#${number}@${head.sha}`;
}

/**
 * The dependency as jobs may check it out, if they may. It is right at any point of a decision, so
 * a command sees the `/ok-to-test` just before it.
 */
export function runnable(context: PullContext, dependency: Dependency): Dependency | undefined {
  if (dependency.isTrusted) return dependency;
  const voucher = context.of(trust)?.state.word?.by;
  const vouched = vouching(context)?.heads.find(({ mark }) => mark === markOf(dependency));
  if (!vouched || !voucher || !context.people.isTrusted(voucher)) return undefined;
  // Whoever owns that repository could push anything to its base afterwards.
  const isForeign = dependency.repo.owner !== context.repo.owner;
  return isForeign ? { ...dependency, base: vouched.base } : dependency;
}
