import { avatarUrl } from "../json/accounts.ts";
import type { Account, App, Team } from "../state/types.ts";
import {
  type Fields,
  type Mutations,
  nodeFields,
  own,
  refuseArguments,
  type Types,
} from "./resolver.ts";

const account: Fields<Account> = {
  ...nodeFields,
  // A person may have the login that a bot has here, so only the id or the type tells them apart.
  login: ({ login }) => login.replace(/\[bot\]$/, ""),
  url: ({ world, login }) => `${world.url}/${encodeURIComponent(login)}`,
  avatarUrl,
};

const user: Fields<Account> = {
  ...account,
  ...own("login"),
  status: ({ status }) => status ?? null,
};

const organization: Fields<Account> = {
  ...account,
  team: ({ teams }, { slug }: { slug: string }) => teams.get(slug.toLowerCase()) ?? null,
};

const app: Fields<App> = { ...nodeFields, ...own("slug"), name: ({ slug }) => slug };

const team: Fields<Team> = {
  ...nodeFields,
  ...own("slug"),
  name: ({ slug }) => slug,
  combinedSlug: ({ org, slug }) => `${org.login}/${slug}`,
  organization: ({ org }) => org,
};

export const accountMutations: Mutations = {
  changeUserStatus(
    { limitedAvailability, ...others }: { limitedAvailability: boolean },
    { caller },
  ) {
    refuseArguments("changeUserStatus", others);
    caller.account.status = { indicatesLimitedAvailability: limitedAvailability };
    return { status: caller.account.status };
  },
};

export const accountTypes: Types = {
  User: user,
  Organization: organization,
  Bot: account,
  App: app,
  Team: team,
};
