import yaml from "js-yaml";
import { z } from "zod";
import { ConfigReader } from "../config/reader.ts";
import { configSchema } from "../config/schema.ts";
import { type AnyFeature, commandsOf } from "../model/feature.ts";
import { code, markdownTable } from "../text/markdown.ts";

type Schema = z.core.JSONSchema.JSONSchema;

const NOTICE = "Generated from the features by `npm run generate`.";

/** Path to text, for every file that is made from the features' own definitions. */
export function generatedFiles(features: readonly AnyFeature[]): Map<string, string> {
  const schema = z.toJSONSchema(configSchema(features), { io: "input", target: "draft-7" });
  const defaults = new ConfigReader(features).parse([]).settings ?? {};
  return new Map([
    ["config/bowsprit.schema.json", `${JSON.stringify(withShorthands(schema), null, 2)}\n`],
    [
      "config/defaults.yml",
      `# What an empty .github/bowsprit.yml means. ${NOTICE}\n${yaml.dump(defaults, { skipInvalid: true, noRefs: true })}`,
    ],
    ["docs/command-reference.md", commandReference(features, defaults)],
    ["docs/config-reference.md", configReference(schema)],
  ]);
}

/** A section may also be empty, or just `true` or `false`. */
function withShorthands(schema: Schema): Schema {
  const properties = childrenOf(schema).map(([key, section]) => [
    key,
    section.type === "object" ? { ...section, type: ["object", "boolean", "null"] } : section,
  ]);
  return { ...schema, title: "Bowsprit config", properties: Object.fromEntries(properties) };
}

function commandReference(
  features: readonly AnyFeature[],
  defaults: Record<string, unknown>,
): string {
  const sections = features.flatMap((feature) => {
    const { name, summary, runsOn } = feature;
    const rows = commandsOf(feature, defaults[name]).map(({ usage, description, who }) => [
      usage.map(code).join("<br>"),
      description,
      who,
    ]);
    const table = markdownTable(["Type", "What it does", "Who"], rows);
    return rows.length > 0 ? [`## ${name}\n\n${summary} Works on ${runsOn}.\n\n${table}`] : [];
  });
  const intro = `${NOTICE} [Commands](commands.md) has the rules that they share. Each heading is a feature's key in the config.`;
  return `${["# Command reference", intro, ...sections].join("\n\n")}\n`;
}

function configReference(schema: Schema): string {
  const sections = childrenOf(schema).map(([key, section]) => {
    const rows = keyRows(section, "");
    const table =
      rows.length > 0 ? `\n\n${markdownTable(["Key", "Value", "Default", "Meaning"], rows)}` : "";
    return `## ${key}\n\n${section.description}${table}`;
  });
  const intro = `${NOTICE} [Config](config.md) says where the file goes and how it is read.`;
  return `${["# Config reference", intro, ...sections].join("\n\n")}\n`;
}

function childrenOf(schema: Schema): [string, Schema][] {
  return Object.entries(schema.properties ?? {}) as [string, Schema][];
}

function keyRows(schema: Schema, prefix: string): string[][] {
  if (schema.items) return keyRows(schema.items as Schema, prefix.replace(/\.?$/, "[]."));
  return childrenOf(schema).flatMap(([key, child]) => {
    const nested = keyRows(child, `${prefix}${key}.`);
    const fallback =
      child.default === undefined || child.properties ? "" : code(JSON.stringify(child.default));
    const own = [code(prefix + key), typeName(child), fallback, child.description ?? ""];
    return nested.length > 0 && !child.description ? nested : [own, ...nested];
  });
}

function typeName(schema: Schema): string {
  if (schema.enum) return schema.enum.map((value) => code(String(value))).join(", ");
  if (schema.const !== undefined) return code(String(schema.const));
  if (schema.anyOf) return [...new Set(schema.anyOf.map(typeName))].join(" or ");
  const names: Record<string, string> = {
    array: "list",
    object: "map",
    string: "text",
    integer: "number",
  };
  return names[String(schema.type)] ?? String(schema.type ?? "any");
}
