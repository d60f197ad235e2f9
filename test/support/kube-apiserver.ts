import { type ChildProcess, spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request as httpsRequest } from "node:https";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const START_TIMEOUT_MS = 120_000;

export interface KubeApiServer {
  url: string;
  /** A bearer token that may do anything. */
  token: string;
  /** The certificate to trust, in PEM, and the file that holds it. */
  ca: string;
  caFile: string;
  request(method: string, path: string, body?: unknown): Promise<{ status: number; body }>;
  stop(): Promise<void>;
}

/** Starts etcd and kube-apiserver from PATH, on loopback. There are no controllers and no nodes. */
export async function startKubeApiServer(): Promise<KubeApiServer> {
  const folder = mkdtempSync(join(tmpdir(), "bowsprit-kube-"));
  const [clientPort, peerPort, port] = await freePorts(3);
  const [url, token] = [`https://127.0.0.1:${port}`, randomUUID()];
  const caFile = join(folder, "certs/apiserver.crt");
  const programs = [
    launch("etcd", etcdFlags(folder, clientPort, peerPort)),
    launch("kube-apiserver", apiServerFlags(folder, clientPort, port, token)),
  ];
  const stop = async () => {
    await Promise.all(programs.map((program) => program.stop()));
    rmSync(folder, { recursive: true, force: true });
  };
  for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline; await sleep(200)) {
    if (programs.some((program) => program.hasEnded())) break;
    if (!existsSync(caFile)) continue;
    const ca = readFileSync(caFile, "utf8");
    const request = (method, path, body?) => send(url + path, method, body, token, ca);
    const replies = ["/readyz", "/api/v1/namespaces/default"].map((path) => request("GET", path));
    const isReady = await Promise.all(replies).then(
      (all) => all.every(({ status }) => status === 200),
      () => false,
    );
    if (isReady) return { url, token, ca, caFile, request, stop };
  }
  await stop();
  const logs = programs.map((program) => program.log()).join("\n");
  throw new Error(`kube-apiserver did not start. Is .ci/install-services sourced?\n${logs}`);
}

function etcdFlags(folder, clientPort, peerPort) {
  const [client, peer] = [clientPort, peerPort].map((port) => `http://127.0.0.1:${port}`);
  return [
    `--data-dir=${join(folder, "etcd")}`,
    `--listen-client-urls=${client}`,
    `--advertise-client-urls=${client}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
    "--unsafe-no-fsync",
  ];
}

function apiServerFlags(folder, etcdPort, port, token) {
  const [keyFile, tokenFile] = [join(folder, "accounts.key"), join(folder, "tokens.csv")];
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  writeFileSync(keyFile, privateKey.export({ type: "pkcs1", format: "pem" }));
  writeFileSync(tokenFile, `${token},admin,admin,system:masters\n`);
  return [
    `--etcd-servers=http://127.0.0.1:${etcdPort}`,
    `--secure-port=${port}`,
    `--cert-dir=${join(folder, "certs")}`,
    `--token-auth-file=${tokenFile}`,
    `--service-account-key-file=${keyFile}`,
    `--service-account-signing-key-file=${keyFile}`,
    `--service-account-issuer=https://127.0.0.1:${port}`,
    "--service-cluster-ip-range=10.0.0.0/24",
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    "--endpoint-reconciler-type=none",
    "--authorization-mode=RBAC",
    // No controller is there to create the default service account.
    "--disable-admission-plugins=ServiceAccount",
  ];
}

function launch(command: string, flags: string[]) {
  const child: ChildProcess = spawn(command, flags, { stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  let hasEnded = false;
  child.stderr?.on("data", (chunk) => (log = (log + chunk).slice(-2000)));
  child.on("error", (error) => (log += error.message));
  const ended = new Promise((resolve) => child.on("close", resolve)).then(() => (hasEnded = true));
  return {
    log: () => `${command}: ${log}`,
    hasEnded: () => hasEnded,
    stop: async () => {
      child.kill("SIGKILL");
      await ended;
    },
  };
}

async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

async function send(url, method, body, token, ca) {
  const contentType = method === "PATCH" ? "application/merge-patch+json" : "application/json";
  const headers = { authorization: `Bearer ${token}`, "content-type": contentType };
  const outgoing = httpsRequest(url, { method, headers, ca }).end(JSON.stringify(body));
  const [response] = await once(outgoing, "response");
  const reply = await text(response);
  const isJson = response.headers["content-type"]?.includes("json");
  return { status: response.statusCode, body: isJson ? JSON.parse(reply) : reply };
}
