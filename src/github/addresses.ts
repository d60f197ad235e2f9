import { BlockList, isIPv4 } from "node:net";

export const WEBHOOK_PATH = "/api/github/webhooks";

const PRIVATE = new BlockList();
PRIVATE.addSubnet("10.0.0.0", 8);
PRIVATE.addSubnet("172.16.0.0", 12);
PRIVATE.addSubnet("192.168.0.0", 16);

/** github.com and ghe.com keep their API on a host of its own, and Enterprise Server under a path. */
function isCloud({ hostname }: URL): boolean {
  return /(^|\.)github\.com$|\.ghe\.com$/.test(hostname);
}

function isLoopback({ hostname }: URL): boolean {
  return /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(hostname);
}

/** The API of the GitHub that any of its addresses belongs to. */
export function apiUrlOf(address: string): string {
  const url = new URL(address);
  if (!isCloud(url)) return `${url.origin}/api/v3`;
  return `https://api.${url.hostname.replace(/^(api|www)\./, "")}`;
}

/** `https://github.com`, `https://HOST` or `https://NAME.ghe.com`. */
export function webUrlOf(apiUrl: string): string {
  return apiUrl.endsWith("/api/v3")
    ? apiUrl.slice(0, -"/api/v3".length)
    : apiUrl.replace("://api.", "://");
}

/** Where an organization's Apps are managed or, without one, the visitor's own. */
export function appsPage(apiUrl: string, organization?: string): string {
  return `${webUrlOf(apiUrl)}${organization ? `/organizations/${organization}` : ""}/settings/apps`;
}

/** True only where the address alone shows that GitHub's webhooks cannot get there. */
export function isOutOfReach(webhookUrl: string, apiUrl: string): boolean {
  const [target, github] = [new URL(webhookUrl), new URL(apiUrl)];
  if (isLoopback(target)) return !isLoopback(github);
  return isCloud(github) && isIPv4(target.hostname) && PRIVATE.check(target.hostname);
}
