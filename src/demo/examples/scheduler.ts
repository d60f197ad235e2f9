import type { Example } from "../example.ts";

export const scheduler: Example = {
  fullName: "example/scheduler",
  about: "Another bot is in charge. Bowsprit watches in shadow mode, and shows where they differ.",
  cast: [
    { login: "alice", role: "Approves all but api/" },
    { login: "bob", role: "Approves api/" },
    { login: "carol", role: "Member" },
  ],
  repo: {
    members: ["alice", "bob", "carol"],
    files: {
      ".github/bowsprit.yml": "shadow: true\n",
      OWNERS: "approvers:\n  - alice\n",
      "api/OWNERS": "options:\n  no_parent_owners: true\napprovers:\n  - bob\n",
    },
  },
  changes: [],

  async populate(repo) {
    const pull = await repo.as("carol").openPull({
      branch: "priorities",
      title: "Give each task a priority",
      files: { "api/task.go": "package api\n" },
    });
    await pull.as("alice").addLabels("approved");
  },
};
