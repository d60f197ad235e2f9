import { execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { parseEnv, promisify } from "node:util";
import { afterAll, expect, test } from "@jest/globals";
import { Harness } from "./harness.ts";

const harness = new Harness();
const root = mkdtempSync(join(tmpdir(), "sandbox git "));
const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_TERMINAL_PROMPT: "0" };

afterAll(() => rmSync(root, { recursive: true }));

function remote(fullName, token) {
  return `${harness.sandbox.url.replace("//", token ? `//x-access-token:${token}@` : "//")}/${fullName}.git`;
}

async function clone(url, ...options) {
  const cwd = mkdtempSync(join(root, "clone"));
  const git = async (...args) =>
    (
      await promisify(execFile)(
        "git",
        ["-c", "user.name=A", "-c", "user.email=a@example.com", ...args],
        { cwd, env },
      )
    ).stdout.trim();
  await git("clone", ...options, url, ".");
  const commit = async (path, content, ...flags) => {
    writeFileSync(join(cwd, path), content);
    await git("add", ".");
    await git("commit", "-m", `Change ${path}`, ...flags);
    return git("rev-parse", "HEAD");
  };
  return { git, commit };
}

test("an empty repository takes a first push, a large one too", async () => {
  const repo = await harness.people.createRepo("empty/start", { members: ["alice"] });
  const { git, commit } = await clone(remote("empty/start", "user-alice"));
  await commit("small", "s");
  await git("push", "origin", "HEAD:main");
  expect(await repo.read("small")).toBe("s");
  const content = randomBytes(1_500_000).toString("base64");
  const oid = await commit("large", content);
  await git("tag", "-m", "First", "v1");
  await git("push", "origin", "HEAD:main", "v1");
  expect(await repo.tip()).toBe(oid);
  expect(
    (
      await harness.send(undefined, "GET /repos/empty/start/contents/large?ref=v1", undefined, {
        accept: "application/vnd.github.raw",
      })
    ).raw,
  ).toBe(content);
});

test("an outsider pushes to a fork, and the App fetches the pull request from its base", async () => {
  const { repo, fullName, token, events, readPull } = await harness.project();
  const { git, commit } = await clone(remote(fullName, "user-eve"));
  const first = await commit("a", "1");
  await expect(git("push", "origin", "HEAD:refs/heads/fix")).rejects.toThrow("403");
  const fork = remote((await repo.as("eve").fork()).fullName, "user-eve");
  await git("push", fork, "HEAD:refs/heads/fix");
  await repo.as("eve").openPull({ branch: "fix" });
  await events();
  const second = await commit("a", "2", "--amend");
  await git("push", "--force", fork, "HEAD:refs/heads/fix");
  expect(await events()).toEqual(["pull_request.synchronize"]);
  expect(
    (await readPull("timelineItems(last: 1) { nodes { __typename } }")).timelineItems.nodes,
  ).toEqual([{ __typename: "HeadRefForcePushedEvent" }]);
  const app = await clone(remote(fullName, token), "--filter=blob:none");
  await app.git("fetch", "origin", "refs/pull/1/head", first);
  expect([await app.git("show", `${first}:a`), await app.git("show", `${second}:a`)]).toEqual([
    "1",
    "2",
  ]);
  await app.git("fsck", "--strict");
});

test("git obeys privacy and branch rules", async () => {
  const { fullName } = await harness.project({
    private: true,
    rules: [{ requirePullRequest: true }],
  });
  await expect(clone(remote(fullName))).rejects.toThrow("could not read Username");
  await expect(clone(remote(fullName, "user-eve"))).rejects.toThrow("not found");
  const { git, commit } = await clone(remote(fullName, "user-bob"), "--depth=1");
  await commit("a", "1");
  await expect(git("push")).rejects.toThrow("through a pull request");
  await expect(git("push", "origin", "HEAD:refs/pull/1/head")).rejects.toThrow("hidden ref");
});

test("the command writes settings that a shell and dotenv both read, and stops on a signal", async () => {
  const file = join(root, "sandbox.env");
  const main = createRequire(import.meta.url).resolve("#built/cli/main.js");
  const child = spawn(process.execPath, [main, "sandbox", "--write-env", file, "--latency", "1"]);
  try {
    await once(child.stdout, "data");
    const settings = parseEnv(readFileSync(file, "utf8"));
    const { stdout: key } = await promisify(execFile)("sh", [
      "-c",
      '. "$0" && cat "$PRIVATE_KEY_PATH"',
      file,
    ]);
    expect(key).toBe(readFileSync(settings.PRIVATE_KEY_PATH, "utf8"));
    const headers = { authorization: `Bearer ${harness.jwt({ iss: settings.APP_ID }, key)}` };
    expect((await fetch(`${settings.GITHUB_API_URL}/app`, { headers })).status).toBe(200);
  } finally {
    child.kill();
  }
  expect(await once(child, "exit")).toEqual([0, null]);
});
