import {
  cel,
  crd,
  integer,
  list,
  object,
  text,
  version,
  withField,
  withRoot,
  withSpec,
} from "./fixtures.ts";

type Row = [rules: string, verdict: string, crds: unknown[], effect?: string];

const PRESERVE = { "x-kubernetes-preserve-unknown-fields": true };
const EMBEDDED = { "x-kubernetes-embedded-resource": true };
const INT_OR_STRING = { "x-kubernetes-int-or-string": true };
const STATUS = { subresources: { status: {} } };
const SCALE = { specReplicasPath: ".spec.size", statusReplicasPath: ".status.size" };
const [A, B] = [{ required: ["a"] }, { required: ["b"] }];

const fields = (old, next) => [withField(old), withField(next)];
const strings = (old, next) => fields({ ...text, ...old }, { ...text, ...next });
const integers = (old, next) => fields({ ...integer, ...old }, { ...integer, ...next });
const lists = (old, next, items = text) => fields(list(items, old), list(items, next));
const specs = (old, next) => [withSpec(old), withSpec(next)];
const pairs = (old, next) =>
  specs(object({ a: text, b: text }, old), object({ a: text, b: text }, next));
const named = (old, next) => [crd({}, old), crd({}, next)];
const versions = (old, next) =>
  [old, next].map((each) => crd({ versions: each.map((v) => version(v)) }));
const inVersion = (old, next) => versions([old], [next]);
const statuses = (old, next) => [old, next].map((status) => withRoot(object({ status }), STATUS));
const v2 = (more = {}) => ({ name: "v2", storage: false, ...more });
const listType = (type, ...keys) => ({
  "x-kubernetes-list-type": type,
  ...(keys.length > 0 && { "x-kubernetes-list-map-keys": keys }),
});
const webhook = (path) => ({
  conversion: {
    strategy: "Webhook",
    webhook: { clientConfig: { service: { name: "convert", path } } },
  },
});
const keyed = object({ a: text, b: text }, { required: ["a", "b"] });
const withStatus = object({ status: object({ phase: text }) });
const defaulted = { ...text, default: "x" };
const gainsB = (rule) => specs(object({ a: text }), object({ a: text, b: text }, cel(rule)));
const fieldGainsB = (rule) =>
  specs(
    object({ field: object({ a: text }) }),
    object({ field: object({ a: text, b: text }) }, cel(rule)),
  );

/**
 * The rules that must be reported and no others, the bump, the two CRDs, and what the first
 * change's example must show. `major?` is a major that stays unproven.
 */
// biome-ignore format: one case a line reads as a table
const CASES = [
  ["crd-added", "minor", [undefined, crd()]],
  ["crd-removed", "major", [crd(), undefined], "refused"],
  ["scope-changed", "major", [crd(), crd({ scope: "Cluster" })]],
  ["kind-changed", "major", named({ listKind: "All", singular: "w" }, { kind: "Gadget", listKind: "All", singular: "w" }), "refused"],
  ["kind-changed", "major", named({}, { singular: "gadget" })],
  ["short-name-added", "minor", named({}, { shortNames: ["w"] })],
  ["short-name-removed", "major", named({ shortNames: ["w"] }, {})],
  ["category-added", "minor", named({}, { categories: ["all"] })],
  ["category-removed", "major", named({ categories: ["all"] }, {})],
  ["version-added", "minor", versions([{}], [{}, v2()])],
  ["version-removed", "major", versions([{}, v2()], [{}]), "refused"],
  ["version-served", "minor", versions([{}, v2({ served: false })], [{}, v2()])],
  ["version-unserved", "major", versions([{}, v2()], [{}, v2({ served: false })]), "refused"],
  ["unserved-version-removed", "major?", versions([{}, v2({ served: false })], [{}])],
  ["unserved-version-changed", "patch", versions([{}], [{}, v2({ served: false })])],
  ["unserved-version-changed", "patch", versions([{}, v2({ served: false })], [{}, v2({ served: false, ...STATUS })])],
  ["storage-version-changed", "minor", versions([{}, v2()], [{ storage: false }, v2({ storage: true })])],
  ["storage-version-lossy version-added", "major?", [crd(), crd({ versions: [version({ storage: false }), version({ name: "v2" }, object())] })]],
  ["conversion-webhook-added storage-version-changed version-added", "minor", [crd(), crd({ ...webhook("/"), versions: [version({ storage: false }), version({ name: "v2" }, object())] })]],
  ["version-deprecated", "minor", inVersion({}, { deprecated: true, deprecationWarning: "old" })],
  ["deprecation-notice-changed", "patch", inVersion({ deprecated: true }, {})],
  ["deprecation-notice-changed", "patch", inVersion({ deprecated: true }, { deprecated: true, deprecationWarning: "old" })],
  ["conversion-webhook-removed", "major", [crd(webhook("/")), crd()]],
  ["conversion-config-changed", "patch", [crd(webhook("/a")), crd(webhook("/b"))]],
  ["status-subresource-added", "major", [withRoot(withStatus), withRoot(withStatus, STATUS)], "pruned"],
  ["status-introduced", "minor", inVersion({}, STATUS)],
  ["status-subresource-removed", "major", [withRoot(withStatus, STATUS), withRoot(withStatus)], "refused"],
  ["scale-subresource-added", "minor", inVersion({}, { subresources: { scale: SCALE } })],
  ["scale-subresource-added", "minor", inVersion({ subresources: { scale: SCALE } }, { subresources: { scale: { ...SCALE, labelSelectorPath: ".status.s" } } })],
  ["scale-subresource-changed", "major", inVersion({ subresources: { scale: SCALE } }, {})],
  ["scale-subresource-changed", "major", inVersion({ subresources: { scale: SCALE } }, { subresources: { scale: { ...SCALE, specReplicasPath: ".spec.n" } } })],
  ["selectable-field-added", "minor", inVersion({}, { selectableFields: [{ jsonPath: ".spec.size" }] })],
  ["selectable-field-removed", "major", inVersion({ selectableFields: [{ jsonPath: ".spec.size" }] }, {})],
  ["printer-column-changed", "patch", inVersion({}, { additionalPrinterColumns: [{ name: "Size", type: "integer", jsonPath: ".spec.size" }] })],
  ["property-added", "minor", specs(object(), object({ constructor: { ...defaulted, maxLength: 3 } }))],
  ["property-added required-in-new-parent", "minor", specs(object(), object({ a: keyed }))],
  ["property-added required-with-default", "minor", specs(object(), object({ a: defaulted }, A))],
  ["required-property-added", "major", specs(object(), object({ a: text }, A)), "refused"],
  ["property-added-under-preserve", "major", specs(object({}, PRESERVE), object({ a: integer }, PRESERVE)), "refused"],
  ["property-added-under-preserve", "major", fields(list(object(), PRESERVE), list(object({ a: integer }), PRESERVE)), "refused"],
  ["property-removed", "major", fields(list(object({ a: text }), PRESERVE), list(object(), PRESERVE))],
  ["property-removed", "major", specs(object({ a: keyed, b: text }, A), object({ b: text })), "pruned"],
  ["property-removed required-property-added", "major", specs(object({ a: text }, A), object({ b: text }, B)), "refused"],
  ["property-removed", "major", statuses(object({ a: list(keyed) }), object({ a: list(object({ a: text }, A)) })), "pruned"],
  ["required-added", "major", pairs({}, A), "refused"],
  ["required-added", "major", statuses(object({ a: text }), object({ a: text }, A)), "refused"],
  ["required-with-default", "patch", specs(object({ a: defaulted }), object({ a: defaulted }, A))],
  ["required-with-default", "patch", statuses(object({ a: defaulted }, A), object({ a: defaulted }))],
  ["required-removed", "minor", pairs(A, {})],
  ["required-removed", "minor", specs(object({ a: text }, A), object({ a: defaulted }))],
  ["required-removed", "minor", specs(object({ a: text }, A), object({ a: defaulted }, A))],
  ["status-required-removed", "major", statuses(object({ a: text }, A), object({ a: text }))],
  ["type-changed", "major", fields(keyed, text), "refused"],
  ["type-changed", "major", fields(integer, { type: "number" })],
  ["int-or-string-changed", "major", fields({ ...INT_OR_STRING, anyOf: [integer, text] }, integer), "refused"],
  ["format-changed", "major", strings({}, { format: "date-time" }), "refused"],
  ["format-changed", "major", strings({ format: "ipv4" }, { format: "ipv6" }), "refused"],
  ["format-changed", "major", strings({ format: "byte" }, {})],
  ["format-changed", "major", integers({ format: "int64" }, { format: "int32" })],
  ["format-changed", "major", strings({}, { format: "k8s-short-name" })],
  ["format-loosened", "minor", integers({ format: "int32" }, { format: "int64" })],
  ["format-inert", "patch", strings({}, { format: "password" })],
  ["format-inert", "patch", strings({ format: "datetime" }, { format: "date-time" })],
  ["enum-added", "major", strings({}, { enum: ["example", "a"] }), "refused"],
  ["enum-value-removed", "major", strings({ enum: ["a", "b"] }, { enum: ["a"] }), "refused"],
  ["enum-value-added", "minor", strings({ enum: ["a"] }, { enum: ["b", "a"] })],
  ["enum-removed", "minor", strings({ enum: ["a"] }, {})],
  ["bound-tightened", "major", integers({ maximum: 9 }, { maximum: 9, exclusiveMaximum: true }), "refused"],
  ["bound-tightened", "major", integers({}, { minimum: 0 }), "refused"],
  ["bound-tightened", "major", strings({ pattern: "^x[0-9]+$" }, { pattern: "^x[0-9]+$", maxLength: 8 }), "refused"],
  ["bound-tightened", "major", strings({}, { minLength: 1 }), "refused"],
  ["bound-tightened", "major", lists(listType("map", "a"), { ...listType("map", "a"), maxItems: 3 }, keyed), "refused"],
  ["bound-tightened", "major", pairs({}, { maxProperties: 1 }), "refused"],
  ["bound-tightened property-added", "major", [withRoot(object()), withRoot(object({ metadata: object({ name: { ...text, maxLength: 5 } }) }))], "refused"],
  ["bound-tightened", "major", fields({ type: "object", additionalProperties: text }, { type: "object", additionalProperties: text, maxProperties: 8 }), "refused"],
  ["bound-loosened", "minor", integers({ minimum: 1, exclusiveMinimum: true }, { minimum: 1 })],
  ["bound-loosened", "minor", integers({ maximum: 1 }, { maximum: 2, exclusiveMaximum: true })],
  ["bound-loosened", "minor", lists({ minItems: 1 }, { minItems: 0 })],
  ["multiple-of-tightened", "major", integers({ multipleOf: 2 }, { multipleOf: 4 }), "refused"],
  ["multiple-of-loosened", "minor", fields({ type: "number", multipleOf: 0.3 }, { type: "number", multipleOf: 0.1 })],
  ["pattern-added", "major", strings({}, { pattern: "^[a-z]+$" }), "refused"],
  ["pattern-changed", "major", strings({ pattern: "[a-z]+" }, { pattern: "^[a-z]+$" }), "refused"],
  ["pattern-changed", "major?", strings({ pattern: "^a*$", maxLength: 2 }, { pattern: "^a{0,5}$", maxLength: 2 })],
  ["pattern-widened", "minor", strings({ pattern: "^[a-z]+$" }, { pattern: "^[a-z0-9]+$" })],
  ["pattern-equivalent", "patch", strings({ pattern: "^[0-9]+$" }, { pattern: "^\\d\\d*$" })],
  ["pattern-removed", "minor", strings({ pattern: "a" }, {})],
  ["nullable-added", "minor", strings({}, { nullable: true })],
  ["nullable-added-with-default", "major", fields(defaulted, { ...defaulted, nullable: true })],
  ["nullable-removed", "major", strings({ nullable: true }, {}), "pruned"],
  ["default-added", "major", fields(text, defaulted)],
  ["default-changed", "major", integers({ default: 0 }, { default: 1 })],
  ["default-removed", "major", fields(defaulted, text)],
  ["default-removed", "major", specs(object({ a: defaulted }, A), object({ a: text }, A)), "refused"],
  ["additional-properties-added", "minor", fields({ type: "object" }, { type: "object", additionalProperties: text })],
  ["additional-properties-removed", "major", fields({ type: "object", additionalProperties: integer }, { type: "object" }), "pruned"],
  ["type-changed", "major", fields({ type: "object", additionalProperties: text }, { type: "object", additionalProperties: integer }), "refused"],
  ["preserve-unknown-fields-added", "minor", pairs({}, PRESERVE)],
  ["preserve-unknown-fields-removed", "major", pairs(PRESERVE, {}), "pruned"],
  ["embedded-resource-changed", "major", pairs({}, EMBEDDED), "refused"],
  ["embedded-resource-changed", "major", pairs(EMBEDDED, {}), "pruned"],
  ["list-type-changed", "major", lists({}, listType("set")), "refused"],
  ["list-type-changed", "major", lists({}, listType("map", "a"), keyed), "refused"],
  ["list-type-changed", "major", lists(listType("set"), listType("atomic"))],
  ["list-map-keys-changed", "major", lists(listType("map", "a", "b"), listType("map", "a"), keyed), "refused"],
  ["map-type-changed", "major", pairs({}, { "x-kubernetes-map-type": "atomic" })],
  ["combinator-added", "major", pairs({}, { oneOf: [A, B] }), "refused"],
  ["combinator-added", "major", pairs({}, { not: A }), "refused"],
  ["combinator-added", "major", pairs({ allOf: [A] }, { allOf: [A, B] }), "refused"],
  ["combinator-added", "major", pairs({ anyOf: [A, B] }, { anyOf: [A] }), "refused"],
  ["combinator-loosened", "minor", pairs({ anyOf: [A] }, { anyOf: [A, B] })],
  ["combinator-loosened", "minor", pairs({ allOf: [A, B] }, { allOf: [A] })],
  ["combinator-loosened", "minor", pairs({ oneOf: [A, B] }, {})],
  ["combinator-changed", "major", pairs({ oneOf: [A] }, { oneOf: [A, B] }), "refused"],
  ["combinator-changed", "major?", pairs({ not: A }, { not: { required: ["a", "b"] } })],
  ["cel-rule-added", "major", pairs({}, cel("!has(self.a) || self.a != 'oldSelf'")), "refused"],
  ["cel-rule-added", "major", lists({ maxItems: 9 }, { maxItems: 9, ...cel("self.all(x, self.exists_one(y, x == y))") }, integer), "refused"],
  ["cel-rule-added", "major", strings({ format: "duration" }, { format: "duration", ...cel("self >= duration('1m')") }), "refused"],
  ["cel-rule-added", "major", pairs({}, cel("self.?a.orValue('x').startsWith('x')")), "refused"],
  ["cel-rule-added", "major", strings({ maxLength: 9 }, { maxLength: 9, ...cel("!self.matches(r'^x\\d')") }), "refused"],
  ["cel-rule-added", "major", strings({}, cel("isQuantity(self)"))],
  ["cel-rule-added property-added", "major", gainsB("self.b != ''"), "refused"],
  ["cel-rule-added property-added", "major", gainsB("self.a == 'x' ? true : !has(self.b)"), "refused"],
  ["cel-rule-added property-added", "major", specs(object({ a: text }), object({ a: text, b: defaulted }, cel("!has(self.b) || has(self.a)"))), "refused"],
  ["cel-transition-rule-added", "major", strings({}, cel("self == oldSelf")), "refused"],
  ["cel-transition-rule-added", "major", pairs({}, cel("!has(oldSelf.a) || has(self.a)")), "refused"],
  ["cel-transition-rule-added", "major", statuses(object({ n: integer }), object({ n: { ...integer, ...cel("self >= oldSelf") } })), "refused"],
  ["cel-rule-on-new-fields property-added", "minor", gainsB("self.a == 'x' || !has(self.b)")],
  ["cel-rule-on-new-fields property-added", "minor", gainsB("has(self.b) ? self.b == oldSelf.b : true")],
  ["cel-rule-on-new-fields property-added", "minor", gainsB("has(self.a) && self.a == 'x' ? true : !has(self.b)")],
  ["cel-rule-on-new-fields property-added", "minor", gainsB("!has(oldSelf.b) || has(self.b)")],
  ["cel-rule-on-new-fields property-added", "minor", gainsB("!has(self.b) || {'x': 1}[self.b] > 0")],
  ["cel-rule-on-new-fields property-added", "minor", fieldGainsB("!has(self.field) || !has(self.field.b)")],
  ["cel-rule-on-new-fields property-added", "minor", fieldGainsB("!has(self.?field.b)")],
  ["cel-rule-added property-added", "major", fieldGainsB("!has(self.field.b)"), "refused"],
  ["cel-transition-rule-added property-added", "major", gainsB("has(self.b) == has(oldSelf.b)")],
  ["cel-rule-changed", "major", integers(cel("self < 10"), cel("self < 5")), "refused"],
  ["cel-rule-changed", "major?", integers(cel("self < 5"), cel("self < 10"))],
  ["cel-rule-changed", "major?", strings(cel("self != 'a b'"), { "x-kubernetes-validations": [{ rule: "self != 'a b'", optionalOldSelf: true }] })],
  ["cel-rule-changed", "major?", integers(cel("self < 5 || self > 7"), cel("self < 5"))],
  ["cel-rule-changed", "major", integers(cel("self < 5 && self == oldSelf"), cel("self < 5")), "refused"],
  ["cel-rule-changed", "major?", integers(cel("uint(self) < 9u"), cel("uint(self) < 5u || self == 7"))],
  ["cel-rule-loosened", "minor", integers(cel("self == oldSelf"), cel("self == oldSelf || (self > 1 && oldSelf > 1)"))],
  ["cel-rule-loosened", "minor", integers(cel("self > 1 && self < 5"), cel("self < 5"))],
  ["cel-rule-removed", "minor", strings(cel("self == oldSelf"), {})],
  ["cel-message-changed", "patch", strings(cel("true"), { "x-kubernetes-validations": [{ rule: "true", message: "no" }] })],
  ["description-changed", "patch", strings({ description: "a" }, { description: "b" })],
  ["metadata-changed", "patch", [crd(), { ...crd(), status: { storedVersions: [] } }]],
  ["order-changed", "patch", pairs({ required: ["a", "b"] }, { required: ["b", "a"] })],
  ["order-changed", "patch", pairs({ oneOf: [A, B] }, { oneOf: [B, A] })],
  ["order-changed", "patch", versions([{}, v2()], [v2(), {}])],
  ["implicit-value-spelled", "patch", lists({}, { minItems: 0 })],
  ["implicit-value-spelled", "patch", fields({ type: "object" }, object())],
  ["implicit-value-spelled", "patch", [crd(), crd({ conversion: { strategy: "None" } })]],
  ["implicit-value-spelled", "patch", fields(INT_OR_STRING, { ...INT_OR_STRING, anyOf: [integer, text] })],
  ["formatting-changed", "patch", integers(cel("self<5"), cel("self  <\n 5"))],
  ["property-added", "minor", [withRoot(object({ spec: text })), withRoot(object({ kind: text, spec: text }))]],
  ["implicit-value-spelled", "patch", [withRoot(object({ kind: text, spec: text })), withRoot(object({ spec: text }))]],
  ["unknown-change", "major?", strings({}, { "x-vendor-hint": 1 })],
  ["unknown-change", "major?", [crd(), crd({ future: true })]],
];

export const RULE_CASES = CASES.map(([rules, verdict, [old, next], effect]: Row, index) => {
  return { name: `${index}: ${rules}`, rules: rules.split(" "), verdict, old, next, effect };
});
