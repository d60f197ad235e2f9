import type { V1ContainerStatus, V1JobCondition, V1Pod } from "@kubernetes/client-node";
import { MINUTE, SECOND } from "../../model/time.ts";
import type { Runtime } from "../../reconcile/runtime.ts";
import { MAX_LOG_TAIL } from "../callbacks.ts";
import type { Cluster } from "../settings.ts";
import { ClusterError, type Connection, connect, endOf } from "./cluster.ts";
import { ABSENT, type Ended, type Executor, ended, type Run, type Running } from "./executor.ts";
import { jobName, toJob } from "./pod.ts";

const PENDING_MINUTES = 15;
const HOPELESS_WAITS = ["InvalidImageName", "ErrImageNeverPull"];
/** A node that turned the pod away before it ran. */
const NODE_REFUSAL = /^(OutOf|NodeAffinity|NodeLost|NodeShutdown|UnexpectedAdmissionError)/;

export function kubernetesExecutor(runtime: Runtime, cluster: Cluster, spec: unknown): Executor {
  const running = ({ id }: Run): Running => ({
    kind: "running",
    handle: jobName(id),
    logUrl: cluster.logUrl?.replaceAll("{job}", jobName(id)),
  });
  return {
    lagMs: 0,
    pollMs: 15 * SECOND,
    async start(run) {
      const made = toJob(cluster, spec, run);
      if ("problem" in made) return ended("ERROR", made.problem);
      try {
        await (await connect(runtime, cluster)).create(made.job);
        return running(run);
      } catch (error) {
        if (!isFinalRefusal(error)) throw error;
        return ended("ERROR", error.message);
      }
    },
    async look(run) {
      const connection = await connect(runtime, cluster);
      const job = await connection.job(run.id);
      if (!job) return run.handle ? ended("CANCELED", "The Job was deleted.") : ABSENT;
      if (job.metadata?.deletionTimestamp) return running(run);
      const pod = await connection.pod(run.id);
      const condition = endOf(job);
      const end = condition ? outcome(condition, pod) : stuck(pod, runtime.now() - run.startedAt);
      if (!end) return running(run);
      return { ...end, logUrl: running(run).logUrl, logTail: await logTail(connection, pod) };
    },
    async stop(run) {
      const connection = await connect(runtime, cluster);
      const job = await connection.job(run.id);
      if (!job) return ABSENT;
      if (job.metadata?.deletionTimestamp) return running(run);
      const tail = await logTail(connection, await connection.pod(run.id));
      await connection.delete(run.id);
      return { ...running(run), logTail: tail };
    },
  };
}

/** A full quota frees up, so it is worth asking again. */
function isFinalRefusal(error: unknown): error is ClusterError {
  if (!(error instanceof ClusterError)) return false;
  return [400, 403, 404, 413, 422].includes(error.status) && !/exceeded quota/.test(error.message);
}

function containersOf(pod: V1Pod | undefined): V1ContainerStatus[] {
  return [...(pod?.status?.containerStatuses ?? []), ...(pod?.status?.initContainerStatuses ?? [])];
}

function failedContainer(pod: V1Pod | undefined): V1ContainerStatus | undefined {
  return containersOf(pod).find(({ state }) => state?.terminated?.exitCode);
}

function outcome({ type, reason }: V1JobCondition, pod: V1Pod | undefined): Ended {
  if (type === "Complete") return ended("SUCCESS");
  const podReason = pod?.status?.reason ?? "";
  if (reason === "PodFailurePolicy" || NODE_REFUSAL.test(podReason)) {
    const disruption = pod?.status?.conditions?.find((item) => item.type === "DisruptionTarget");
    return ended(
      "LOST",
      `The cluster took the pod away (${disruption?.reason ?? (podReason || "disruption")}).`,
    );
  }
  const failed = failedContainer(pod);
  const { exitCode, reason: how } = failed?.state?.terminated ?? {};
  const memory = how === "OOMKilled" ? ", out of memory" : "";
  return ended(
    "FAILURE",
    failed ? `${failed.name} exited with ${exitCode}${memory}.` : pod?.status?.message,
  );
}

/** A pod that runs its init containers is still `Pending`, but is not stuck. */
function stuck(pod: V1Pod | undefined, ageMs: number): Ended | undefined {
  const containers = containersOf(pod);
  const waits = containers.flatMap(({ state }) => state?.waiting?.reason ?? []);
  const wait = waits.find((reason) => reason !== "PodInitializing");
  if (wait && HOPELESS_WAITS.includes(wait)) {
    return { ...ended("ERROR", `The pod cannot start (${wait}). Check its image.`), lingers: true };
  }
  const hasBegun = containers.some(({ state }) => state?.running ?? state?.terminated);
  const isWaiting = /ImagePull|ConfigError/.test(wait ?? "") || !hasBegun;
  const isPending = (pod?.status?.phase ?? "Pending") === "Pending";
  if (!isPending || !isWaiting || ageMs < PENDING_MINUTES * MINUTE) return undefined;
  const unscheduled = pod?.status?.conditions?.find(({ status }) => status === "False")?.reason;
  const why = pod ? (wait ?? unscheduled ?? "Pending") : "none was created; see the Job's events";
  const detail = `The pod had not started after ${PENDING_MINUTES} minutes (${why}).`;
  return { ...ended("LOST", detail), lingers: true };
}

async function logTail(
  connection: Connection,
  pod: V1Pod | undefined,
): Promise<string | undefined> {
  const container = failedContainer(pod)?.name ?? pod?.spec?.containers[0]?.name;
  if (!pod?.metadata?.name || !container) return undefined;
  return (await connection.log(pod.metadata.name, container))?.slice(-MAX_LOG_TAIL);
}
