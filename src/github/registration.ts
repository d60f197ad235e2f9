import { PlainOctokit } from "./app.ts";
import { GitHub } from "./client.ts";

export interface Grants {
  permissions: Record<string, string>;
  events: string[];
}

/** An enterprise, which can also own or install an App, has a slug in place of a login. */
export interface Account {
  login?: string;
  slug?: string;
  type?: string;
}

export interface Registration extends Grants {
  id: number;
  slug: string;
  html_url: string;
  owner: Account;
}

export interface NewApp extends Registration {
  pem: string;
  webhook_secret: string;
  client_id: string;
  client_secret: string;
}

export interface Installation extends Grants {
  account: Account | null;
  html_url: string;
  suspended_at: string | null;
}

export interface WebhookConfig {
  url?: string;
  content_type?: string;
  /** Masked. */
  secret?: string;
  insecure_ssl?: string | number;
}

export interface Delivery {
  delivered_at: string;
  status: string;
  status_code: number;
}

/** A client that is not the App: a person's, by their token, or nobody's. */
export function clientOutsideApp(apiUrl: string, token?: string): GitHub {
  const connect = (): InstanceType<typeof PlainOctokit> =>
    new PlainOctokit({ baseUrl: apiUrl, auth: token ? { token } : {} });
  return new GitHub({ connect, graphqlUrl: "", now: Date.now });
}

/** Ends the manifest flow. A code works once. */
export function convertManifest(apiUrl: string, code: string): Promise<NewApp> {
  return clientOutsideApp(apiUrl).rest("POST /app-manifests/{code}/conversions", { code });
}

export function readRegistration(asApp: GitHub): Promise<Registration> {
  return asApp.rest("GET /app");
}

export async function listInstallations(asApp: GitHub): Promise<Installation[]> {
  return (await Array.fromAsync(asApp.pages<Installation[]>("GET /app/installations"))).flat();
}

export function readWebhookConfig(asApp: GitHub): Promise<WebhookConfig> {
  return asApp.rest("GET /app/hook/config");
}

/** Newest first. */
export function latestDeliveries(asApp: GitHub): Promise<Delivery[]> {
  return asApp.rest("GET /app/hook/deliveries", { per_page: 100 });
}
