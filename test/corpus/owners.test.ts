import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "@jest/globals";
import { loadOwners, verifyOwnersFile } from "../../src/owners/index.ts";

const data = join(import.meta.dirname, "../../../shared/data");
const cases = readFileSync(join(data, "owners/cases.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test.each([...new Set(cases.map(({ tree }) => tree))])("%s agrees with Prow", async (tree) => {
  const owners = await loadOwners(join(data, "owners/trees", tree));
  for (const prow of cases.filter((each) => each.tree === tree)) {
    expect({
      id: prow.id,
      approved: owners.evaluate(prow.files, prow.approvals).approved,
      approvers: Object.fromEntries(prow.files.map((file) => [file, owners.approversOf(file)])),
      labels: [...new Set(prow.files.flatMap((file) => owners.labelsOf(file)))].sort(),
    }).toEqual({
      id: prow.id,
      approved: prow.approved,
      approvers: prow.approvers,
      labels: prow.labels,
    });
  }
});

test("every real OWNERS file passes verification", () => {
  const files = ["owners/trees", "pulls"].flatMap((folder) =>
    readdirSync(join(data, folder), { recursive: true, encoding: "utf8" })
      .filter((path) => /^OWNERS(_ALIASES)?$/.test(basename(path)))
      .map((path) => join(folder, path)),
  );
  const problems = files.flatMap((file) => {
    const name = file.endsWith("OWNERS_ALIASES") ? "OWNERS_ALIASES" : file;
    return verifyOwnersFile(name, readFileSync(join(data, file), "utf8")).problems;
  });
  expect(files.length).toBeGreaterThan(600);
  expect(problems).toEqual([]);
});
