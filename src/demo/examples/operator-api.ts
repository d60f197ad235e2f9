import type { Change, Commit } from "../example.ts";

interface Field {
  name: string;
  type: keyof typeof GO_TYPES;
  description: string;
}

const GO_TYPES = { string: "string", integer: "int32", boolean: "bool" };

const CRD_PATH = "config/crd/backups.yaml";

const RELEASED: Field[] = [
  { name: "schedule", type: "string", description: "When to run, in cron format." },
  { name: "volume", type: "string", description: "The volume claim to copy." },
  { name: "retention", type: "integer", description: "How many copies to keep." },
];

const PROPOSED: Field[] = [
  { name: "paused", type: "boolean", description: "Skips every run while true." },
  { name: "timeZone", type: "string", description: "The time zone of the schedule." },
  { name: "compress", type: "boolean", description: "Compresses each copy." },
  { name: "retries", type: "integer", description: "How often to retry a failed copy." },
];

function crd(fields: Field[]): string {
  const properties = fields.map(
    ({ name, type, description }) => `
                ${name}:
                  description: ${description}
                  type: ${type}`,
  );
  return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backups.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    kind: Backup
    plural: backups
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:${properties.join("") || " {}"}
`;
}

function goTypes(fields: Field[]): string {
  const members = fields.map(({ name, type, description }) => {
    const exported = name.charAt(0).toUpperCase() + name.slice(1);
    return `\t// ${description}\n\t${exported} ${GO_TYPES[type]} \`json:"${name},omitempty"\`\n`;
  });
  return `package v1

// BackupSpec says what to copy, and when.
type BackupSpec struct {
${members.join("\n")}}
`;
}

/** The CRD and the Go type that it is generated from. */
export function apiFiles(fields = RELEASED): Record<string, string> {
  return { [CRD_PATH]: crd(fields), "api/v1/backup_types.go": goTypes(fields) };
}

function fieldsOf(text: string): Field[] {
  return [...RELEASED, ...PROPOSED].filter(({ name }) => text.includes(` ${name}:\n`));
}

/** It also puts back what a breaking change removed, so a visitor can go back and forth. */
export const compatibleChange: Change = {
  name: "Compatible CRD change",
  async make(read): Promise<Commit | undefined> {
    const present = fieldsOf(await read(CRD_PATH));
    const missing = [...RELEASED, ...PROPOSED].filter((field) => !present.includes(field));
    const next = missing.find((field) => PROPOSED.includes(field));
    const added = missing.filter((field) => RELEASED.includes(field) || field === next);
    if (added.length === 0) return undefined;
    const fields = [...RELEASED, ...PROPOSED].filter(
      (field) => present.includes(field) || added.includes(field),
    );
    const names = added.map(({ name }) => `spec.${name}`);
    return { message: `Add ${names.join(", ")}`, files: apiFiles(fields) };
  },
};

export const breakingChange: Change = {
  name: "Breaking CRD change",
  async make(read): Promise<Commit | undefined> {
    const present = fieldsOf(await read(CRD_PATH));
    const removed = present.findLast((field) => RELEASED.includes(field));
    if (!removed) return undefined;
    return {
      message: `Remove spec.${removed.name}`,
      files: apiFiles(present.filter((field) => field !== removed)),
    };
  },
};
