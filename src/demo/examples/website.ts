import type { Example } from "../example.ts";

const BROKEN_CONFIG = `approve:
  survivesPush: never

merge:
  mode: direct
  metod: squash
`;

export const website: Example = {
  fullName: "example/website",
  about: "Its config has a typo, and there is no earlier one to fall back on.",
  cast: [
    { login: "alice", role: "Admin" },
    { login: "bob", role: "Member" },
  ],
  repo: {
    members: ["alice", "bob"],
    files: { ".github/bowsprit.yml": BROKEN_CONFIG, "index.md": "# Welcome\n" },
  },
  changes: [],

  async populate(repo) {
    await repo.as("bob").openPull({
      branch: "release-post",
      title: "Announce the next release",
      files: { "blog/release.md": "# What is new\n" },
    });
  },
};
