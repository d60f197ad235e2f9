import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { features } from "../../src/features/registry.ts";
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
  const names = features.flatMap(({ commands = [] }) =>
    commands.flatMap((command) => command.names),
  );
  expect(names).toEqual([...new Set(names)]);
});
