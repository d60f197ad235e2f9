import { generateKeyPair, type KeyObject } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import yaml from "js-yaml";
import { mountControl } from "./control/index.ts";
import { Deliveries } from "./gateway/deliveries.ts";
import { type Faults, Scoped } from "./gateway/faults.ts";
import { errorResponse, type Services } from "./gateway/gate.ts";
import { mountGit } from "./gateway/git-http.ts";
import { Limits } from "./gateway/limits.ts";
import { mountOAuth, OAUTH_CLIENT } from "./gateway/oauth.ts";
import { Tokens } from "./gateway/tokens.ts";
import { mountGraphql } from "./graphql/index.ts";
import { mountRegistration } from "./registration.ts";
import { mountRest } from "./rest/index.ts";
import { Clock } from "./state/clock.ts";
import { ApiError, NOT_IMPLEMENTED } from "./state/errors.ts";
import { type Manifest, World } from "./state/world.ts";

export interface SandboxOptions {
  /** A free one by default. */
  port?: number;
  /** Until it is set, deliveries fail. */
  webhookUrl?: string;
  /** Delays each of the App's requests. */
  latencyMs?: number;
  /** Epoch milliseconds, for every timestamp that GitHub would give. */
  now?: () => number;
  /** Adds routes of your own, such as pages at the addresses in `html_url`. */
  extend?: (app: Hono, world: World) => void;
}

export interface Sandbox {
  readonly url: string;
  /** What `bowsprit serve` needs in its environment. */
  readonly settings: Record<
    "APP_ID" | "PRIVATE_KEY" | "WEBHOOK_SECRET" | "GITHUB_API_URL",
    string
  > &
    typeof OAUTH_CLIENT;
  webhookUrl: string | undefined;
  /** Resolves once every webhook so far has been answered or has failed. */
  settled(): Promise<void>;
  close(): Promise<void>;
}

const HOST = "127.0.0.1";

/** One key serves every sandbox of a process, since making one is slow. */
let keys: Promise<{ publicKey: KeyObject; privateKey: KeyObject }> | undefined;

async function readManifest(): Promise<Manifest> {
  return yaml.load(
    await readFile(createRequire(import.meta.url).resolve("#root/app.yml"), "utf8"),
  ) as Manifest;
}

function createApp(services: Services, pem: string, extend: SandboxOptions["extend"]): Hono {
  const app = new Hono();
  mountControl(app, services);
  mountGraphql(app, services);
  mountRegistration(app, services.world, pem);
  mountRest(app, services);
  mountGit(app, services);
  mountOAuth(app, services);
  extend?.(app, services.world);
  app.onError(errorResponse);
  app.notFound(({ req }) =>
    errorResponse(
      new ApiError(NOT_IMPLEMENTED, `The sandbox does not implement ${req.method} ${req.path}`),
    ),
  );
  return app;
}

/** Starts an empty simulated GitHub on loopback. */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  keys ??= promisify(generateKeyPair)("rsa", { modulusLength: 2048 });
  const [{ publicKey, privateKey }, manifest] = await Promise.all([keys, readManifest()]);
  // Clients close idle connections first, so none is reset as it is reused.
  const server = createServer({ keepAliveTimeout: 120_000 }).listen(options.port ?? 0, HOST);
  await once(server, "listening");
  const url = `http://${HOST}:${(server.address() as AddressInfo).port}`;
  const directory = mkdtempSync(join(tmpdir(), "bowsprit-sandbox-"));
  const clock = new Clock(options.now ?? Date.now);
  const faults = new Scoped<Faults>();
  const deliveries = new Deliveries(clock, faults);
  deliveries.url = options.webhookUrl;
  const world = new World({ url, directory, clock, manifest, deliveries });
  const services = {
    world,
    faults,
    tokens: new Tokens(world, publicKey),
    limits: new Limits(clock),
    requests: [],
    latencyMs: options.latencyMs ?? 0,
  };
  const pem = privateKey.export({ type: "pkcs1", format: "pem" }).toString();
  // The App may share this process, so the global Request and Response are left alone.
  const listener = getRequestListener(createApp(services, pem, options.extend).fetch, {
    overrideGlobalObjects: false,
  });
  server.on("request", (request, response) => void listener(request, response));
  return {
    url,
    settings: {
      APP_ID: String(world.app.id),
      PRIVATE_KEY: pem,
      WEBHOOK_SECRET: deliveries.secret,
      GITHUB_API_URL: world.apiUrl,
      ...OAUTH_CLIENT,
    },
    get webhookUrl() {
      return deliveries.url;
    },
    set webhookUrl(address) {
      deliveries.url = address;
    },
    settled: () => deliveries.settled(),
    close: () => shutDown(server, world, directory),
  };
}

async function shutDown(server: Server, world: World, directory: string): Promise<void> {
  world.deliveries.close();
  const closed = new Promise((resolve) => server.close(resolve));
  server.closeAllConnections();
  await closed;
  for (const { git } of [...world.repos.values(), ...world.formerNames.values()])
    await git.exclusive(() => git.close());
  await rm(directory, { recursive: true, force: true, maxRetries: 3 });
}
