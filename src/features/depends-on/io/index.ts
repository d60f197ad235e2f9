import { isDeepStrictEqual } from "node:util";
import { People } from "../../../model/people.ts";
import type { ThreadRef } from "../../../model/thread.ts";
import { DAY } from "../../../model/time.ts";
import type { FeatureWithIo, LoadContext } from "../../../reconcile/feature-io.ts";
import { lookUpStandings } from "../../../reconcile/read/people.ts";
import { threadKey } from "../../../reconcile/tables.ts";
import { put, type Table, table } from "../../../storage/store.ts";
import { digest } from "../../../text/digest.ts";
import { trustedApps } from "../../trust/settings.ts";
import { dependsOn } from "../depends-on.ts";
import { parseDependsOn } from "../lines.ts";
import type { Dependency, DependsOn, Published } from "../types.ts";
import { PUBLISHED_TTL, published } from "./published.ts";
import { keyOf, resolve } from "./resolve.ts";

/** A dependent renews its row at every run, and it runs at least every few minutes. */
const DEPENDENT_TTL = DAY;

function dependentsOf(key: string): Table<ThreadRef> {
  return table("dependents", key);
}

async function loadDependencies(
  context: LoadContext<DependsOn>,
): Promise<Pick<DependsOn["data"], "all" | "unresolved" | "unready">> {
  const { runtime, repo: home, thread, config } = context;
  const { pulls, unresolved } = await resolve(context);
  if (pulls.length === 0) return { all: [], unresolved, unready: [] };
  const [standings, told, self] = await Promise.all([
    lookUpStandings(
      context,
      pulls.flatMap((pull) => (pull.state === "open" ? pull.author : [])),
    ),
    runtime.store.getMany(published, pulls.map(keyOf)),
    runtime.app.login(),
  ]);
  const people = new People(standings, trustedApps(config));
  const current = pulls.map(({ head }, index) =>
    told[index]?.head === head.sha ? told[index] : undefined,
  );
  const isChosenByMembers =
    (thread.author === self || context.people.isTrusted(thread.author)) &&
    pulls.every(({ state, author }) => state !== "open" || people.isTrusted(author));
  const all = pulls.map(({ body: _body, ...pull }, index): Dependency => {
    // Another organization's word, or its backport, counts for nothing in this one's CI.
    const isTrustedAtHome =
      pull.repo.owner === home.owner && (pull.author === self || current[index]?.mayRun);
    // Its base runs too, so an outsider must not be the one who chose another owner's repository.
    const isWellChosen = pull.repo.owner === home.owner || isChosenByMembers;
    const isTrusted = isWellChosen && (people.isTrusted(pull.author) || Boolean(isTrustedAtHome));
    return { ...pull, isTrusted };
  });
  return {
    all,
    unresolved,
    unready: all.filter(({ isInCycle }, index) => isInCycle && !current[index]?.isReady),
  };
}

export const dependsOnWithIo: FeatureWithIo<DependsOn> = {
  ...dependsOn,
  async load(context) {
    const { store } = context.runtime;
    const key = keyOf({ repo: context.repo, number: context.thread.number });
    const [dependencies, dependents, own] = await Promise.all([
      loadDependencies(context),
      store.list(dependentsOf(key)),
      store.get(published, key),
    ]);
    return { ...dependencies, dependents: dependents.map(({ value }) => value), published: own };
  },

  save({ repo, thread, data, report, decision, isShadow }) {
    const ref = { repoId: repo.id, number: thread.number };
    const now: Published = {
      head: thread.head.sha,
      mayRun: report.mayRun,
      isReady: !isShadow && decision.blockers.every(({ kind }) => kind === "cycle"),
      isInCycle:
        thread.state === "merged"
          ? Boolean(data.published?.isInCycle)
          : data.all.some(({ isInCycle }) => isInCycle),
      digest: digest([thread.state, thread.base.ref, parseDependsOn(thread.body, repo)]),
    };
    const changes = data.all
      .filter(({ state }) => state !== "merged")
      .map((dependency) =>
        put(dependentsOf(keyOf(dependency)), threadKey(ref), ref, DEPENDENT_TTL),
      );
    if (isDeepStrictEqual(now, data.published)) return { changes };
    return {
      changes: [...changes, put(published, threadKey(ref), now, PUBLISHED_TTL)],
      notify: data.dependents.map((dependent) => ({ ref: dependent, fact: { kind: "refresh" } })),
    };
  },
};
