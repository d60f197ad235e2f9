import { Option } from "commander";
import type { Role } from "../service/server.ts";
import { subcommand } from "./command.ts";
import { onShutdown } from "./shutdown.ts";

const HELP = `Without credentials it prints the address of a page that creates the GitHub App.
Its settings come from the environment; docs/operating.md lists them all.

Examples:
  bowsprit serve
  APP_ID=1234 PRIVATE_KEY_PATH=app.pem WEBHOOK_SECRET=... bowsprit serve
  REDIS_URL=redis://localhost bowsprit serve --role worker`;

export async function run(args: string[]): Promise<void> {
  const roles = "web takes webhooks and serves pages, worker does the work; both need REDIS_URL";
  const { role } = subcommand("serve", "Run the App. Webhooks go to /api/github/webhooks.", HELP)
    .addOption(new Option("--role <ROLE>", roles).choices(["all", "web", "worker"]).default("all"))
    .parse(args, { from: "user" })
    .opts<{ role: Role }>();
  const { keepHeapSmall, letHeapGrowUnderLoad } = await import("../service/heap.ts");
  keepHeapSmall();
  const { serve } = await import("../service/serve.ts");
  const service = await serve(process.env, role);
  letHeapGrowUnderLoad();
  onShutdown(service.close);
  await service.failure;
}
