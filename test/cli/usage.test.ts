import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { generateKeyPairSync } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { freePort } from "../../bench/support/redis.ts";
import { noSuchCommand } from "../../src/cli/advice.ts";
import { readOptions } from "../../src/service/settings.ts";
import { choose } from "../../src/setup/choices.ts";
import { bowsprit } from "../support/cli.ts";

const BOWSPRIT_DATA_DIR = join(tmpdir(), "bowsprit-never-created");

let taken, env;

beforeAll(async () => {
  await once((taken = createServer().listen(0, "127.0.0.1")), "listening");
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  env = {
    APP_ID: "1",
    PRIVATE_KEY: privateKey.export({ type: "pkcs1", format: "pem" }),
    WEBHOOK_SECRET: "secret",
    GITHUB_API_URL: `http://127.0.0.1:${await freePort()}/api/v3`,
    HOST: "127.0.0.1",
    PORT: String(taken.address().port),
    BOWSPRIT_DATA_DIR,
  };
});

afterAll(() => once(taken.close(), "close"));

test("--version is the package's", async () => {
  const { version } = JSON.parse(await readFile(new URL("../../package.json", import.meta.url)));
  expect((await bowsprit(["--version"])).stdout).toBe(`${version}\n`);
});

test.each([
  ["docter", "Did you mean 'bowsprit doctor'?"],
  ["sevre", "Did you mean 'bowsprit serve'?"],
  ["Server", "Did you mean 'bowsprit serve'?"],
  ["doc", "Did you mean 'bowsprit doctor'?"],
  ["frobnicate", "Run 'bowsprit --help'."],
])("the hint for %s", (typed, hint) => {
  expect(noSuchCommand(typed, ["serve", "semver", "doctor"])).toContain(hint);
});

test.each([
  ["serve", { WEBHOOK_SECRET: "" }, /^bowsprit: Not set: WEBHOOK_SECRET\. The other credentials/],
  ["serve", {}, /Port \d+ is in use.*PORT/],
  ["serve --role worker", {}, /needs REDIS_URL/],
  ["explain acme/widgets#1", {}, /Could not reach GitHub.*Check GITHUB_API_URL/],
  ["restore no-such.backup", {}, /no-such\.backup does not exist/],
  ["doctor --verbose", {}, /unknown option.*bowsprit doctor --help/s],
])("%s with %j says what to do, with no stack trace", async (line, settings, message) => {
  const { code, stdout, stderr } = await bowsprit(line.split(" "), { ...env, ...settings });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect([code, stdout]).toEqual([2, ""]);
});

const answer = (fields) =>
  choose(
    {
      organization: "",
      github: "github.com",
      publicUrl: "bot.example.com",
      webhookUrl: "",
      ...fields,
    },
    readOptions({ BOWSPRIT_DATA_DIR }),
  );

test.each([
  [{}, { apiUrl: "https://api.github.com", publicUrl: "https://bot.example.com" }],
  [{ github: " https://www.github.com/acme/ " }, { apiUrl: "https://api.github.com" }],
  [{ github: "acme.ghe.com" }, { apiUrl: "https://api.acme.ghe.com" }],
  [{ github: "https://api.acme.ghe.com" }, { apiUrl: "https://api.acme.ghe.com" }],
  [{ github: "git.example.com/api/v3" }, { apiUrl: "https://git.example.com/api/v3" }],
  [{ github: "git.example.com", publicUrl: "http://10.0.0.5" }, { publicUrl: "http://10.0.0.5" }],
  [{ organization: "https://github.com/orgs/Acme/" }, { organization: "Acme" }],
  [
    { publicUrl: "https://bot.example.com/api/github/webhooks" },
    { webhookUrl: "https://bot.example.com/api/github/webhooks" },
  ],
  [
    { publicUrl: "http://localhost:3000", webhookUrl: "https://relay.example.com/abc" },
    { webhookUrl: "https://relay.example.com/abc" },
  ],
])("the set-up form takes %j", (fields, choices) => {
  expect(answer(fields)).toMatchObject({ choices });
});

test.each([
  [{ publicUrl: "http://localhost:3000" }, "publicUrl"],
  [{ publicUrl: "http://192.168.1.4:3000" }, "publicUrl"],
  [{ publicUrl: "" }, "publicUrl"],
  [{ webhookUrl: "http://127.0.0.1/x" }, "webhookUrl"],
  [{ github: "ftp://example.com" }, "github"],
  [{ organization: "acme/widgets" }, "organization"],
])("the set-up form refuses %j", (fields, field) => {
  expect(Object.keys(answer(fields).problems)).toEqual([field]);
});
