import { setTimeout as sleep } from "node:timers/promises";
import { survives } from "../../src/semver/crd/example/resource.ts";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
/** The server holds back each create for a while on a CRD that is younger than this. */
const SETTLING_MS = 5000;

let serial = 0;

/**
 * Installs one version of a CRD under a group of its own, so that many can be there at once. It is
 * made the storage version, since no conversion webhook runs here.
 */
async function install(kube, crd, versionName) {
  const group = `case${serial++}.example.com`;
  const version = crd?.spec.versions.find(({ name }) => name === versionName);
  if (!version) return { group };
  const { names, scope } = crd.spec;
  const reply = await kube.request("POST", CRDS, {
    apiVersion: crd.apiVersion,
    kind: crd.kind,
    metadata: { name: `${names.plural}.${group}` },
    spec: { group, names, scope, versions: [{ ...version, storage: true }] },
  });
  if (reply.status !== 201) throw new Error(`The CRD is refused: ${reply.body.message}`);
  return { group, scope, settled: sleep(SETTLING_MS) };
}

/** What the server does with an example: "kept", "pruned", or "refused" with its reason. */
async function apply(kube, { group, scope, settled }, plural, example) {
  await settled;
  const { previous, object, subresource } = example;
  const apiVersion = `${group}/${object.apiVersion.split("/")[1]}`;
  const namespace = scope === "Namespaced" ? "/namespaces/default" : "";
  const collection = `/apis/${apiVersion}${namespace}/${plural}`;
  const url = `${collection}/${object.metadata.name}`;
  const requests = [previous, object]
    .filter(Boolean)
    .flatMap((manifest, index) => [
      [index === 0 ? "POST" : "PUT", index === 0 ? collection : url, manifest],
      ...(subresource ? [["PUT", `${url}/status`, manifest]] : []),
    ]);
  let resourceVersion;
  try {
    for (const [method, path, manifest] of requests) {
      const metadata = { ...manifest.metadata, resourceVersion };
      const { status, body } = await kube.request(method, path, {
        ...manifest,
        apiVersion,
        metadata,
      });
      if (status >= 300) {
        const isExpected = [400, 404, 422].includes(status) && manifest === object;
        return { effect: isExpected ? "refused" : `failed with ${status}`, reason: body.message };
      }
      resourceVersion = body.metadata.resourceVersion;
    }
    const { body } = await kube.request("GET", url);
    return { effect: survives({ ...object, apiVersion }, body) ? "kept" : "pruned" };
  } finally {
    await kube.request("DELETE", url);
  }
}

/** Installs the old and new CRDs. The function it returns applies each example under both. */
export async function prepareExamples(kube, report, oldCrds, newCrds) {
  const installed = new Map();
  const jobs = [];
  for (const { rule, crd: name, path, example } of report.changes) {
    if (!example) continue;
    const version = example.object.apiVersion.split("/")[1];
    const key = `${name} ${version}`;
    if (!installed.has(key)) {
      const [old, next] = [oldCrds, newCrds].map((all) =>
        all.find((c) => c.metadata.name === name),
      );
      installed.set(key, [await install(kube, old, version), await install(kube, next, version)]);
    }
    jobs.push({ rule, path, example, plural: name.split(".")[0], sides: installed.get(key) });
  }
  return async () => {
    const results = [];
    for (const { sides, plural, ...job } of jobs) {
      const before = await apply(kube, sides[0], plural, job.example);
      const after = await apply(kube, sides[1], plural, job.example);
      const isRight = before.effect === "kept" && after.effect === job.example.effect;
      results.push({ ...job, before, after, isRight });
    }
    return results;
  };
}
