import { SECOND } from "../../model/time.ts";
import type { Ending } from "../ci.ts";

export const JOB_FILES = {
  ".github/bowsprit.yml": `merge:
  mode: gate
  method: squash

jobs:
  - { name: lint, endpoint: ci }
  - { name: build, endpoint: ci }
  - { name: unit, endpoint: ci, needs: [build] }
  - { name: image, endpoint: ci, needs: [build] }
  - { name: e2e, workflow: e2e.yml, needs: [unit, image] }
`,
  ".github/workflows/e2e.yml": `name: End to end
run-name: \${{ inputs.title }} (\${{ inputs.id }})
on:
  workflow_dispatch:
    inputs: { id: {}, title: {}, env: {}, token: {} }
jobs:
  e2e:
    runs-on: ubuntu-latest
    steps:
      - run: make e2e
`,
};

const ROUTES_PASS = "$ go test ./...\nok    example.com/gateway/routes  4.812s\n";

function passes(seconds: number, log: string): Ending {
  return { result: "success", afterMs: seconds * SECOND, log };
}

function testFails(seconds: number, test: string, message: string): Ending {
  const log = `${ROUTES_PASS}--- FAIL: ${test}\n    ${message}\nFAIL  example.com/gateway/proxy\nmake: *** [unit] Error 1\n`;
  return { result: "failure", afterMs: seconds * SECOND, detail: `${test} failed.`, log };
}

export const USUAL_ENDINGS = {
  lint: passes(48, "$ golangci-lint run\n0 issues.\n"),
  build: passes(104, "$ go build -o bin/gateway .\n"),
  unit: passes(212, `${ROUTES_PASS}ok    example.com/gateway/proxy   198.204s\n`),
  image: passes(131, "$ ko build .\nPublished the image for e2e.\n"),
};

export const REAL_FAILURE = testFails(
  96,
  "TestDrain",
  "drain_test.go:41: 3 connections were cut, want 0",
);
export const FLAKE = testFails(188, "TestIdleTimeout", "idle_test.go:77: timed out after 30s");
export const NEW_FAILURE = testFails(
  74,
  "TestReload",
  "reload_test.go:29: got status 503, want 200",
);

export const LOST_RUNNER: Ending = {
  result: "infrastructure",
  afterMs: 41 * SECOND,
  detail: "The runner was shut down.",
};
