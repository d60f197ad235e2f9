import { appsPage, WEBHOOK_PATH } from "../github/addresses.ts";
import { readManifest } from "./manifest.ts";

const INDENT = " ".repeat(7);

function wrapped(items: string[]): string {
  return INDENT + items.join(", ").replace(/(.{60,}?,) /g, `$1\n${INDENT}`);
}

export function byHand({ apiUrl }: { apiUrl: string }): string {
  const { default_permissions: permissions, default_events: events } = readManifest();
  return `To get credentials by hand:

  1. Create a GitHub App at ${appsPage(apiUrl)}/new
     or at ${appsPage(apiUrl, "YOUR-ORG")}/new.
  2. Set its webhook URL to https://YOUR-HOST${WEBHOOK_PATH} and choose a webhook secret.
  3. Give it the permissions in app.yml:
${wrapped(Object.entries(permissions).map(([name, level]) => `${name}: ${level}`))}
     and subscribe it to the events:
${wrapped(events)}
  4. On the App's page, note the App ID and generate a private key. Install the App on your repositories.
  5. Set APP_ID, PRIVATE_KEY_PATH (or PRIVATE_KEY) and WEBHOOK_SECRET, and start again.

To try Bowsprit without GitHub, run 'bowsprit demo' ('npm run demo' in a checkout).`;
}
