import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { devNull, tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { until } from "../../bench/support/processes.ts";
import { freePort } from "../../bench/support/redis.ts";
import { People } from "../../src/sandbox/people.ts";
import { startBowsprit } from "../support/cli.ts";

// These install the package's dependencies from the registry, or from npm's cache.

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const INSTALL_TIMEOUT = 600_000;

/** What `npm run` and the developer's own App put in the environment. npm's registry stays. */
const NOT_A_NEWCOMERS =
  /^(npm_(package|lifecycle|config_(local_)?prefix)|BOWSPRIT_|REDIS_URL|PRIVATE_KEY|GIT_)/;
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !NOT_A_NEWCOMERS.test(name)),
  ),
  GIT_CONFIG_GLOBAL: devNull,
  npm_config_audit: "false",
  npm_config_prefer_offline: "true",
};

let folder, source;

async function sh(cwd, script) {
  const done = promisify(execFile)("bash", ["-ec", script], { cwd, env });
  return (await done.catch((error) => Promise.reject(new Error(error.message + error.stdout))))
    .stdout;
}

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "bowsprit-package-"));
  source = join(folder, "source");
  const filter = (path) => !/^(node_modules|dist|\.git|\.bowsprit)$/.test(relative(ROOT, path));
  await cp(ROOT, source, { recursive: true, filter });
  await sh(
    source,
    "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm all",
  );
  await symlink(join(ROOT, "node_modules"), join(source, "node_modules"));
  for (const name of ["git", "pack"]) await mkdir(join(folder, name));
});

afterAll(() => rm(folder, { recursive: true, force: true }));

/** The page's shell blocks as one script, with free ports in place of its two. */
async function gettingStarted() {
  const page = await readFile(join(ROOT, "docs/getting-started.md"), "utf8");
  const blocks = [...page.matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block);
  const ports = { 3000: await freePort(), 4000: await freePort() };
  const [, stop] = /Stop both programs with\s+`(.+?)`/.exec(page);
  return [...blocks, stop, "wait"].join("\n").replace(/\b[34]000\b/g, (port) => ports[port]);
}

test(
  "the getting-started page leads from an empty folder to an approved pull request",
  async () => {
    const shell = spawn("bash", ["-ec", await gettingStarted()], {
      cwd: join(folder, "git"),
      env: { ...env, SOURCE: pathToFileURL(source).href },
      detached: true,
      timeout: INSTALL_TIMEOUT - 10_000,
    });
    let output = "";
    for (const stream of [shell.stdout, shell.stderr])
      stream.on("data", (text) => (output += text));
    const [code] = await once(shell, "exit");
    const leftovers = await sh(folder, `if kill -- -${shell.pid}; then echo some; fi`);
    await until(async () => shell.stdout.readableEnded, "its output");
    expect(output).toMatch(/Labels: .*approved.*No lgtm yet/s);
    expect([code, leftovers]).toEqual([0, ""]);
  },
  INSTALL_TIMEOUT,
);

test(
  "npm pack gives a small package that installs with no script allowed to run",
  async () => {
    const [packed] = JSON.parse(await sh(source, "npm pack --json --silent"));
    const tops = packed.files.map(({ path }) => /^(dist\/)?[^/]+/.exec(path)[0]);
    expect([...new Set(tops)].sort().join(" ")).toBe(
      "LICENSE README.md app.yml config dist/handlers dist/src package.json",
    );
    expect(packed.size).toBeLessThan(1_500_000);
    const install = `npm install --ignore-scripts ../source/${packed.filename}`;
    await sh(join(folder, "pack"), `npm init --yes && ${install}`);
  },
  INSTALL_TIMEOUT,
);

const CONSUMER = `
import app from "bowsprit";
import { loadOwners } from "bowsprit/owners";
import { type Bump, compareCrds } from "bowsprit/semver";

const approvers: string[] = (await loadOwners("team")).approversOf("a.go");
const bump: Bump | null = compareCrds([], []).bump;
// @ts-expect-error: with no types, this would pass
const wrong: number = compareCrds([], []).bump;
console.log(JSON.stringify([typeof app, approvers]));
`;

describe.each(["git", "pack"])("installed from %s", (name) => {
  const cwd = () => join(folder, name);

  test("the exports load and have types", async () => {
    await writeFile(join(cwd(), "use.mts"), CONSUMER);
    const printed = await sh(
      cwd(),
      `mkdir team && echo 'approvers: [Ann]' >team/OWNERS
      '${ROOT}node_modules/.bin/tsc' --strict --skipLibCheck --module nodenext --target esnext use.mts
      node use.mjs`,
    );
    expect(JSON.parse(printed)).toEqual(["function", ["ann"]]);
  });

  test("the bin compares Go packages", async () => {
    const printed = await sh(
      cwd(),
      `mkdir old new && echo 'module example.com/a' | tee old/go.mod >new/go.mod
      printf 'package a\\nfunc F() {}\\n' >old/a.go && echo 'package a' >new/a.go
      node_modules/.bin/bowsprit semver old new --go --format json`,
    );
    expect(JSON.parse(printed).bump).toBe("major");
  });

  test("the demo runs, with the embedded store and the semver worker", async () => {
    const demo = startBowsprit(["demo"], {}, join(cwd(), "node_modules/.bin/bowsprit"));
    try {
      const [url, origin, repo] = await demo.printed(/(http:\/\/[^/]+)\/(\S+)\/pull\/1/);
      const body = new URLSearchParams({ person: "dave", value: "Breaking CRD change" });
      const pushed = await fetch(`${url}/push`, { method: "POST", body, headers: { origin } });
      expect(pushed.status).toBe(204);
      const pull = new People(origin).repo(repo, "alice").pull(1);
      await until(async () => (await pull.labels()).includes("semver:major"), "the label");
    } finally {
      await demo.stop();
    }
  }, 120_000);
});

test("every command's help has an example", async () => {
  const help = (name) => sh(join(folder, "pack"), `node_modules/.bin/bowsprit ${name} --help`);
  const names = [...(await help("")).matchAll(/^ {2}([a-z-]+) +[A-Z]/gm)].map(([, name]) => name);
  expect(names).toContain("serve");
  for (const name of names)
    expect(await help(name)).toMatch(new RegExp(`Examples?\\b.*bowsprit ${name}`, "s"));
}, 120_000);

test("every library that the built code imports is a dependency", async () => {
  const { dependencies } = JSON.parse(await readFile(join(source, "package.json"), "utf8"));
  const dist = join(folder, "pack/node_modules/bowsprit/dist");
  const imported = new Set();
  for (const file of await readdir(dist, { recursive: true })) {
    const text = file.endsWith(".js") ? await readFile(join(dist, file), "utf8") : "";
    const imports = /(?:^import .* from |\bimport\()"(?!node:)((?:@[\w-]+\/)?[\w-]+)/gm;
    for (const [, name] of text.matchAll(imports)) imported.add(name);
  }
  expect(imported).toContain("probot");
  expect([...imported].filter((name) => !(name in dependencies))).toEqual([]);
});
