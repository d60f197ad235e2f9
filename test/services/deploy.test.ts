import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import yaml from "js-yaml";
import { startKubeApiServer } from "../support/kube-apiserver.ts";

const read = (name) =>
  yaml.loadAll(readFileSync(new URL(`../../deploy/kubernetes/${name}`, import.meta.url), "utf8"));
const objects = read("kustomization.yaml")[0].resources.flatMap(read);

let cluster;

beforeAll(async () => {
  cluster = await startKubeApiServer();
}, 130_000);

afterAll(() => cluster?.stop());

function create(object) {
  const { apiVersion, kind, metadata } = object;
  const group = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
  const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : "";
  const resource = `${kind.toLowerCase().replace(/y$/, "ie")}s`;
  return cluster.request("POST", `${group}${scope}/${resource}?fieldValidation=Strict`, object);
}

/** The pod that a controller would make. Pod security is enforced on pods alone. */
function podOf({ metadata, spec: { template, volumeClaimTemplates = [] } }) {
  const claims = volumeClaimTemplates.map(({ metadata: { name } }) => ({
    name,
    persistentVolumeClaim: { claimName: name },
  }));
  const volumes = [...(template.spec.volumes ?? []), ...claims];
  return { apiVersion: "v1", kind: "Pod", metadata, spec: { ...template.spec, volumes } };
}

test("the API server accepts every object, and admits the pods as restricted", async () => {
  const pods = objects.filter(({ spec }) => spec?.template).map(podOf);
  expect(pods.map(({ metadata }) => metadata.name)).toEqual(["valkey", "web", "worker"]);
  for (const object of [...objects, ...pods]) {
    const { status, body } = await create(object);
    expect([object.kind, status, body.message]).toEqual([object.kind, 201, undefined]);
  }

  const lax = { ...pods[1], spec: { ...pods[1].spec, securityContext: {} } };
  expect((await create(lax)).body.message).toContain('violates PodSecurity "restricted');
});
