import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "@jest/globals";
import yaml from "js-yaml";
import { prowEnvironment } from "../../src/jobs/environment.ts";
import { readJobSettings } from "../../src/jobs/settings.ts";
import { useBot } from "../support/bot.ts";
import { actionsDriver } from "./drivers.ts";
import { EXAMPLE_WORKFLOW, openProject, scratchFolder } from "./rig.ts";

const bot = useBot();
const actions = actionsDriver(bot);
const MAIN = resolve("dist/src/cli/main.js");

function exec(command, args, env, cwd = scratchFolder()) {
  const options = { cwd, env: { PATH: process.env.PATH, ...env } };
  return new Promise((done) => {
    execFile(command, args, options, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, stdout, stderr, cwd }),
    );
  });
}

async function refsOf(project, ...changes) {
  const pulls = [];
  for (const files of changes) {
    const pull = await project.handle.as("dev").openPull({ files });
    const { head } = await project.handle.rest(`GET /pulls/${pull.number}`);
    pulls.push({
      number: pull.number,
      sha: head.sha,
      author: "dev",
      title: 'A "$(title)"\nB=1',
      headRef: head.ref,
      pull,
    });
  }
  return { repo: project.repo, base: { ref: "main", sha: await project.handle.tip() }, pulls };
}

function jobSpec(project, fields) {
  const request = project.request([{ name: "unit" }], fields);
  return prowEnvironment(request, request.jobs[0], { id: "0", startedAt: 0 }).JOB_SPEC;
}

describe("bowsprit checkout", () => {
  test("merges the pinned commits, with other repositories beside them and no token left", async () => {
    const project = await openProject(bot, actions.spec, { private: true });
    const library = await openProject(bot, actions.spec);
    const refs = await refsOf(project, { "dep.txt": "dep" }, { "own.txt": "tested" });
    const extraRefs = [await refsOf(library, { "lib.txt": "lib" })];
    await refs.pulls[1].pull.push({ "own.txt": "pushed later" });
    await project.handle.commit({ "dep.txt": "would conflict" });

    const env = { JOB_SPEC: jobSpec(project, { refs, extraRefs }), GITHUB_TOKEN: "user-dev" };
    const { code, stderr, cwd } = await exec("node", [MAIN, "checkout", "src"], env);
    expect([code, stderr]).toEqual([0, ""]);
    const read = (path) => readFileSync(join(cwd, path), "utf8");
    const paths = ["src/dep.txt", "src/own.txt", `${library.repo.name}/lib.txt`];
    expect(paths.map(read)).toEqual(["dep", "tested", "lib"]);
    const secret = `user-dev|${btoa("x-access-token:user-dev")}`;
    expect((await exec("grep", ["-rlE", secret, "."], {}, cwd)).stdout).toBe("");
    expect((await exec("node", [MAIN, "checkout", "src"], env, cwd)).stderr).toContain(
      "is not empty",
    );
  });

  test("names the conflicting files", async () => {
    const project = await openProject(bot, actions.spec);
    const refs = await refsOf(
      project,
      { "a b.go": "1", "ü.go": "1" },
      { "a b.go": "2", "ü.go": "2" },
    );
    expect(
      await exec("node", [MAIN, "checkout"], { JOB_SPEC: jobSpec(project, { refs }) }),
    ).toMatchObject({
      code: 1,
      stderr: `${project.handle.fullName}#2 conflicts with main + #1 in:\n  - a b.go\n  - ü.go\n`,
    });
  });

  test.each([undefined, "{", '{"refs":{"org":"a","repo":"b","base_ref":"main"}}'])(
    "refuses JOB_SPEC=%s",
    async (JOB_SPEC) => {
      const { code, stderr } = await exec("node", [MAIN, "checkout"], { JOB_SPEC });
      expect([code, stderr]).toEqual([2, expect.stringMatching(/^bowsprit: JOB_SPEC/)]);
    },
  );
});

test("the example workflow's own steps check out the code, and the job can then pause", async () => {
  const project = await openProject(bot, actions.spec);
  const refs = await refsOf(project, { "own.txt": "tested" });
  const subject = { repoId: project.repo.id, number: 1, sha: refs.pulls[0].sha };
  const buildset = await project.start([{ name: "images" }, { name: "e2e", needs: ["images"] }], {
    refs,
    subject,
  });
  const [{ inputs }] = await actions.runs(project);
  const temp = scratchFolder();
  const runner = {
    RUNNER_TEMP: temp,
    GITHUB_EVENT_PATH: join(temp, "event"),
    GITHUB_ENV: join(temp, "env"),
  };
  writeFileSync(runner.GITHUB_EVENT_PATH, JSON.stringify({ inputs }));
  mkdirSync(join(temp, "work"));
  const { steps } = yaml.load(EXAMPLE_WORKFLOW).jobs.job;
  expect(steps.map(({ run }) => run).join()).not.toContain("${{");
  const step = (script, env) =>
    exec("bash", ["--norc", "-ec", script], { ...runner, ...env }, join(temp, "work"));

  expect(await step(steps[0].run, {})).toMatchObject({
    stderr: "",
    stdout: `::add-mask::${inputs.token}\n`,
  });
  const entries = readFileSync(runner.GITHUB_ENV, "utf8").matchAll(/^(\w+)<<(\w+)\n(.*?)\n\2$/gms);
  const env = Object.fromEntries([...entries].map(([, name, , value]) => [name, value]));
  expect(env.PULL_TITLE).toBe(refs.pulls[0].title);
  expect((await step(`${steps[1].run}\ncat own.txt`, env)).stdout).toMatch(/\ntested$/);

  const download = 'curl -fsS -o ../handover.mjs "$BOWSPRIT_URL/jobs/handover.mjs"';
  const paused = step(`${download} && node ../handover.mjs --pause image=a=b`, env);
  await bot.eventually(async () =>
    expect(await buildset.states()).toEqual({ images: "paused", e2e: "running" }),
  );
  const [, child] = await actions.runs(project);
  expect(child.env.BOWSPRIT_OUTPUTS).toBe('{"images":{"image":"a=b"}}');
  await actions.end(child, "pass");
  expect((await paused).code).toBe(0);
});

describe("the operator's settings", () => {
  const example = readFileSync("config/examples/executors.yml", "utf8");
  const read = (text, env = { JENKINS_SECRET: "x".repeat(16) }) => {
    const file = join(scratchFolder(), "executors.yml");
    writeFileSync(file, text);
    return readJobSettings({ BOWSPRIT_EXECUTORS: file, ...env });
  };

  test("the example reads the same however it was saved", () => {
    expect(read(example)).toMatchObject({
      clusters: [{ name: "ci" }],
      endpoints: [{ name: "jenkins" }],
    });
    expect(read(`\uFEFF${example.replaceAll("\n", "\r\n")}`)).toEqual(read(example));
    expect(read("# none yet\n").clusters).toEqual([]);
  });

  test.each([
    [
      "namespace:",
      "namspace:",
      /executors.yml:8: clusters\[0\].namspace: unknown key; did you mean namespace/,
    ],
    ["[acme/*]", "[acme]", /:7: clusters\[0\].repos\[0\]: expected OWNER\/REPO/],
    ["url: https", "url: ftp", /:22: endpoints\[0\].url: expected an http/],
    ["JENKINS_SECRET", "UNSET", /:26: .*environment variable/],
    ["# kubeconfig", "kubeconfig", /:10: .*no such file/],
    ["  pod:", "\tpod:", /executors.yml:15: /],
  ])("%s as %s is told with its line", (right, wrong, message) => {
    expect(() => read(example.replace(right, wrong))).toThrow(message);
  });

  test("a retention that is no number of days is refused", () => {
    expect(() => readJobSettings({ BOWSPRIT_JOB_RETENTION_DAYS: "90d" })).toThrow(
      "whole number of days",
    );
  });
});
