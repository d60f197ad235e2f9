import { LRUCache } from "lru-cache";
import type { z } from "zod";
import type { Config } from "../model/decision.ts";
import type { AnyFeature } from "../model/feature.ts";
import { digest } from "../text/digest.ts";
import { asOneFile } from "../text/regex.ts";
import type { FileProblem } from "../text/yaml.ts";
import type { ConfigFile } from "./files.ts";
import { isMapping, mergeLayers, parseLayer } from "./layers.ts";
import { inPlainWords, locateIssues } from "./problems.ts";
import { configSchema } from "./schema.ts";

export interface ParsedConfig {
  /** Undefined exactly when there are problems. */
  settings: Config["settings"] | undefined;
  problems: FileProblem[];
}

/** Turns config files, the organization's first, into settings for the given features. */
export class ConfigReader {
  readonly #features: readonly AnyFeature[];
  readonly #schema: z.ZodObject;
  readonly #parsed = new LRUCache<string, ParsedConfig>({ max: 500 });

  constructor(features: readonly AnyFeature[]) {
    this.#features = features;
    this.#schema = configSchema(features);
  }

  parse(files: readonly ConfigFile[]): ParsedConfig {
    const key = digest(files);
    const parsed = this.#parsed.get(key) ?? this.#parseAnew(files);
    this.#parsed.set(key, parsed);
    return parsed;
  }

  /** While `files` are broken, `lastValid` stays in use. With neither, the defaults only explain. */
  effective(files: readonly ConfigFile[], lastValid: readonly ConfigFile[] = []): Config {
    const { settings: current, problems: found } = this.parse(files);
    const problems = found.map((problem) =>
      files.some(({ name, isHidden }) => isHidden && name === problem.file)
        ? {
            ...problem,
            cause: "The file is private, so run `bowsprit validate` on it for the cause.",
          }
        : problem,
    );
    const usable = current ?? (lastValid.length > 0 ? this.parse(lastValid).settings : undefined);
    const settings = usable ?? this.parse([]).settings ?? {};
    return {
      // A typo must not end shadow mode.
      settings: !current && files.some(asksForShadow) ? { ...settings, shadow: true } : settings,
      features: this.#features.filter(({ name }) => {
        const section = settings[name];
        return !isMapping(section) || section.enabled !== false;
      }),
      problems,
      isUsable: usable !== undefined,
      digest: digest(files),
    };
  }

  #parseAnew(files: readonly ConfigFile[]): ParsedConfig {
    const parsed = files.map(parseLayer);
    const problems = parsed.filter((layer) => "cause" in layer);
    if (problems.length > 0) return { settings: undefined, problems };
    const layers = parsed.filter((layer) => "values" in layer);
    const merged = mergeLayers(layers);
    const { data, error } = asOneFile(() =>
      this.#schema.safeParse(merged, { error: inPlainWords }),
    );
    return { settings: data, problems: error ? locateIssues(error.issues, layers, merged) : [] };
  }
}

function asksForShadow({ text }: ConfigFile): boolean {
  return (
    typeof text === "string" && /^[^\S\r\n\u2028\u2029]*shadow:\s*["']?(true|yes|on)\b/im.test(text)
  );
}
