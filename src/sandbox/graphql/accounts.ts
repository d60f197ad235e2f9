import { avatarUrl } from "../json/accounts.ts";
import type { Account, App, Team } from "../state/types.ts";
import { type Fields, nodeFields, own, type Types } from "./resolver.ts";

const account: Fields<Account> = {
  ...nodeFields,
  // A person may have the login that a bot has here, so only the id or the type tells them apart.
  login: ({ login }) => login.replace(/\[bot\]$/, ""),
  url: ({ world, login }) => `${world.url}/${encodeURIComponent(login)}`,
  avatarUrl,
};

const app: Fields<App> = { ...nodeFields, ...own("slug"), name: ({ slug }) => slug };

const team: Fields<Team> = {
  ...nodeFields,
  ...own("slug"),
  name: ({ slug }) => slug,
  combinedSlug: ({ org, slug }) => `${org.login}/${slug}`,
  organization: ({ org }) => org,
};

export const accountTypes: Types = {
  User: { ...account, ...own<Account>("login") },
  Organization: account,
  Bot: account,
  App: app,
  Team: team,
};
