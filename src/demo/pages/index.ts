import { type Context, Hono } from "hono";
import { getCookie } from "hono/cookie";
import { csrf } from "hono/csrf";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import { ZodError, z } from "zod";
import { jobConclusion } from "../../sandbox/control/schemas.ts";
import { RequestFailed } from "../../sandbox/people/http.ts";
import { People } from "../../sandbox/people.ts";
import { hasRole } from "../../sandbox/state/access.ts";
import { ApiError, found } from "../../sandbox/state/errors.ts";
import { present } from "../../sandbox/state/history.ts";
import { pullsOf } from "../../sandbox/state/queries.ts";
import type { CheckRun, Pull, Repo, WorkflowRun } from "../../sandbox/state/types.ts";
import type { World } from "../../sandbox/state/world.ts";
import type { Example } from "../example.ts";
import { pullActions, type Submission, submission } from "./actions.ts";
import { checkPage, runPage, runsPage } from "./checks.ts";
import { layout, SCRIPT_PATH, STYLE_PATH } from "./layout.ts";
import type { Page, Visit } from "./parts.ts";
import { pullPage } from "./pull.ts";
import { commitPage, filePage, homePage, repoPage } from "./repository.ts";
import { SCRIPT } from "./script.ts";
import { STYLE } from "./style.ts";

type Visitor = (context: Context, login?: string) => Visit;

const REPO = "/:owner/:name";
const JOB = "/actions/runs/:id/job/:job";

const HEADERS = secureHeaders({
  referrerPolicy: "same-origin",
  contentSecurityPolicy: {
    defaultSrc: ["'self'"],
    imgSrc: ["data:"],
    // Labels carry their colours.
    styleSrcAttr: ["'unsafe-inline'"],
    formAction: ["'self'"],
    frameAncestors: ["'none'"],
  },
});

/** A visitor who has not picked a person is a stranger to a private repository. */
function isVisible(repo: Repo, login = ""): boolean {
  const account = repo.world.findAccount(login);
  return account ? hasRole(repo, account, "read") : !repo.isPrivate;
}

function findPull({ repo }: Visit, number: string): Pull {
  return found(pullsOf(repo).find((pull) => String(pull.number) === number));
}

function findRow<Row extends CheckRun | WorkflowRun>(
  { repo }: Visit,
  type: Row["type"],
  id: string,
): Row {
  return found(repo.world.find<Row>(type, id, repo, present));
}

/** By address under the repository's. `id` is the address's `:id`. */
const VIEWS: Record<string, (visit: Visit, id: string) => Page | Promise<Page>> = {
  "": repoPage,
  "/pulls": repoPage,
  "/pull/:id": (visit, id) => pullPage(visit, findPull(visit, id)),
  "/blob/:id{.+}": ({ repo }, id) => filePage(repo, id),
  "/commit/:id": ({ repo }, id) => commitPage(repo, id),
  "/runs/:id": (visit, id) => checkPage(findRow(visit, "CheckRun", id)),
  "/actions": ({ repo }) => runsPage(repo),
  "/actions/runs/:id": (visit, id) => runPage(findRow(visit, "WorkflowRun", id)),
  [JOB]: (visit, id) => runPage(findRow(visit, "WorkflowRun", id)),
};

function mountActions(routes: Hono, people: People, visitOf: Visitor): void {
  const accept = (
    path: string,
    act: (visit: Visit, form: Submission, ids: Record<string, string>) => Promise<unknown>,
  ): void => {
    routes.post(REPO + path, csrf(), async (context) => {
      const form = submission.parse(await context.req.parseBody());
      const visit = visitOf(context, form.person);
      if (visit.login !== form.person) throw new ApiError(422, "Pick one of the people above.");
      await act(visit, form, context.req.param());
      return context.body(null, 204);
    });
  };
  for (const [name, act] of Object.entries(pullActions)) {
    accept(`/pull/:id/${name}`, (visit, form, { id = "" }) => {
      const pull = people.repo(visit.repo.fullName, visit.login).pull(findPull(visit, id).number);
      return act(pull, form, visit.example);
    });
  }
  accept(JOB, (visit, { value }, { job = "" }) =>
    people.concludeJob(
      findRow(visit, "CheckRun", job),
      jobConclusion.shape.conclusion.parse(value),
    ),
  );
}

function refusalOf({ answer }: RequestFailed): string {
  const { message, errors = [] }: { message: string; errors?: { message?: string }[] } =
    JSON.parse(answer);
  return [`GitHub refuses: ${message}`, ...errors.flatMap((error) => error.message ?? [])].join(
    "\n",
  );
}

function answerError(error: Error, context: Context): Response | Promise<Response> {
  if (error instanceof HTTPException) return error.getResponse();
  if (error instanceof ZodError) return context.text(z.prettifyError(error), 400);
  if (error instanceof RequestFailed) return context.text(refusalOf(error), 422);
  if (!(error instanceof ApiError)) throw error;
  if (error.status !== 404) return context.text(error.message, 422);
  if (context.req.method === "POST") return context.text(error.message, 404);
  const body = html`<h1>Not found</h1><p>The demo has no such page. <a href="/">See its pull requests.</a></p>`;
  return context.html(layout({ title: "Not found", body }), 404);
}

/** Stand-ins for GitHub's pages, at the addresses that the sandbox gives as `html_url`. */
export function createPages(world: World, examples: Example[]): Hono {
  const visitOf: Visitor = (context, wanted = getCookie(context, "person")) => {
    const { owner, name } = context.req.param();
    const repo = found(world.findRepo(`${owner}/${name}`));
    if (!isVisible(repo, wanted)) throw new ApiError(404, "Not Found");
    const example = found(examples.find(({ fullName }) => fullName === repo.fullName));
    const { login } = example.cast.find((person) => person.login === wanted) ?? example.cast[0];
    return { example, repo, login };
  };
  const routes = new Hono().use(HEADERS).onError(answerError);
  routes.get(STYLE_PATH, ({ body }) => body(STYLE, 200, { "content-type": "text/css" }));
  routes.get(SCRIPT_PATH, ({ body }) => body(SCRIPT, 200, { "content-type": "text/javascript" }));
  routes.get("/", (context) => {
    const repos = examples.map((example) => ({
      example,
      repo: found(world.findRepo(example.fullName)),
    }));
    const visible = repos.filter(({ repo }) => isVisible(repo, getCookie(context, "person")));
    return context.html(layout(homePage(visible)));
  });
  for (const [path, view] of Object.entries(VIEWS)) {
    routes.get(REPO + path, async (context) => {
      const visit = visitOf(context);
      return context.html(layout(await view(visit, context.req.param("id") ?? ""), visit));
    });
  }
  mountActions(routes, new People(world.url), visitOf);
  return routes;
}
