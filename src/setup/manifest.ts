import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import yaml from "js-yaml";

export interface Manifest {
  name: string;
  default_permissions: Record<string, string>;
  default_events: string[];
}

export function readManifest(): Manifest {
  const file = createRequire(import.meta.url).resolve("#root/app.yml");
  return yaml.load(readFileSync(file, "utf8")) as Manifest;
}
