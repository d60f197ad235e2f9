import { readConfigFiles } from "../github/config-files.ts";
import { GitHubError, undefinedIfMissing } from "../github/errors.ts";
import { hasRecentTideStatus } from "../github/open-pulls.ts";
import { readDefaultBranch } from "../github/protection.ts";
import {
  clientOutsideApp,
  latestDeliveries,
  listInstallations,
  type Registration,
  readRegistration,
  readWebhookConfig,
} from "../github/registration.ts";
import type { RepoName } from "../github/repository.ts";
import { fullName, type RepoRef } from "../model/thread.ts";
import { isInShadow } from "../reconcile/read/repo.ts";
import type { Runtime } from "../reconcile/runtime.ts";
import { repos } from "../reconcile/tables.ts";
import { readOnlyRuntime } from "../service/runtime.ts";
import { type Environment, isFirstRun, readOptions, readSettings } from "../service/settings.ts";
import type { StorageAccess } from "../service/store-access.ts";
import { appsPage, webUrlOf } from "../github/addresses.ts";
import { checkBranch } from "./branch.ts";
import { examine, type Finding, fail, ok, reasonOf, type Verdict } from "./finding.ts";
import { checkEvents, checkInstallations, checkPermissions } from "./grants.ts";
import { checkGit, checkStorage } from "./machine.ts";
import { checkDeliveries, checkWebhook } from "./webhooks.ts";

export interface Target extends RepoName {
  /** The default branch, if not given. */
  branch?: string;
}

/** Writes nothing to GitHub. */
export async function diagnose(env: Environment, target?: Target): Promise<Finding[]> {
  const { verdict, storage } = await checkStorage(readOptions(env));
  try {
    return [
      { check: "storage", ...verdict },
      { check: "git", ...(await checkGit()) },
      ...(await checkGitHub(env, storage, target)),
    ];
  } finally {
    await storage?.close();
  }
}

async function checkGitHub(
  env: Environment,
  storage: StorageAccess | undefined,
  target: Target | undefined,
): Promise<Finding[]> {
  let runtime: Runtime;
  let app: Registration;
  try {
    runtime = readOnlyRuntime(readSettings(env), storage?.store);
    app = await readRegistration(runtime.app.asApp);
  } catch (error) {
    return [{ check: "credentials", ...credentialsProblem(env, error) }];
  }
  const { settings } = runtime;
  const { asApp } = runtime.app;
  const organization = app.owner.type === "Organization" ? app.owner.login : undefined;
  const page = `${appsPage(settings.apiUrl, organization)}/${app.slug}`;
  const findings = await Promise.all([
    examine("installations", `${page}/installations`, async () =>
      checkInstallations(app, await listInstallations(asApp)),
    ),
    examine("webhook", page, async () => {
      const config = await readWebhookConfig(asApp).catch(undefinedIfMissing);
      return checkWebhook(config ?? {}, settings, page);
    }),
    examine("deliveries", `${page}/advanced`, async () =>
      checkDeliveries(await latestDeliveries(asApp), `${page}/advanced`),
    ),
    target ? checkRepo(runtime, app, target) : [],
  ]);
  return [
    { check: "credentials", ...ok(`Signed in to ${settings.apiUrl} as ${app.slug}.`) },
    { check: "permissions", ...checkPermissions(app, page) },
    { check: "events", ...checkEvents(app, page) },
    ...findings.flat(),
  ];
}

function credentialsProblem(env: Environment, error: unknown): Verdict {
  const options = readOptions(env);
  if (isFirstRun(options)) {
    const detail = `There are none in the environment or in ${options.dataDir}.`;
    return fail(detail, "Run 'bowsprit serve', which creates the App or says how to.");
  }
  if (!(error instanceof GitHubError)) return fail(reasonOf(error), "Correct that, and try again.");
  const fix = [401, 404].includes(error.status)
    ? `Check that APP_ID and the private key belong to one App at ${options.apiUrl}, and that this machine's clock is right.`
    : `Check the network, and that GITHUB_API_URL is right: ${options.apiUrl}`;
  return fail(error.summary, fix);
}

async function checkRepo(runtime: Runtime, app: Registration, target: Target): Promise<Finding[]> {
  const { apiUrl, appId, env } = runtime.settings;
  const installPage = `${app.html_url}/installations/new`;
  let branchFindings: Finding[] = [];
  const findings = await examine("repository", installPage, async () => {
    const repo = await runtime.app.findRepo(target).catch(undefinedIfMissing);
    if (!repo) {
      const detail = `The App is not installed on ${fullName(target)}, or there is no such repository.`;
      return fail(detail, `Check the name, or add the repository at ${installPage}`);
    }
    const github = runtime.app.installation(repo.installationId);
    const adminToken = env.BOWSPRIT_ADMIN_TOKEN;
    branchFindings = await checkBranch({
      github,
      rulesReader: adminToken ? clientOutsideApp(apiUrl, adminToken) : github,
      repo,
      name: target.branch ?? (await readDefaultBranch(github, repo)),
      appId,
      isShadow: () => isShadowed(runtime, repo),
      rulesPage: `${webUrlOf(apiUrl)}/${fullName(repo)}/settings/rules`,
    });
    return ok(`The App is installed on ${fullName(repo)}.`);
  });
  return [...findings, ...branchFindings];
}

/** Asks GitHub, as the App may not have read this repository yet. */
async function isShadowed(runtime: Runtime, repo: RepoRef): Promise<boolean> {
  const github = runtime.app.installation(repo.installationId);
  const row = await runtime.store.get(repos, String(repo.id));
  const configFiles = await readConfigFiles(github, repo);
  const isProwAtWork = row?.isProwAtWork ?? (await hasRecentTideStatus(github, repo));
  const config = runtime.configReader.effective(configFiles, row?.lastValidConfigFiles);
  return isInShadow(runtime, { owner: repo.owner, isProwAtWork }, config);
}
