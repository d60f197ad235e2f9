import { constants, existsSync, readFileSync } from "node:fs";
import { access, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseEnv } from "node:util";

type Variables = Record<string, string | undefined>;

/** The data folder is often inside a checkout, one `git add .` away from being published. */
const IGNORED = "/.gitignore\n/access.json\n/credentials.env*\n/embedded\n";

export function credentialsFile(dataDir: string): string {
  return join(dataDir, "credentials.env");
}

/** The environment wins. If it names another App, nothing that was saved applies. */
export function withSavedCredentials(env: Variables, dataDir: string): Variables {
  const file = credentialsFile(dataDir);
  if (!existsSync(file)) return env;
  const saved: Variables = parseEnv(new TextDecoder().decode(readFileSync(file)));
  if (env.APP_ID && Number(env.APP_ID) !== Number(saved.APP_ID)) return env;
  if (env.PRIVATE_KEY_PATH) delete saved.PRIVATE_KEY;
  return { ...saved, ...env };
}

/** GitHub shows the secrets once, so there must be a place for them before they are asked for. */
export async function prepareToSave(dataDir: string): Promise<void> {
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    await access(dataDir, constants.W_OK);
    if (existsSync(credentialsFile(dataDir))) throw new Error("move credentials.env away first");
    const ignoreFile = join(dataDir, ".gitignore");
    if (!existsSync(ignoreFile)) await writeFile(ignoreFile, IGNORED);
  } catch (error) {
    const reason = (error as Error).message;
    throw new Error(`Set-up cannot save credentials in ${dataDir} (BOWSPRIT_DATA_DIR): ${reason}`);
  }
}

/** The file appears whole, for its owner alone, and never in place of another App's. */
export async function saveCredentials(dataDir: string, variables: Variables): Promise<void> {
  const lines = Object.entries(variables).flatMap(([name, value]) =>
    value ? `${name}=${value}\n` : [],
  );
  const draft = `${credentialsFile(dataDir)}.new`;
  await prepareToSave(dataDir);
  await rm(draft, { force: true });
  await writeFile(draft, lines.join(""), { mode: 0o600, flush: true });
  await rename(draft, credentialsFile(dataDir));
}
