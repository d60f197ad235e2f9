import { serve } from "../service/serve.ts";
import { readSettings } from "../service/settings.ts";
import { subcommand } from "./command.ts";
import { onShutdown } from "./shutdown.ts";

const HELP = `Its settings come from the environment; docs/operating.md lists them all.

Example:
  APP_ID=1234 PRIVATE_KEY_PATH=app.pem WEBHOOK_SECRET=... bowsprit serve`;

export async function run(args: string[]): Promise<void> {
  subcommand("serve", "Run the App. Webhooks arrive at /api/github/webhooks.", HELP).parse(args, {
    from: "user",
  });
  const app = await serve(readSettings(process.env));
  onShutdown(() => app.close());
}
