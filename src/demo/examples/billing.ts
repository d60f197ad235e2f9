import type { Example } from "../example.ts";

export const billing: Example = {
  fullName: "example/billing",
  about: "Private. Only alice and bob can see it, here and on Bowsprit's pages.",
  cast: [
    { login: "alice", role: "Approves everything" },
    { login: "bob", role: "Member" },
  ],
  repo: {
    private: true,
    members: ["alice", "bob"],
    files: { OWNERS: "approvers:\n  - alice\n", "README.md": "# Billing\n" },
  },
  changes: [],

  async populate(repo) {
    await repo.as("bob").openPull({
      branch: "rounding",
      title: "Round each invoice once, at the end",
      files: { "invoice/total.go": "package invoice\n" },
    });
  },
};
