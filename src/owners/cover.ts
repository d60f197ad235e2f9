import { createHash } from "node:crypto";
import type { Owners } from "./owners.ts";

/** Names that the search may look at. A count, not a time, so that every run gives one answer. */
const SEARCH_BUDGET = 1_000_000;
/** Small enough to decide only between people who are equally near. */
const SPREAD = 1e-6;

/** Who may approve one path, as ascending ranks: 0 is the most preferred person. */
type Need = readonly number[];

/**
 * The fewest people who between them meet every need, sorted; among sets of that size, the most
 * preferred (lowest number first). A need that names nobody is left out. Past the search's budget
 * the answer is the best found so far, and never worse than the greedy one.
 */
export function fewestApprovers(
  needs: readonly (readonly string[])[],
  preference: (login: string) => number,
): string[] {
  const distinct = [...new Map(needs.map((need) => [need.join(), need])).values()];
  const people = withoutTwins(distinct, preference);
  const ranks = new Map(people.map((login, rank) => [login, rank]));
  const ranked = distinct
    .map((need) =>
      [...new Set(need)].flatMap((login) => ranks.get(login) ?? []).sort((a, b) => a - b),
    )
    .filter((need) => need.length > 0)
    .sort((a, b) => a.length - b.length);
  const chosen = new Set(bestCover(ranked, people.length));
  return people.filter((_, rank) => chosen.has(rank)).sort();
}

/** The fewest eligible people to ask: the nearest owners first, and among equals by `seed`. */
export function suggestApprovers(
  owners: Owners,
  uncoveredPaths: Iterable<string>,
  { seed, eligible }: { seed: number; eligible: (login: string) => boolean },
): string[] {
  const distinct = new Map<string, string[][]>();
  for (const path of uncoveredPaths) {
    const tiers = owners.approverTiersOf(path);
    distinct.set(tiers.join(" "), tiers);
  }
  const distances = new Map<string, { sum: number; count: number }>();
  const needs = [...distinct.values()].map((tiers) => {
    const need = new Set<string>();
    for (const [distance, tier] of tiers.entries()) {
      for (const login of tier.filter((name) => !need.has(name) && eligible(name))) {
        const { sum, count } = distances.get(login) ?? { sum: 0, count: 0 };
        distances.set(login, { sum: sum + distance, count: count + 1 });
        need.add(login);
      }
    }
    return [...need];
  });
  return fewestApprovers(needs, (login) => {
    const { sum, count } = distances.get(login) ?? { sum: 0, count: 1 };
    const draw = createHash("sha256").update(`${seed} ${login}`).digest().readUInt32BE() / 2 ** 32;
    return sum / count + draw * SPREAD;
  });
}

/** Everyone in order of preference, keeping only the first of those who meet the same needs. */
function withoutTwins(
  needs: readonly (readonly string[])[],
  preference: (login: string) => number,
): string[] {
  const met = new Map<string, string>();
  for (const [index, need] of needs.entries()) {
    for (const login of need) met.set(login, `${met.get(login) ?? ""} ${index}`);
  }
  const ordered = [...met]
    .map(([login, signature]) => ({ login, signature, order: preference(login) }))
    .sort((a, b) => a.order - b.order || (a.login < b.login ? -1 : 1));
  const firsts = new Map<string, string>();
  for (const { login, signature } of ordered)
    if (!firsts.has(signature)) firsts.set(signature, login);
  return [...firsts.values()];
}

/** Branch and bound, starting from the greedy cover. */
function bestCover(needs: readonly Need[], people: number): number[] {
  // One more person costs more than any choice of ranks can save.
  const cost = (cover: readonly number[]): number =>
    cover.reduce((sum, rank) => sum + people * people + rank, 0);
  let best = greedyCover(needs, people);
  let budget = SEARCH_BUDGET;
  const search = (open: readonly Need[], chosen: readonly number[]): void => {
    budget -= open.reduce((sum, need) => sum + need.length, chosen.length);
    if (cost(chosen) + cost(lowerBound(open)) >= cost(best)) return;
    if (open.length === 0) best = [...chosen];
    let left = open;
    for (const rank of open[0] ?? []) {
      if (budget < 0 || left[0]?.length === 0) return;
      search(
        left.filter((need) => !need.includes(rank)),
        [...chosen, rank],
      );
      // Every cover with this person has now been tried.
      left = left.map((need) => need.filter((other) => other !== rank));
      left = left.toSorted((a, b) => a.length - b.length);
      budget -= left.length;
    }
  };
  search(needs, []);
  return best;
}

/** Needs that share nobody take one person each, at best their most preferred. */
function lowerBound(needs: readonly Need[]): number[] {
  const seen = new Set<number>();
  const cheapest: number[] = [];
  for (const need of needs) {
    if (need.some((rank) => seen.has(rank))) continue;
    for (const rank of need) seen.add(rank);
    cheapest.push(need[0] ?? 0);
  }
  return cheapest;
}

function greedyCover(needs: readonly Need[], people: number): number[] {
  const openNeeds = Array.from({ length: people }, () => new Set<Need>());
  for (const need of needs) for (const rank of need) openNeeds[rank]?.add(need);
  const cover: number[] = [];
  for (let open = needs.length; open > 0;) {
    const most = openNeeds.reduce((best, next) => (next.size > best.size ? next : best));
    cover.push(openNeeds.indexOf(most));
    open -= most.size;
    for (const need of most) for (const rank of need) openNeeds[rank]?.delete(need);
  }
  return cover;
}
