import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";

/** OpenAPI's `nullable` as JSON Schema spells it. */
function standardize(node) {
  if (Array.isArray(node)) return node.map(standardize);
  if (node === null || typeof node !== "object") return node;
  const kept = Object.entries(node).filter(
    ([key, value]) => !(key === "nullable" && typeof value === "boolean"),
  );
  const schema = Object.fromEntries(kept.map(([key, value]) => [key, standardize(value)]));
  return node.nullable === true ? { anyOf: [{ type: "null" }, schema] } : schema;
}

/** One of GitHub's OpenAPI descriptions. They are huge, so a schema is compiled only when it is used. */
function description(name) {
  const path = createRequire(import.meta.url).resolve(
    `@octokit/${name}/generated/api.github.com.json`,
  );
  const document = JSON.parse(readFileSync(path, "utf8"));
  const ajv = new Ajv({
    strict: false,
    allErrors: true,
    validateSchema: false,
    inlineRefs: false,
    code: { optimize: false },
    logger: false,
  });
  addFormats(ajv);
  const follow = (ref) =>
    ref
      .split("/")
      .slice(1)
      .reduce((node, key) => node[key], document);
  const added = new Set();
  const prepare = (schema) => {
    const text = JSON.stringify(standardize(schema));
    for (const [, name] of text.matchAll(/"#\/components\/schemas\/([^"]+)"/g)) {
      if (added.has(name)) continue;
      added.add(name);
      ajv.addSchema(prepare(document.components.schemas[name]), name);
    }
    return JSON.parse(text.replaceAll('"#/components/schemas/', '"'));
  };
  const compiled = new Map();
  const problems = (holder, value) => {
    const { schema } =
      (holder.$ref ? follow(holder.$ref) : holder).content?.["application/json"] ?? {};
    if (!schema) return value === undefined ? [] : ["has a body, and should not"];
    if (!compiled.has(schema)) compiled.set(schema, ajv.compile(prepare(schema)));
    const validate = compiled.get(schema);
    if (validate(value)) return [];
    return validate.errors
      .filter(({ keyword, params }) => keyword !== "anyOf" && params.type !== "null")
      .map((error) => `${error.instancePath} ${error.message}`);
  };
  return { document, problems };
}

/** Where the descriptions contradict themselves or GitHub's known answers. */
const ERRATA = [
  // An account is described as a user and an enterprise at once.
  /installation(s|_id\})? 200: .*account must have required property '(name|slug|created_at|updated_at)'/,
  // Everywhere else a label's description may be null.
  /pulls 200: .*labels\/\d+\/description must be string/,
  // A bot's address has brackets in it.
  /^(push|merge-group-[\w-]+): .*email must match format/,
  // This list of an App's events lacks `merge_group`.
  /^check-suite-rerequested: .*app\/events\/\d+ must be equal/,
];

function report(subject, problems) {
  return problems
    .map((problem) => `${subject}: ${problem}`)
    .filter((line) => !ERRATA.some((erratum) => erratum.test(line)));
}

const rest = description("openapi");
const hooks = description("openapi-webhooks");

export function replyProblems({ method, path }, status, body) {
  const reply =
    rest.document.paths[path.replace("+}", "}")]?.[method.toLowerCase()]?.responses[status];
  const problems = reply ? rest.problems(reply, body) : ["is not documented"];
  return report(`${method} ${path} ${status}`, problems);
}

export function webhookProblems({ event, payload }) {
  const name = [event, payload.action].filter(Boolean).join("-").replaceAll("_", "-");
  const webhook = hooks.document.webhooks[name];
  const problems = webhook
    ? hooks.problems(webhook.post.requestBody, payload)
    : ["is not documented"];
  return report(name, problems);
}
