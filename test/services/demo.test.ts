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
  await until(async () => output.includes("Ctrl-C") || demo.exitCode !== null, "the demo");
}, 90_000);

afterAll(async () => {
  demo.kill("SIGKILL");
  await browser?.close();
  await rm(folder, { recursive: true, force: true });
});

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

  await say("dave", "recheck");
  await job("unit").getByText("attempt 2").waitFor();
  await press("Pass", job("unit"));
  await press("Pass", job("lint"));
  await say("bob", "/approve\n/lgtm");
  await page.getByText("Ready to merge").waitFor();
  await press("Merge");
  await label("Merged").waitFor();
  expect([loads, [...origins], errors]).toEqual([[url], [new URL(url).origin], []]);

  await page.getByRole("link", { name: "api/OWNERS", includeHidden: true }).dispatchEvent("click");
  await page.getByText("no_parent_owners").waitFor();
  expect(await page.getByRole("radio", { name: "bob" }).isChecked()).toBe(true);
}, 120_000);

test("it has logged nothing, and Ctrl-C leaves nothing behind", async () => {
  demo.kill("SIGINT");
  expect(await once(demo, "close")).toEqual([0, null]);
  expect(output).toMatch(/^Starting.*\n\nOpen .*\n\n(  \d\. .*\n){3}\nCtrl-C stops the demo\.\n$/);
  expect(await readdir(folder)).toEqual([]);
});
