import { randomUUID } from "node:crypto";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { NONCE, secureHeaders } from "hono/secure-headers";
import { timingSafeEqual } from "hono/utils/buffer";
import { GitHubError } from "../github/errors.ts";
import { convertManifest, type NewApp } from "../github/registration.ts";
import type { Options } from "../service/settings.ts";
import { appsPage, webUrlOf } from "../github/addresses.ts";
import { type Answers, type Choices, choose, fixedAnswers, manifestFor } from "./choices.ts";
import { formPage, handOverPage, noticePage } from "./pages.ts";

export interface Setup {
  options: Options;
  /** Printed in the terminal, and good for one App. */
  token: string;
  /** Where this process believes that it can be reached. */
  url: string;
  keep(app: NewApp, choices: Choices): Promise<void>;
}

/** A visit to GitHub. GitHub gives the secrets once, so they are held until they are saved. */
interface Attempt {
  choices: Choices;
  app?: NewApp;
}

const MAX_FORM_BYTES = 16 * 1024;
const USE_THE_LINK = "Open the link that 'bowsprit serve' printed in its terminal.";

const headers = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: [NONCE],
    styleSrc: [NONCE],
    frameAncestors: ["'none'"],
  },
  // Keeps the token from GitHub, and still has the browser name its origin in a form's post.
  referrerPolicy: "strict-origin",
});

export function createSetupRoutes(setup: Setup): Hono {
  const { options, token, url } = setup;
  const attempts = new Map<string, Attempt>();
  const fixed = fixedAnswers(options);
  const routes = new Hono().use(headers, bodyLimit({ maxSize: MAX_FORM_BYTES }));
  routes.use("/setup", async (context, next) => {
    context.header("cache-control", "no-store");
    if (await timingSafeEqual(token, context.req.query("token") ?? "")) return next();
    return noticePage(context, 403, "This link is not valid", USE_THE_LINK);
  });
  routes.get("/setup", (context) => {
    const github = webUrlOf(options.apiUrl);
    return formPage(context, { organization: "", github, publicUrl: url, webhookUrl: "" }, fixed);
  });
  routes.post("/setup", async (context) => {
    const answers = { ...(await readAnswers(context)), ...fixed };
    const result = choose(answers, options);
    if ("problems" in result) return formPage(context, answers, fixed, result.problems);
    const { choices } = result;
    const state = randomUUID();
    attempts.set(state, { choices });
    const manifest = manifestFor(choices, `${browsersAddress(context, url)}/setup/created`);
    const target = `${appsPage(choices.apiUrl, choices.organization)}/new?state=${state}`;
    return handOverPage(context, target, manifest);
  });
  routes.get("/setup/created", finisher(setup, attempts));
  routes.get("/readyz", (context) => context.text("waiting for set-up\n", 503));
  routes.notFound((context) =>
    noticePage(context, 503, "Bowsprit is not set up yet", USE_THE_LINK),
  );
  return routes;
}

async function readAnswers({ req }: Context): Promise<Answers> {
  const form = new URLSearchParams(await req.text());
  const field = (name: keyof Answers): string => form.get(name) ?? "";
  return {
    organization: field("organization"),
    github: field("github"),
    publicUrl: field("publicUrl"),
    webhookUrl: field("webhookUrl"),
  };
}

/** The visitor returns the way they came, which may be a tunnel or a forwarded port. */
function browsersAddress({ req }: Context, ownUrl: string): string {
  const origin = req.header("origin") ?? "";
  return URL.canParse(origin) && origin !== new URL(ownUrl).origin ? origin : ownUrl;
}

function finisher(
  setup: Setup,
  attempts: Map<string, Attempt>,
): (context: Context) => Promise<Response> {
  // Shared, so that a reload in mid-flight neither spends the code twice nor makes a second App.
  let finishing: Promise<NewApp> | undefined;
  const finish = async (attempt: Attempt, code: string): Promise<NewApp> => {
    attempt.app ??= await convertManifest(attempt.choices.apiUrl, code);
    await setup.keep(attempt.app, attempt.choices);
    return attempt.app;
  };
  return async (context) => {
    const { state = "", code } = context.req.query();
    const attempt = attempts.get(state);
    if (!attempt || !code)
      return noticePage(context, 403, "This set-up did not start here", USE_THE_LINK);
    try {
      const app = await (finishing ??= finish(attempt, code));
      return context.redirect(`${app.html_url}/installations/new`, 303);
    } catch (error) {
      finishing = undefined;
      return noticePage(context, 502, "The App's credentials were not saved", whatNow(error));
    }
  };
}

function whatNow(error: unknown): string {
  if (!(error instanceof GitHubError))
    return `${(error as Error).message}. Mend that and reload this page, without stopping Bowsprit.`;
  return error.isRefusal
    ? `${error.summary} Its code lasts an hour. Delete the new App on GitHub and start again from the link in the terminal.`
    : `${error.summary} Reload this page to try again.`;
}
