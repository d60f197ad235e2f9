import { readBusy } from "../../github/accounts.ts";
import type { Login } from "../../model/people.ts";
import type { Repo } from "../../model/thread.ts";
import { DAY } from "../../model/time.ts";
import { isLogin } from "../../owners/read.ts";
import type { FeatureWithIo } from "../../reconcile/feature-io.ts";
import { cachedMembership, isUser, lookUpAccess } from "../../reconcile/read/people.ts";
import { threadKey } from "../../reconcile/tables.ts";
import { put, remove, type Table, table } from "../../storage/store.ts";
import { upcoming } from "../upcoming.ts";
import { poolOf, shuffled } from "./pick.ts";
import { AUTO_CC, isDue, reviewers } from "./reviewers.ts";
import type { Reviewers } from "./types.ts";

const MAX_CANDIDATES = 100;
/** A request this old is no longer work that anyone is doing. */
const COUNTED_FOR = 90 * DAY;

/** By thread key, across the installation's repositories. */
function openReviews({ installationId }: Repo, login: Login): Table<true> {
  return table("open-reviews", installationId, login);
}

export const reviewersWithIo: FeatureWithIo<Reviewers> = {
  ...reviewers,
  async load(context) {
    const { thread, settings, runtime, repo, github } = context;
    if (!isDue(context) && upcoming(context.events, [AUTO_CC]).length === 0) return undefined;
    const { required, tiers } = poolOf(thread, settings);
    const nearestFirst = [required, ...tiers].flatMap((tier) => shuffled(tier, thread));
    const logins = [...new Set(nearestFirst)]
      .filter((login) => isLogin(login) && isUser(login) && login !== thread.author)
      .slice(0, MAX_CANDIDATES);
    // Before any other await, so that it shares the request for the approvers' access.
    const access = await lookUpAccess(context, logins);
    const accounts = logins.flatMap((login) => {
      const nodeId = access.get(login)?.nodeId;
      return nodeId ? { login, nodeId } : [];
    });
    const asked = settings.skipBusy ? accounts.map(({ login }) => login) : [];
    const busy = await cachedMembership(context, "busy", asked, (missing) =>
      readBusy(github, missing),
    );
    return Promise.all(
      accounts.map(async (account) => ({
        ...account,
        openReviews: await runtime.store.count(openReviews(repo, account.login)),
        isBusy: busy.get(account.login) ?? false,
      })),
    );
  },
  save({ repo, thread, report: { added, removed } }) {
    const key = threadKey({ repoId: repo.id, number: thread.number });
    return {
      changes: [
        ...added.map((login) => put(openReviews(repo, login), key, true, COUNTED_FOR)),
        ...removed.map((login) => remove(openReviews(repo, login), key)),
      ],
    };
  },
};
