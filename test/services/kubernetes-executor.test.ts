import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "@jest/globals";
import { readLogTail } from "../../src/jobs/index.ts";
import { MINUTE } from "../../src/model/time.ts";
import { executorContract } from "../jobs/contract.ts";
import { executorsEnv, openProject, scratchFolder } from "../jobs/rig.ts";
import { useBot } from "../support/bot.ts";
import { startKubeApiServer } from "../support/kube-apiserver.ts";

const JOBS = "/apis/batch/v1/namespaces/ci/jobs";
const PODS = "/api/v1/namespaces/ci/pods";
const POD = {
  containers: [{ image: "golang", command: ["make"], resources: { limits: { cpu: 2 } } }],
};

let kube;
let controllers;
let kubelet;

/** The API server, the Job controller and the garbage collector are real. This test is the kubelet. */
const bot = useBot(async () => {
  kube = await startKubeApiServer();
  // The API server itself then refuses any pod that could reach its host.
  const labels = { "pod-security.kubernetes.io/enforce": "baseline" };
  await create("/api/v1/namespaces", { metadata: { name: "ci", labels } });
  const flags = ["--controllers=job,garbagecollector", "--leader-elect=false", "--secure-port=0"];
  controllers = spawn(
    "kube-controller-manager",
    [`--kubeconfig=${kubeconfig(kube.token)}`, ...flags],
    { stdio: "ignore" },
  );
  await startKubelet();
  const cluster = {
    name: "ci",
    repos: ["acme/*"],
    namespace: "ci",
    kubeconfig: kubeconfig(await documentedAccount()),
    logUrl: "https://logs.example.com/{job}",
    allow: { secrets: ["registry"] },
    pod: { nodeName: "node" },
  };
  return executorsEnv({
    clusters: [cluster, { ...cluster, name: "forbidden", namespace: "default" }],
  });
});

afterAll(async () => {
  controllers?.kill("SIGKILL");
  kubelet?.close();
  await kube?.stop();
});

async function create(path, object) {
  const { status, body } = await kube.request("POST", path, object);
  if (status !== 201) throw new Error(body.message);
  return body;
}

function kubeconfig(token) {
  const file = join(scratchFolder(), "kubeconfig");
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": "test",
    clusters: [
      { name: "test", cluster: { server: kube.url, "certificate-authority": kube.caFile } },
    ],
    users: [{ name: "test", user: { token } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
  };
  writeFileSync(file, JSON.stringify(config));
  return file;
}

/** A token with no more than the Role in docs/executors.md. */
async function documentedAccount() {
  const rbac = "/apis/rbac.authorization.k8s.io/v1/namespaces/ci";
  const accounts = "/api/v1/namespaces/ci/serviceaccounts";
  const metadata = { name: "bowsprit" };
  const rules = [
    {
      apiGroups: ["batch"],
      resources: ["jobs"],
      verbs: ["create", "get", "list", "watch", "delete"],
    },
    { apiGroups: [""], resources: ["pods"], verbs: ["list"] },
    { apiGroups: [""], resources: ["pods/log"], verbs: ["get"] },
  ];
  await create(accounts, { metadata });
  await create(`${rbac}/roles`, { metadata, rules });
  await create(`${rbac}/rolebindings`, {
    metadata,
    roleRef: { kind: "Role", ...metadata },
    subjects: [{ kind: "ServiceAccount", namespace: "ci", ...metadata }],
  });
  return (await create(`${accounts}/bowsprit/token`, { spec: {} })).status.token;
}

async function startKubelet() {
  const identity = { cert: kube.ca, key: readFileSync(kube.caFile.replace(/crt$/, "key")) };
  kubelet = createServer(identity, (_request, response) => response.end("--- FAIL: TestWidget\n"));
  await once(kubelet.listen(0, "127.0.0.1"), "listening");
  await create("/api/v1/nodes", {
    metadata: { name: "node" },
    status: {
      addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
      daemonEndpoints: { kubeletEndpoint: { Port: kubelet.address().port } },
    },
  });
}

async function podsOf({ name }) {
  return (await kube.request("GET", `${PODS}?labelSelector=job-name=${name}`)).body.items;
}

function podOf(run) {
  return bot.eventually(async () => {
    const pods = await podsOf(run);
    expect(pods).toHaveLength(1);
    return pods[0];
  });
}

async function setStatus(run, phase, state, fields = {}) {
  const { metadata, spec } = await podOf(run);
  const [{ name, image }] = spec.containers;
  const containerStatuses = [{ name, image, imageID: "", ready: false, restartCount: 0, state }];
  const status = { phase, containerStatuses, ...fields };
  expect((await kube.request("PATCH", `${PODS}/${metadata.name}/status`, { status })).status).toBe(
    200,
  );
}

const driver = {
  spec: { kind: "kubernetes", cluster: "ci", pod: POD },
  seen: new Map(),
  /** Jobs that were deleted since still count. A pod that has not been told otherwise is running. */
  async runs({ handle }, { isStarted = true } = {}) {
    for (const { metadata, spec } of (await kube.request("GET", JOBS)).body.items) {
      if (
        this.seen.has(metadata.uid) ||
        !metadata.annotations["bowsprit-pull"].startsWith(`${handle.fullName}#`)
      )
        continue;
      const variables = spec.template.spec.containers[0].env;
      const env = Object.fromEntries(
        variables.map(({ name, value }) => [
          name,
          value?.replace(/\$\(\w+\)|\$\$/g, (found) => (found === "$$" ? "$" : "")),
        ]),
      );
      const run = { name: metadata.name, repo: handle.fullName, env, token: env.BOWSPRIT_TOKEN };
      this.seen.set(metadata.uid, run);
      if (isStarted) await setStatus(run, "Running", { running: {} });
    }
    return [...this.seen.values()].filter(({ repo }) => repo === handle.fullName);
  },
  async end(run, how) {
    const eviction = { type: "DisruptionTarget", status: "True", reason: "PreemptionByScheduler" };
    const terminated = { exitCode: { pass: 0, fail: 2, lose: 137 }[how] };
    await setStatus(
      run,
      how === "pass" ? "Succeeded" : "Failed",
      { terminated },
      how === "lose" ? { conditions: [eviction] } : {},
    );
  },
  /** The watch sees the end, but its note is dropped. */
  async endUnheard(run) {
    const { store } = bot.runtime;
    const write = store.write.bind(store);
    const dropped = new Promise((resolve) => {
      store.write = async (changes) =>
        changes[0].table === "job-reports" ? resolve(true) : write(changes);
    });
    await this.end(run, "pass");
    await dropped;
    delete store.write;
  },
  async isStopped(run) {
    for (const { metadata } of await podsOf(run)) {
      if (metadata.deletionTimestamp)
        await kube.request("DELETE", `${PODS}/${metadata.name}?gracePeriodSeconds=0`);
    }
    return (await kube.request("GET", `${JOBS}/${run.name}`)).status === 404;
  },
};

describe("the Kubernetes executor keeps the contract", () => {
  executorContract(bot, driver);
});

async function start(executor = {}, options = {}) {
  const project = await openProject(bot, { ...driver.spec, ...executor });
  const buildset = await project.start([{ name: "unit" }]);
  const [run] = await driver.runs(project, options);
  return { buildset, run };
}

test("a pod gets no token and no privilege, and only the secrets that are allowed", async () => {
  const { run } = await start({ pod: { ...POD, imagePullSecrets: [{ name: "registry" }] } });
  expect((await podOf(run)).spec).toMatchObject({
    automountServiceAccountToken: false,
    imagePullSecrets: [{ name: "registry" }],
    securityContext: { seccompProfile: { type: "RuntimeDefault" } },
    containers: [{ securityContext: { allowPrivilegeEscalation: false } }],
  });
});

const container = (fields) => ({ containers: [{ image: "golang", ...fields }] });
test.each([
  [{ ...POD, hostNetwork: true }, "pod: a job cannot set hostNetwork"],
  [{ ...POD, automountServiceAccountToken: true }, "cannot set automountServiceAccountToken"],
  [{ ...POD, serviceAccountName: "bowsprit" }, "allow.serviceAccounts"],
  [
    { ...POD, volumes: [{ name: "root", hostPath: { path: "/" } }] },
    "pod.volumes[0]: a job cannot set hostPath",
  ],
  [{ ...POD, volumes: [{ name: "key", projected: {} }] }, "cannot set projected"],
  [{ ...POD, volumes: [{ name: "key", secret: { secretName: "app" } }] }, "allow.secrets"],
  [
    { ...POD, initContainers: [{ image: "a", securityContext: { privileged: true } }] },
    "allow.privileged",
  ],
  [container({ securityContext: { capabilities: { add: ["SYS_ADMIN"] } } }), "cannot set add"],
  [
    container({ env: [{ name: "A", valueFrom: { secretKeyRef: { name: "app", key: "a" } } }] }),
    "allow.secrets",
  ],
  [container({ envFrom: [{ configMapRef: { name: "app" } }] }), "allow.configMaps"],
  [container({ ports: [{ containerPort: 80, hostPort: 80 }] }), "cannot set hostPort"],
  [container({ readinessProbe: { httpGet: { host: "localhost", port: 80 } } }), "cannot set host"],
  [container({ resources: { limits: { memory: "lots" } } }), "The cluster answered 400"],
  [{ containers: [{ name: "test" }] }, "image: Required value"],
])("%j is an error: %s", async (pod, detail) => {
  const { buildset, run } = await start({ pod });
  expect(await buildset.build()).toMatchObject({
    result: "ERROR",
    detail: expect.stringContaining(detail),
  });
  expect(run).toBeUndefined();
});

test("a namespace that Bowsprit may not use is an error", async () => {
  const { buildset } = await start({ cluster: "forbidden" });
  expect(await buildset.build()).toMatchObject({
    result: "ERROR",
    detail: expect.stringContaining("forbidden"),
  });
});

test("a failure has its exit code and the end of its log, without waiting for a poll", async () => {
  const { buildset, run } = await start();
  await driver.end(run, "fail");
  await bot.eventually(
    async () => expect((await buildset.build()).detail).toBe("test-0 exited with 2."),
    10_000,
  );
  expect(await readLogTail(bot.runtime.store, `${buildset.id}-0`, 1)).toBe(
    "--- FAIL: TestWidget\n",
  );
});

test("a pod that never starts is removed before the job is tried again", async () => {
  const { buildset, run } = await start({}, { isStarted: false });
  await setStatus(run, "Pending", { waiting: { reason: "ImagePullBackOff" } });
  await buildset.wait(16 * MINUTE);
  const retried = [{ reason: "The pod had not started after 15 minutes (ImagePullBackOff)." }];
  expect(await buildset.build()).toMatchObject({ state: "queued", retried });
  await bot.eventually(async () => expect(await driver.isStopped(run)).toBe(true));
  await bot.eventually(async () =>
    expect(await buildset.build()).toMatchObject({ state: "running", attempt: 2 }),
  );
});
