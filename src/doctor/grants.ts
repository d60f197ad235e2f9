import type { Grants, Installation, Registration } from "../github/registration.ts";
import { readManifest } from "../setup/manifest.ts";
import { fail, ok, type Verdict } from "./finding.ts";

const LEVELS = ["read", "write", "admin"];

/** GitHub leaves these out of an installation on a personal account. */
const ORGANIZATION_ONLY = ["members", "member", "membership", "organization"];

function missingPermissions({ permissions }: Grants, exempt: string[] = []): string[] {
  return Object.entries(readManifest().default_permissions)
    .filter(([name]) => !exempt.includes(name))
    .filter(([name, level]) => LEVELS.indexOf(permissions[name] ?? "") < LEVELS.indexOf(level))
    .map(([name, level]) => `${name}: ${level}`);
}

function missingEvents({ events, permissions }: Grants, exempt: string[] = []): string[] {
  // GitHub sends these to an App that can write checks, whether or not it lists them.
  const implied = permissions.checks === "write" ? ["check_run", "check_suite"] : [];
  const covered = [...events, ...implied, ...exempt];
  return readManifest().default_events.filter((name) => !covered.includes(name));
}

export function checkPermissions(app: Registration, settingsPage: string): Verdict {
  const missing = missingPermissions(app);
  if (missing.length === 0) return ok("The App has every permission in app.yml.");
  return fail(`The App lacks ${missing.join(", ")}.`, `Add them at ${settingsPage}/permissions`);
}

export function checkEvents(app: Registration, settingsPage: string): Verdict {
  const missing = missingEvents(app);
  if (missing.length === 0) return ok("The App gets every event in app.yml.");
  return fail(
    `The App does not get ${missing.join(", ")}.`,
    `Subscribe to them at ${settingsPage}/permissions`,
  );
}

function installationProblem(installation: Installation): Verdict | undefined {
  const { account, html_url: page, suspended_at } = installation;
  const name = `The installation on ${account?.login ?? account?.slug}`;
  if (suspended_at) return fail(`${name} is suspended.`, `Unsuspend it at ${page}`);
  const exempt = account?.type === "User" ? ORGANIZATION_ONLY : [];
  const missing = [
    ...missingPermissions(installation, exempt),
    ...missingEvents(installation, exempt).map((event) => `the ${event} event`),
  ];
  if (missing.length === 0) return undefined;
  return fail(
    `${name} lacks ${missing.join(", ")}.`,
    `Once the App asks for them, an owner accepts the request at ${page}`,
  );
}

export function checkInstallations(app: Registration, installations: Installation[]): Verdict[] {
  if (installations.length === 0) {
    return [
      fail("The App is installed nowhere.", `Install it at ${app.html_url}/installations/new`),
    ];
  }
  const problems = installations.flatMap((one) => installationProblem(one) ?? []);
  const names = installations.map(({ account }) => account?.login ?? account?.slug);
  return problems.length > 0 ? problems : [ok(`Installed in full on ${names.join(", ")}.`)];
}
