import type { Example } from "../../report.ts";
import { readsOldSelf } from "../cel/tokens.ts";
import type { Finding } from "../compare/finding.ts";
import { type Crd, ITEM, MAP_VALUE, type Schema, type Version } from "../model.ts";
import type { CrdRuleId } from "../rules.ts";
import { isObject, type JsonObject, omit, same } from "../values.ts";
import { Builder } from "./builder.ts";
import { cluesFor } from "./clues.ts";
import {
  ANYTHING,
  OutOfWork,
  type Path,
  rootSchema,
  schemaUnder,
  stored,
  survives,
  valueAt,
  withValueAt,
} from "./resource.ts";
import { type Failure, Validator } from "./validate.ts";

const WORK_PER_EXAMPLE = 100_000;
const WORK_PER_REPORT = 500_000;
const MAX_EXAMPLES = 100;
const MAX_EXAMPLE_LENGTH = 4000;
/** How many values that show the change on its own are tried inside a whole object. */
const MAX_ATTEMPTS = 4;

const ENDPOINT_GOES: CrdRuleId[] = ["crd-removed", "version-removed", "version-unserved"];
const PRUNING: CrdRuleId[] = [
  "property-removed",
  "additional-properties-removed",
  "preserve-unknown-fields-removed",
  "nullable-removed",
  "embedded-resource-changed",
];

/** One version of a CRD, as a client meets it. */
interface Endpoint {
  schema: Schema;
  hasStatus: boolean;
}

/** A value, and for an update the one before it. */
interface Write {
  value: unknown;
  previous?: unknown;
}

/** Finds objects that show a change. Each is checked against both CRDs, and dropped if in doubt. */
export class ExampleFinder {
  readonly #validator = new Validator();
  readonly #builder = new Builder(this.#validator);
  #workLeft = WORK_PER_REPORT;
  #examplesLeft = MAX_EXAMPLES;

  find(finding: Finding, old: Crd, next: Crd | undefined): Example | undefined {
    if (this.#workLeft <= 0 || this.#examplesLeft <= 0) return undefined;
    const version = old.spec.versions.findLast(
      ({ name, served }) => served && name === (finding.version ?? name),
    );
    if (!version || [old, next].some((crd) => crd?.spec.preserveUnknownFields)) return undefined;
    const successor = next?.spec.versions.find(
      ({ name, served }) => served && name === version.name,
    );
    this.#validator.workLeft = WORK_PER_EXAMPLE;
    try {
      const example = this.#show(
        finding,
        endpoint(old, version),
        next && successor && endpoint(next, successor),
      );
      if (!example || JSON.stringify(example).length > MAX_EXAMPLE_LENGTH) return undefined;
      this.#examplesLeft--;
      return structuredClone(example);
    } catch (error) {
      if (error instanceof OutOfWork) return undefined;
      throw error;
    } finally {
      this.#workLeft -= WORK_PER_EXAMPLE - this.#validator.workLeft;
    }
  }

  #show(finding: Finding, old: Endpoint, next: Endpoint | undefined): Example | undefined {
    const { rule, path, steps } = finding;
    if (ENDPOINT_GOES.includes(rule) || (rule === "kind-changed" && path === "spec.names.kind")) {
      return this.#ifAccepted(old, { value: this.#builder.smallest(old.schema) }, "refused");
    }
    if (!next) return undefined;
    if (rule === "status-subresource-removed" || rule === "status-subresource-added") {
      return this.#showStatus(old, next);
    }
    if (!steps || !(finding.check || PRUNING.includes(rule))) return undefined;
    const at = steps.map((step) => (step === ITEM ? 0 : step === MAP_VALUE ? "example" : step));
    return this.#showInSchema(finding, at, old, next);
  }

  #showStatus(old: Endpoint, next: Endpoint): Example | undefined {
    const schema = schemaUnder(old.schema, "status");
    if (!schema || schemaUnder(next.schema, "status")?.default !== undefined) return undefined;
    for (const status of this.#builder.validValues(schema, this.#builder.smallest(schema), [])) {
      if (same(status, {})) continue;
      const value = this.#builder.enclose(old.schema, ["status"], status);
      const effect = old.hasStatus
        ? "refused"
        : effectOfLoss(this.#failures(next, { value: withoutStatus(value) }));
      return effect && this.#ifAccepted(old, { value }, effect);
    }
    return undefined;
  }

  #showInSchema(finding: Finding, at: Path, old: Endpoint, next: Endpoint): Example | undefined {
    // A missing field is shown by the object that lacks it.
    const place = finding.check === "required" ? at.slice(0, -1) : at;
    const [before = ANYTHING, after] = [old, next].map(({ schema }) => schemaAt(schema, place));
    let attempts = MAX_ATTEMPTS;
    for (const write of this.#writes(finding, before, after)) {
      const failures = after ? this.#validator.failures(after, write.value, write.previous) : [];
      const kept = after && write.value !== null ? stored(after, write.value) : undefined;
      if (!blames(finding, failures, at.slice(place.length)) && !loses(finding, write.value, kept))
        continue;
      const value = this.#builder.enclose(old.schema, place, write.value);
      const previous =
        write.previous === undefined ? undefined : withValueAt(value, place, write.previous);
      const example = this.#confirm(finding, at, old, next, { value, previous });
      if (example || --attempts === 0) return example;
    }
    return undefined;
  }

  /** Values that the old schema accepts, the likeliest to show the change first. */
  *#writes(finding: Finding, old: Schema, next: Schema | undefined): Generator<Write> {
    const { check = "", suspects = [] } = finding;
    yield* suspects.map((value) => ({ value }));
    const smallest = this.#builder.smallest(old);
    if (next && PRUNING.includes(finding.rule) && isObject(smallest)) {
      const extra = this.#builder.smallest(schemaUnder(old, "example") ?? ANYTHING);
      yield { value: { ...smallest, example: extra } };
    }
    const clues = next && check !== "required" ? cluesFor(next, check) : [];
    for (const value of this.#builder.validValues(old, smallest, clues)) {
      yield { value };
      if (!readsOldSelf(check)) continue;
      for (const edited of this.#builder.edits(old, value, clues)) {
        if (this.#validator.failures(old, edited, value).length === 0)
          yield { value: edited, previous: value };
      }
    }
  }

  #confirm(
    finding: Finding,
    at: Path,
    old: Endpoint,
    next: Endpoint,
    write: Write,
  ): Example | undefined {
    const { value, previous } = write;
    const setsStatus = [value, previous].some(
      (object) => valueAt(object, ["status"]) !== undefined,
    );
    if (setsStatus && old.hasStatus !== next.hasStatus) return undefined;
    if (previous !== undefined && this.#failures(next, { value: previous }).length > 0)
      return undefined;
    const failures = this.#failures(next, write);
    if (blames(finding, failures, at)) return this.#ifAccepted(old, write, "refused");
    const isLost = loses(finding, valueAt(value, at), valueAt(stored(next.schema, value), at));
    const effect = isLost ? effectOfLoss(failures) : undefined;
    return effect && this.#ifAccepted(old, write, effect);
  }

  #ifAccepted(
    old: Endpoint,
    { value, previous }: Write,
    effect: Example["effect"],
  ): Example | undefined {
    const writes: Write[] =
      previous === undefined ? [{ value }] : [{ value: previous }, { value, previous }];
    const isKept = (write: Write): boolean =>
      this.#failures(old, write).length === 0 &&
      survives(write.value, stored(old.schema, write.value));
    if (!isObject(value) || !writes.every(isKept)) return undefined;
    const viaStatus =
      old.hasStatus && writes.some((write) => valueAt(write.value, ["status"]) !== undefined);
    return {
      effect,
      object: value,
      ...(isObject(previous) && { previous }),
      ...(viaStatus && { subresource: "status" }),
    };
  }

  /** With the status subresource a write takes two requests: one for the rest, one for the status. */
  #failures({ schema, hasStatus }: Endpoint, { value, previous }: Write): Failure[] {
    if (!hasStatus) return this.#validator.failures(schema, value, previous);
    const status = valueAt(previous, ["status"]);
    const rest = { ...withoutStatus(value), ...(status !== undefined && { status }) };
    const first = this.#validator.failures(schema, rest, previous);
    return same(rest, value) ? first : [...first, ...this.#validator.failures(schema, value, rest)];
  }
}

function endpoint(crd: Crd, version: Version): Endpoint {
  return {
    schema: rootSchema(crd, version),
    hasStatus: version.subresources?.status !== undefined,
  };
}

function schemaAt(root: Schema, path: Path): Schema | undefined {
  return path.reduce((schema: Schema | undefined, key) => schema && schemaUnder(schema, key), root);
}

function withoutStatus(object: unknown): JsonObject {
  return omit(object as JsonObject, ["status"]);
}

/** Whether the very check that changed refuses the value. */
function blames({ check }: Finding, failures: Failure[], at: Path): boolean {
  return failures.some(
    (failure) => failure.certain && failure.check === check && same(failure.at, at),
  );
}

function loses({ rule }: Finding, value: unknown, kept: unknown): boolean {
  return PRUNING.includes(rule) && value !== undefined && !survives(value, kept);
}

/** An object that would lose data may be refused before it comes to that. */
function effectOfLoss(failures: Failure[]): Example["effect"] | undefined {
  if (failures.length === 0) return "pruned";
  return failures.some(({ certain }) => certain) ? "refused" : undefined;
}
