import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { CLI, until } from "../../bench/support/processes.ts";
import { launchBrowser } from "../support/browser.ts";

let folder;
let demo;
let browser;
let output = "";

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "bowsprit-test-"));
  // Settings that would break the demo if it read them.
  const leftovers = {
    REDIS_URL: "not a URL",
    GITHUB_API_URL: "not a URL",
    PRIVATE_KEY_PATH: join(folder, "missing.pem"),
  };
  demo = spawn(process.execPath, [CLI, "demo"], {
    env: { PATH: process.env.PATH, TMPDIR: folder, ...leftovers },
  });
  for (const stream of [demo.stdout, demo.stderr]) stream.on("data", (text) => (output += text));
  browser = await launchBrowser();
  await until(async () => output.includes("Ctrl-C") || demo.exitCode !== null, "the demo", 170_000);
}, 180_000);

afterAll(async () => {
  demo.kill("SIGKILL");
  await browser?.close();
  await rm(folder, { recursive: true, force: true });
});

const appUrl = () => /pages are at (\S+)/.exec(output)[1];

/** A page whose script errors, refused resources and requests to other hosts land in `faults`. */
async function watchedPage(faults) {
  const page = await (await browser.newContext()).newPage();
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()),
  );
  page.on(
    "request",
    (request) => request.url().startsWith("http://127.0.0.1:") || faults.push(request.url()),
  );
  return page;
}

/** In light on a desk, and in dark on a phone, which must not scroll sideways. */
async function expectAccessible(page) {
  for (const [colorScheme, width] of [
    ["dark", 360],
    ["light", 1280],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await new AxeBuilder({ page }).analyze();
    const serious = violations
      .filter(({ impact }) => /serious|critical/.test(impact))
      .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    const overhang = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    expect([page.url(), colorScheme, serious, overhang]).toEqual([page.url(), colorScheme, [], 0]);
  }
}

test("each of the App's pages is reached by its links, and is accessible", async () => {
  const faults = [];
  const page = await watchedPage(faults);
  await page.goto(appUrl());
  await expectAccessible(page);
  for (const [name, shows] of [
    ["example / gateway", "Flakiest jobs"],
    ["Drain connections", "You cannot review your own PR"],
    [/^unit on \w+: Failed/, "--- FAIL: TestIdleTimeout"],
    ["See the timeline", "What was tested"],
    ["Builds", "Merge queue: Match wildcard host names"],
    ["#4", "Get that merged first"],
    ["alice", "Waiting for alice"],
    ["Dashboard", "Whose dashboard?"],
    ["Repositories", "Broken config"],
    ["example / website", "No job runs yet"],
    ["See what is wrong", "did you mean method?"],
    ["Commands", "/ok-to-test always"],
  ]) {
    await page.getByRole("link", { name }).first().press("Enter");
    await page.getByText(shows).first().waitFor();
    await expectAccessible(page);
  }

  await page.keyboard.type("/unhold");
  await page.getByText("1 command", { exact: true }).waitFor();
  expect(await page.getByRole("searchbox").inputValue()).toBe("unhold");
  expect(faults).toEqual([]);
}, 240_000);

test("the merge queue moves on by itself, and the keyboard's focus stays", async () => {
  const faults = [];
  const [queue, github] = [await watchedPage(faults), await watchedPage(faults)];
  await queue.goto(`${appUrl()}/repos/example/gateway`);
  const job = queue.getByRole("link", { name: "e2e" }).first();
  await github.goto(appUrl() + (await job.getAttribute("href")));
  await queue.getByRole("link", { name: "1 flake" }).focus();
  await github.getByRole("link", { name: "Open the log" }).click();
  await github.getByRole("button", { name: "Pass" }).click();
  await queue.getByText("1 in line").waitFor();
  expect([await queue.locator(":focus").textContent(), faults]).toEqual(["1 flake", []]);
}, 60_000);

test("a private repository appears after a sign-in, for those who can read it", async () => {
  const faults = [];
  const page = await watchedPage(faults);
  const title = () => page.getByRole("heading", { level: 1 }).textContent();
  const url = `${appUrl()}/repos/example/billing/pulls/1`;
  const seenBy = async (login) => {
    await page.goto(url);
    expect(await title()).toBe("Not found");
    await page.getByRole("link", { name: "Sign in" }).last().click();
    await page.getByRole("button", { name: login }).click();
    await page.waitForURL(url);
    await expectAccessible(page);
    const seen = await title();
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByRole("link", { name: "Sign in" }).waitFor();
    return seen;
  };
  expect(await seenBy("alice")).toContain("Round each invoice");
  expect([await seenBy("dave"), faults]).toEqual(["Not found", []]);
}, 90_000);

test("in a browser, a newcomer takes a pull request from /approve to merged", async () => {
  expect(output).toMatch(/^Open http:\/\/127\.0\.0\.1:\d+\S+\/pull\/1$/m);
  const url = /^Open (\S+)/m.exec(output)[1];
  const page = await (await browser.newContext()).newPage();
  const [origins, loads, errors] = [new Set(), [], []];
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  page.on("load", () => loads.push(page.url()));
  page.on("pageerror", (error) => errors.push(error));
  const box = page.getByRole("textbox", { name: "Comment" });
  const label = (name) => page.locator("#heading").getByText(name, { exact: true });
  const job = (name) => page.getByRole("group", { name });
  const press = async (name, within = page) => {
    await within.getByRole("button", { name }).click();
    await page.locator("form:not([aria-busy])").waitFor();
  };
  const say = async (person, text) => {
    await page.getByRole("radio", { name: person }).check();
    await box.fill(text);
    await press("Comment");
  };

  await page.goto(url);
  const status = await page.context().newPage();
  await status.goto(
    await page.getByRole("link", { name: "Status and test history" }).getAttribute("href"),
  );
  await status.getByText("Needs approval").waitFor();
  await say("alice", "/approve");
  await label("approved").waitFor();
  await page.getByText("👍 bowsprit[bot]").waitFor();
  expect(await box.inputValue()).toBe("");

  await box.fill("half a thought");
  await press("Breaking CRD change");
  await label("semver:major").waitFor();
  await press("Fail", job("unit"));
  await press("Pass", job("lint"));
  await press("Merge");
  expect(await page.getByRole("alert").textContent()).toContain("bowsprit/gate");
  expect(await box.inputValue()).toBe("half a thought");

  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(violations.filter(({ impact }) => /serious|critical/.test(impact))).toEqual([]);
  }

  await status.getByText("spec.retention").first().waitFor();
  await expectAccessible(status);

  await say("dave", "recheck");
  await job("unit").getByText("attempt 2").waitFor();
  await press("Pass", job("unit"));
  await press("Pass", job("lint"));
  await say("bob", "/approve\n/lgtm");
  await page.getByText("Ready to merge").waitFor();
  await press("Merge");
  await label("Merged").waitFor();
  await status.getByText("By bob as").waitFor();
  await expectAccessible(status);
  expect([loads, [...origins], errors]).toEqual([[url], [new URL(url).origin], []]);

  await page.getByRole("link", { name: "api/OWNERS", includeHidden: true }).dispatchEvent("click");
  await page.getByText("no_parent_owners").waitFor();
  expect(await page.getByRole("radio", { name: "bob" }).isChecked()).toBe(true);
}, 180_000);

test("it has logged nothing, and Ctrl-C leaves nothing behind", async () => {
  demo.kill("SIGINT");
  expect(await once(demo, "close")).toEqual([0, null]);
  expect(output).toMatch(
    /^Starting.*\n\nOpen .*\n\n(  \d\. .*\n){3}\nBowsprit.*\n\nCtrl-C stops the demo\.\n$/,
  );
  expect(await readdir(folder)).toEqual([]);
});
