import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { ConfigReader } from "../../src/config/reader.ts";
import { features } from "../../src/features/registry.ts";
import { commandsOf } from "../../src/model/feature.ts";
import { generatedFiles } from "../../src/reference/generate.ts";

test.each([...generatedFiles(features)])("%s is up to date (npm run generate)", (path, text) => {
  expect(readFileSync(path, "utf8")).toBe(text);
});

test("every feature folder is in the registry", () => {
  const folders = readdirSync("src/features", { withFileTypes: true }).filter((entry) =>
    entry.isDirectory(),
  );
  const names = features.map(({ name }) =>
    name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`),
  );
  expect(names.sort()).toEqual(folders.map(({ name }) => name).sort());
});

test("no two features take the same command", () => {
  const { settings } = new ConfigReader(features).parse([]);
  const names = features.flatMap((feature) =>
    commandsOf(feature, settings[feature.name]).flatMap((command) => command.names),
  );
  expect(names).toEqual([...new Set(names)]);
});
