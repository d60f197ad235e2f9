import type * as Kubernetes from "@kubernetes/client-node";
import { MINUTE, SECOND } from "../../model/time.ts";
import type { Runtime } from "../../reconcile/runtime.ts";
import { report } from "../reports.ts";
import type { Cluster } from "../settings.ts";
import { runOwners } from "../tables.ts";
import { jobName, RUN_LABEL } from "./pod.ts";

const REQUEST_TIMEOUT = 15 * SECOND;
/** Longer than any pause between two looks at a running Job. */
const WATCH_FOR = 5 * MINUTE;
const LOG_LINES = 500;
const MAX_LOG_BYTES = 1024 * 1024;

/** The API server refused, or did not answer, in which case `status` is 0. */
export class ClusterError extends Error {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

const connections = new WeakMap<Cluster, Connection>();

/** Rejects if the cluster's credentials cannot be loaded. It sends no request. */
export async function connect(runtime: Runtime, cluster: Cluster): Promise<Connection> {
  const library = await import("@kubernetes/client-node");
  return connections.getOrInsertComputed(cluster, () => new Connection(library, runtime, cluster));
}

/** Never the client's defaults, which would take whatever cluster this account last used. */
function loadConfig(config: Kubernetes.KubeConfig, { name, kubeconfig, context }: Cluster): void {
  try {
    if (kubeconfig) config.loadFromFile(kubeconfig);
    else if (process.env.KUBERNETES_SERVICE_HOST) config.loadFromCluster();
    else throw new Error("it needs a kubeconfig, because Bowsprit is not running in a cluster");
    if (context) config.setCurrentContext(context);
    if (!config.getCurrentCluster()) throw new Error("its kubeconfig has no such context");
  } catch (error) {
    // The rest of a YAML error quotes the file, credentials and all.
    const [cause] = (error as Error).message.split("\n");
    throw new Error(`BOWSPRIT_EXECUTORS: cluster ${name}: ${cause}`);
  }
}

export function endOf(job: Kubernetes.V1Job): Kubernetes.V1JobCondition | undefined {
  return job.status?.conditions?.find(
    ({ type, status }) => status === "True" && (type === "Complete" || type === "Failed"),
  );
}

/** The Jobs and pods of one namespace, by run id. */
export class Connection {
  readonly #runtime: Runtime;
  readonly #namespace: string;
  readonly #batch: Kubernetes.BatchV1Api;
  readonly #core: Kubernetes.CoreV1Api;
  readonly #watch: Kubernetes.Watch;
  readonly #options: Kubernetes.ConfigurationOptions;
  #watching: Promise<void> | undefined;
  #watchUntil = 0;

  constructor(library: typeof Kubernetes, runtime: Runtime, cluster: Cluster) {
    const config = new library.KubeConfig();
    loadConfig(config, cluster);
    this.#runtime = runtime;
    this.#namespace = cluster.namespace;
    this.#batch = config.makeApiClient(library.BatchV1Api);
    this.#core = config.makeApiClient(library.CoreV1Api);
    this.#watch = new library.Watch(config);
    const pass = <Value>(value: Value): Kubernetes.Observable<Value> =>
      new library.Observable(Promise.resolve(value));
    const pre = (request: Kubernetes.RequestContext): ReturnType<typeof pass<typeof request>> => {
      request.setSignal(AbortSignal.timeout(REQUEST_TIMEOUT));
      return pass(request);
    };
    this.#options = { middleware: [{ pre, post: pass }], middlewareMergeStrategy: "append" };
  }

  /** The Job's name is the run's, so a second request finds the first one's Job. */
  async create(body: Kubernetes.V1Job): Promise<void> {
    await this.#follow();
    const request = { namespace: this.#namespace, body, fieldValidation: "Strict" };
    await unless(409, this.#batch.createNamespacedJob(request, this.#options));
  }

  async job(runId: string): Promise<Kubernetes.V1Job | undefined> {
    await this.#follow();
    const request = { namespace: this.#namespace, name: jobName(runId) };
    return unless(404, this.#batch.readNamespacedJob(request, this.#options));
  }

  async pod(runId: string): Promise<Kubernetes.V1Pod | undefined> {
    const request = { namespace: this.#namespace, labelSelector: `${RUN_LABEL}=${runId}` };
    return (await unless(404, this.#core.listNamespacedPod(request, this.#options)))?.items[0];
  }

  /** Undefined if it cannot be had, which must never hold up a result. */
  log(name: string, container: string): Promise<string | undefined> {
    const limits = { tailLines: LOG_LINES, limitBytes: MAX_LOG_BYTES };
    const request = { namespace: this.#namespace, name, container, ...limits };
    return this.#core.readNamespacedPodLog(request, this.#options).catch(() => undefined);
  }

  /** The Job stays until its pod is gone. */
  async delete(runId: string): Promise<void> {
    const request = {
      namespace: this.#namespace,
      name: jobName(runId),
      propagationPolicy: "Foreground",
    };
    await unless(404, this.#batch.deleteNamespacedJob(request, this.#options));
  }

  /** The watch only hastens the next look, so one that fails is left for that look to restart. */
  #follow(): Promise<void> {
    this.#watchUntil = this.#runtime.now() + WATCH_FOR;
    this.#watching ??= this.#batch
      .listNamespacedJob({ namespace: this.#namespace, limit: 1 }, this.#options)
      .then(({ metadata }) => this.#watchFrom(metadata?.resourceVersion))
      .catch(() => (this.#watching = undefined));
    return this.#watching;
  }

  #watchFrom(start: string | undefined): void {
    let resourceVersion = start;
    const onEvent = (type: string, job: Kubernetes.V1Job): void => {
      resourceVersion = job.metadata?.resourceVersion;
      const id = job.metadata?.labels?.[RUN_LABEL];
      if (id && (type === "DELETED" || endOf(job))) void this.#hint(id);
    };
    const onEnd = (error: Error | null): void => {
      const isHealthy = resourceVersion && (!error || error.name === "TimeoutError");
      if (!isHealthy || this.#runtime.now() > this.#watchUntil) this.#watching = undefined;
      else setTimeout(() => this.#watchFrom(resourceVersion), SECOND / 4).unref();
    };
    const path = `/apis/batch/v1/namespaces/${this.#namespace}/jobs`;
    this.#watch
      .watch(path, { labelSelector: RUN_LABEL, resourceVersion }, onEvent, onEnd)
      .catch(onEnd);
  }

  async #hint(id: string): Promise<void> {
    try {
      const owner = await this.#runtime.store.get(runOwners, id);
      if (owner) await report(this.#runtime, { ...owner, id }, "hint", true);
    } catch (err) {
      this.#runtime.log.warn({ err }, "Could not store a Job's end");
    }
  }
}

async function unless<Result>(
  status: number,
  request: Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await request;
  } catch (error) {
    const { code, body, name } = error as Error & { code?: unknown; body?: unknown };
    if (code === status) return undefined;
    if (typeof code !== "number" || body === undefined) {
      throw new ClusterError(`The cluster did not answer (${name}).`, 0);
    }
    throw new ClusterError(`The cluster answered ${code}: ${messageIn(body)}`, code);
  }
}

function messageIn(body: unknown): string {
  try {
    const { message } = typeof body === "string" ? JSON.parse(body) : (body as object);
    return String(message).slice(0, 600);
  } catch {
    return "not a Kubernetes status";
  }
}
