import type { V1Container, V1Job, V1PodSpec } from "@kubernetes/client-node";
import { z } from "zod";
import { DAY, SECOND } from "../../model/time.ts";
import type { Cluster } from "../settings.ts";
import type { Run } from "./executor.ts";

export const RUN_LABEL = "bowsprit-run";

const ARTIFACTS = "/logs/artifacts";
const OWN_VOLUMES = ["bowsprit-workspace", "bowsprit-source", "bowsprit-artifacts"];

/** YAML turns `cpu: 2` and `value: true` into things that Kubernetes would refuse. */
const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const texts = z.record(z.string(), text);

const forbidden: z.core.$ZodErrorMap = (issue) =>
  issue.code === "unrecognized_keys" ? `a job cannot set ${issue.keys.join(" or ")}` : undefined;

/** The client's types are classes, but these are plain objects. */
type Plain<Type> = Type extends Date ? Type : { [Key in keyof Type]: Plain<Type[Key]> };
type PodSpec = Plain<V1PodSpec>;
type Container = Plain<V1Container>;
type Allowed = Cluster["allow"];

const user = { runAsUser: z.int(), runAsGroup: z.int(), runAsNonRoot: z.boolean() };
/** With a `host`, a probe would be a request from the node to anywhere. */
const target = optionalFields({ port: z.union([z.int(), z.string()]), path: z.string() });
const probe = z.looseObject({ httpGet: target, tcpSocket: target }).partial();

/** These schemas list what a repository may ask for, so a new Kubernetes field is refused. */
function optionalFields(shape: z.ZodRawShape): z.ZodType {
  return z.strictObject(shape).partial();
}

function named(allow: Allowed, list: Exclude<keyof Allowed, "privileged">): z.ZodString {
  const refusal = `it is not in the cluster's allow.${list}`;
  return z.string().refine((name) => allow[list].includes(name), refusal);
}

function containerSchema(allow: Allowed): z.ZodType {
  const secret = z.looseObject({ name: named(allow, "secrets") });
  const configMap = z.looseObject({ name: named(allow, "configMaps") });
  const unsafe = z
    .boolean()
    .refine((isOn) => !isOn || allow.privileged, "the cluster lacks allow.privileged");
  const valueFrom = optionalFields({
    secretKeyRef: secret,
    configMapKeyRef: configMap,
    fieldRef: z.unknown(),
    resourceFieldRef: z.unknown(),
  });
  const mount = { name: text, mountPath: text, subPath: text, readOnly: z.boolean() };
  return optionalFields({
    name: text,
    image: text,
    imagePullPolicy: text,
    command: z.array(text),
    args: z.array(text),
    workingDir: text,
    restartPolicy: z.literal("Always"),
    env: z.array(optionalFields({ name: text, value: text, valueFrom })),
    envFrom: z.array(optionalFields({ prefix: text, secretRef: secret, configMapRef: configMap })),
    resources: optionalFields({ requests: texts, limits: texts }),
    ports: z.array(optionalFields({ name: text, containerPort: z.int(), protocol: text })),
    volumeMounts: z.array(optionalFields(mount)),
    startupProbe: probe,
    readinessProbe: probe,
    securityContext: optionalFields({
      ...user,
      readOnlyRootFilesystem: z.boolean(),
      privileged: unsafe,
      allowPrivilegeEscalation: unsafe,
      capabilities: optionalFields({ drop: z.array(text) }),
    }),
  });
}

function podSchema(allow: Allowed): z.ZodType<PodSpec> {
  const container = containerSchema(allow);
  const volume = optionalFields({
    name: text,
    emptyDir: z.looseObject({}),
    secret: z.looseObject({ secretName: named(allow, "secrets") }),
    configMap: z.looseObject({ name: named(allow, "configMaps") }),
  });
  return z
    .strictObject({
      initContainers: z.array(container),
      volumes: z.array(volume),
      nodeSelector: texts,
      imagePullSecrets: z.array(z.strictObject({ name: named(allow, "secrets") })),
      serviceAccountName: named(allow, "serviceAccounts"),
      restartPolicy: z.literal("Never"),
      securityContext: optionalFields({ ...user, fsGroup: z.int() }),
    })
    .partial()
    .extend({ containers: z.array(container).min(1) }) as z.ZodType<PodSpec>;
}

export function jobName(runId: string): string {
  return `bowsprit-${runId}`;
}

/** The Job for a run, or what is wrong with the repository's pod spec. */
export function toJob(
  cluster: Cluster,
  spec: unknown,
  run: Run,
): { job: V1Job } | { problem: string } {
  const { data: pod, error } = podSchema(cluster.allow).safeParse(spec, { error: forbidden });
  if (error) {
    const causes = error.issues.map(
      ({ path, message }) => `${z.core.toDotPath(["pod", ...path])}: ${message}`,
    );
    return { problem: causes.slice(0, 5).join("; ") };
  }
  const metadata = {
    labels: { "app.kubernetes.io/managed-by": "bowsprit", [RUN_LABEL]: run.id },
    annotations: {
      "bowsprit-job": run.job,
      "bowsprit-pull": `${run.repo.owner}/${run.repo.name}#${run.pullNumber}`,
    },
  };
  const disrupted = { type: "DisruptionTarget", status: "True" };
  const job: V1Job = {
    metadata: { ...metadata, name: jobName(run.id) },
    spec: {
      // Only Bowsprit decides what is tried again.
      backoffLimit: 0,
      // Records a disruption on the Job, where it outlasts the pod.
      podFailurePolicy: { rules: [{ action: "FailJob", onPodConditions: [disrupted] }] },
      ttlSecondsAfterFinished: DAY / SECOND,
      template: { metadata, spec: { ...toPodSpec(pod, run), ...cluster.pod } },
    },
  };
  return { job };
}

function toPodSpec(pod: PodSpec, run: Run): PodSpec {
  return {
    ...pod,
    containers: pod.containers.map((item, index) => equip(item, `test-${index}`, run)),
    initContainers: pod.initContainers?.map((item, index) => equip(item, `init-${index}`, run)),
    volumes: [...(pod.volumes ?? []), ...OWN_VOLUMES.map((name) => ({ name, emptyDir: {} }))],
    restartPolicy: "Never",
    automountServiceAccountToken: pod.serviceAccountName !== undefined,
    enableServiceLinks: false,
    securityContext: { ...pod.securityContext, seccompProfile: { type: "RuntimeDefault" } },
  };
}

function equip(container: Container, defaultName: string, run: Run): Container {
  const workingDir = `/workspace/${run.repo.name}`;
  const paths = ["/workspace", workingDir, ARTIFACTS];
  const mounts = OWN_VOLUMES.map((volume, index) => ({
    name: volume,
    mountPath: paths[index] as string,
  }));
  const token = run.handoverToken && { BOWSPRIT_TOKEN: run.handoverToken };
  const variables = Object.entries({ ...run.env, ...token, ARTIFACTS }).map(([key, value]) => ({
    name: key,
    // Kubernetes would expand `$(NAME)` in a pull request's title.
    value: value.replaceAll("$", () => "$$"),
  }));
  const { securityContext = {}, env = [], volumeMounts = [] } = container;
  const drop = ["NET_RAW", ...(securityContext.capabilities?.drop ?? [])];
  return {
    workingDir,
    ...container,
    name: container.name || defaultName,
    env: [...variables, ...env],
    volumeMounts: [...mounts, ...volumeMounts],
    securityContext: securityContext.privileged
      ? securityContext
      : { allowPrivilegeEscalation: false, ...securityContext, capabilities: { drop } },
  };
}
