import type { Change, Example } from "../example.ts";
import { apiFiles, breakingChange, compatibleChange } from "./operator-api.ts";

const RETRY_PATH = "internal/controller/retry.go";
const GUIDE_PATH = "docs/restoring.md";

const API_OWNERS = `# Only API approvers may change the API. The root's approvers do not count here.
options:
  no_parent_owners: true
approvers:
  - api-approvers
labels:
  - area/api
`;

const FILES = {
  ...apiFiles(),
  "README.md": "# Backup operator\n\nCopies volumes on a schedule.\n",
  "go.mod": "module example.com/backup-operator\n\ngo 1.24\n",
  OWNERS: "approvers:\n  - maintainers\nreviewers:\n  - maintainers\n  - carol\n",
  OWNERS_ALIASES: "aliases:\n  maintainers:\n    - alice\n  api-approvers:\n    - bob\n",
  "api/OWNERS": API_OWNERS,
  "config/crd/OWNERS": API_OWNERS,
  "internal/controller/OWNERS": "approvers:\n  - carol\nlabels:\n  - area/controller\n",
  "docs/OWNERS": "approvers:\n  - bob\nlabels:\n  - area/docs\n",
  [GUIDE_PATH]: "# Restoring\n\nPick a copy, and create a volume form it.\n",
  [RETRY_PATH]: `package controller

import "time"

// retryDelay says how long to wait after a failed copy.
func retryDelay(failures int) time.Duration {
	return time.Minute
}
`,
  ".github/workflows/ci.yml": `name: CI
on: pull_request
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: go vet ./...
  unit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: go test ./...
`,
};

const harmlessChange: Change = {
  name: "Harmless change",
  make: async (read) => ({
    message: "Leave a note in the controller",
    files: { [RETRY_PATH]: `${await read(RETRY_PATH)}\n// Failed copies are safe to repeat.\n` },
  }),
};

export const operator: Example = {
  fullName: "example/backup-operator",
  about: "A Kubernetes operator with nested OWNERS files, a CRD and two CI jobs.",
  cast: [
    { login: "alice", role: "Approves all but the API" },
    { login: "bob", role: "Approves the API and docs" },
    { login: "carol", role: "Approves the controller" },
    { login: "dave", role: "Member, approves nothing" },
    { login: "erin", role: "Outsider" },
  ],
  repo: {
    members: ["alice", "bob", "carol", "dave"],
    files: FILES,
    rules: [{ requiredChecks: ["bowsprit/gate"] }],
  },
  changes: [harmlessChange, compatibleChange, breakingChange],

  async populate(repo, stage) {
    await repo.as("dave").openPull({
      branch: "back-off",
      title: "Back off when a copy keeps failing",
      body: "A broken volume is retried every minute, for ever. Now the delay doubles, up to about an hour.",
      files: {
        [RETRY_PATH]: FILES[RETRY_PATH].replace("time.Minute", "time.Minute << min(failures, 6)"),
        "docs/failures.md": "# Failures\n\nEach failed copy doubles the wait for the next try.\n",
      },
    });
    const pause = await repo.as("carol").openPull({
      branch: "pause",
      title: "Let a backup be paused",
      body: "Adds `spec.paused`, for maintenance windows.",
      ...(await compatibleChange.make((path) => repo.read(path))),
    });
    await repo.as("erin").openPull({
      branch: "typo",
      title: "Fix a typo in the restore guide",
      body: "My first contribution here.",
      files: { [GUIDE_PATH]: FILES[GUIDE_PATH].replace("form", "from") },
    });
    await stage.settled();
    for (const run of await pause.runs())
      await stage.people.concludeRun(run, "success", { unit: "failure" });
    await pause.as("alice").comment("Let's wait until the release is out.\n\n/hold");
  },
};
