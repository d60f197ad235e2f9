import type { GitHub } from "./client.ts";
import { undefinedIfMissing } from "./errors.ts";

export async function listInstallationIds(asApp: GitHub): Promise<number[]> {
  const ids = [];
  for await (const page of asApp.pages<{ id: number }[]>("GET /app/installations")) {
    ids.push(...page.map(({ id }) => id));
  }
  return ids;
}

/** Undefined once the App is uninstalled. */
export async function readInstallation(
  asApp: GitHub,
  id: number,
): Promise<{ createdAt: number; isSuspended: boolean } | undefined> {
  const found = await asApp
    .rest<{ created_at: string; suspended_at: string | null }>(
      "GET /app/installations/{installation_id}",
      { installation_id: id },
    )
    .catch(undefinedIfMissing);
  return (
    found && { createdAt: Date.parse(found.created_at), isSuspended: Boolean(found.suspended_at) }
  );
}
