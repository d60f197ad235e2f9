import type { Draft } from "./draft.ts";
import type { Node } from "./source.ts";
import type { Format } from "./target.ts";

type Kind = "issue" | "pr";
type Inputs = (name: string) => Node;

const SECTIONS = { issue: "stale.issues", pr: "stale.pulls" };
const FROM_ENV = /^\$\{\{\s*env\.([\w-]+)\s*\}\}$/;
const UNUSED =
  "Bowsprit has no such option, or this is a second step: issues and pull requests each take the first step that marks them.";
const DIFFERENCES = [
  "Only a person's activity restarts the stale clock, not a bot's. List user accounts that are bots in stale.bots.",
  "Only Bowsprit's own warning starts the closing period, so what is stale now is warned again and gets the full period.",
  "A stale warning is always posted, and ends with the true numbers of days.",
];

export const stale: Format = {
  name: "actions/stale",
  marker: /\buses["']? *:\s*["']?actions\/stale@/,
  names: () => [],
  convert(sources, _, draft) {
    const steps = sources.flatMap(({ root }) => staleSteps(root));
    const live = steps.filter((inputs) => {
      const dryRun = inputs("debug-only");
      return !dryRun.raw || dryRun.flag() === false;
    });
    if (live.length === 0) {
      draft.findings.add(
        "todo",
        "actions/stale may be a dry run here, so stale.enabled stays off.",
      );
    }
    draft.set("stale.enabled", live.length > 0);
    for (const kind of ["issue", "pr"] as const) {
      const candidates = (live.length > 0 ? live : steps).map((step) => inputsOf(step, kind));
      const chosen = candidates.find((inputs) => days(inputs, "stale", 60, draft) !== "never");
      if (chosen) convertKind(chosen, kind, draft);
      else draft.set(`${SECTIONS[kind]}.daysUntilStale`, "never");
    }
    draft.findings.add("todo", "Remove the actions/stale step, or both will mark and close.");
    for (const difference of DIFFERENCES) draft.findings.add("differs", difference);
  },
};

/** The inputs of each step that uses the action. */
function staleSteps(workflow: Node): Inputs[] {
  workflow.explainRest("This belongs to the workflow. Bowsprit sweeps every six hours by itself.");
  return workflow
    .get("jobs")
    .fields()
    .flatMap((job) =>
      job
        .get("steps")
        .items()
        .filter(({ raw }) => String(Object(raw).uses).startsWith("actions/stale@"))
        .map((step) => stepInputs(step, [step, job, workflow])),
    );
}

/** An input that is just `${{ env.NAME }}` gives way to the nearest of `scopes` that sets it. */
function stepInputs(step: Node, scopes: readonly Node[]): Inputs {
  const given = step.get("with").explainRest(UNUSED);
  step.get("uses").accept();
  given.get("repo-token").accept();
  return (name) => {
    const input = given.get(name);
    const variable = typeof input.raw === "string" ? FROM_ENV.exec(input.raw)?.[1] : undefined;
    const values = variable ? scopes.map((scope) => scope.get("env").get(variable)) : [];
    const value = values.find(({ isSet }) => isSet);
    if (value) input.accept();
    return value ?? input;
  };
}

/** In a name, `*` is the kind. The kind's own form comes first. */
function inputsOf(step: Inputs, kind: Kind): Inputs {
  return (name) => {
    const own = step(name.replace("*", kind));
    return own.isSet && own.raw !== "" ? own : step(name.replace("*-", ""));
  };
}

function convertKind(inputs: Inputs, kind: Kind, draft: Draft): void {
  const set = (key: string, value: unknown, from?: Node): void =>
    draft.set(`${SECTIONS[kind]}.${key}`, value, from);
  const { filters, lost } = readFilters(inputs, kind);
  for (const node of lost) {
    const message = `Without this limit Bowsprit would close more than before, so ${SECTIONS[kind]}.daysUntilStale is never. Set it once the other keys select the right ones.`;
    draft.findings.add("todo", message, node);
  }
  set("daysUntilStale", lost.length > 0 ? "never" : days(inputs, "stale", 60, draft));
  set("daysUntilClose", days(inputs, "close", 7, draft));
  set("label", literal(inputs("stale-*-label")) || "Stale", inputs("stale-*-label"));
  for (const stage of ["stale", "close"]) {
    const message = inputs(`${stage}-*-message`);
    set(`${stage}Message`, literal(message)?.trim(), message);
  }
  for (const [key, value] of Object.entries(filters)) set(key, value);
  inputs("remove-*-stale-when-updated").expect(true);
  inputs("ignore-*-updates").expect(false);
  if (kind === "issue") inputs("close-issue-reason").expect("not_planned");
}

/** `lost` are the inputs that spare some threads in a way that `filters` cannot. */
function readFilters(inputs: Inputs, kind: Kind): { filters: object; lost: Node[] } {
  const lost: Node[] = [];
  const plain = (name: string): Node | undefined => {
    if (!isExpression(inputs(name))) return inputs(name);
    inputs(name).accept();
    lost.push(inputs(name));
    return undefined;
  };
  const list = (name: string): string[] =>
    (plain(name)?.text() ?? "").split(",").flatMap((item) => item.trim() || []);
  const everyOr = (what: string): string[] =>
    plain(`exempt-all-*-${what}`)?.flag() ? ["*"] : list(`exempt-*-${what}`);
  const anyOf = list("any-of-*-labels");
  const filters = {
    onlyLabels: [...list("only-*-labels"), ...(anyOf.length === 1 ? anyOf : [])],
    exemptLabels: list("exempt-*-labels"),
    exemptAssignees: everyOr("assignees"),
    exemptMilestones: everyOr("milestones"),
    exemptDrafts: kind === "pr" ? plain("exempt-draft-pr")?.flag() : undefined,
  };
  if (anyOf.length > 1) lost.push(inputs("any-of-*-labels"));
  if (plain("include-only-assigned")?.flag()) lost.push(inputs("include-only-assigned"));
  const others = ["start-date", ...(kind === "issue" ? ["only-issue-types"] : [])];
  return { filters, lost: [...lost, ...others.map(inputs).filter((node) => node.text())] };
}

/** A number that cannot be read means never, as a guess could close too early. */
function days(inputs: Inputs, stage: string, usual: number, draft: Draft): number | "never" {
  const node = inputs(`days-before-*-${stage}`);
  if (!node.isSet) return usual;
  const given = isExpression(node) ? undefined : node.number();
  if (given === undefined) {
    draft.findings.add("todo", "These days are not a plain number, so they became never.", node);
  }
  if (given === undefined || given < 0) return "never";
  const whole = Math.max(1, Math.ceil(given));
  if (whole !== given) draft.findings.add("differs", "Days are whole, and at least 1.", node);
  return whole;
}

function isExpression({ raw }: Node): boolean {
  return typeof raw === "string" && raw.includes("${{");
}

function literal(node: Node): string | undefined {
  if (!isExpression(node)) return node.text();
  node.drop("Only GitHub Actions can evaluate this expression.");
  return undefined;
}
