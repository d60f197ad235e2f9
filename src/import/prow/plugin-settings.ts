import type { Draft } from "../draft.ts";
import type { Node } from "../source.ts";
import type { Sections } from "./plugins.ts";
import type { Scope } from "./scope.ts";

type Converter = (sections: Node[], scope: Scope, draft: Draft) => void;

const CONVERTERS: Record<string, Converter> = {
  approve(sections, scope, draft) {
    const entry = scope.first(scope.listed(sections));
    if (!entry) return;
    draft.set("approve.authorApproves", !entry.get("require_self_approval").flag());
    draft.set("approve.issueRequired", entry.get("issue_required").flag());
    entry.get("ignore_review_state").expect(false, "An approving review always counts.");
    entry.get("lgtm_acts_as_approve").expect(false, "/lgtm never counts as /approve.");
  },
  lgtm(sections, scope) {
    const entry = scope.first(scope.listed(sections));
    entry?.get("review_acts_as_lgtm").expect(true, "An approving review always counts.");
    entry?.get("store_tree_hash").expect(true, "/lgtm always survives a squash.");
  },
  triggers(sections, scope, draft) {
    const entry = scope.first(scope.listed(sections));
    if (!entry) return;
    draft.add("trust.apps", entry.get("trusted_apps").texts(), entry);
    entry.get("only_org_members").expect(false, "Collaborators are always trusted, like members.");
    entry.get("ignore_ok_to_test").expect(false);
    entry.get("trigger_github_workflows").expect(true, "Set reruns: false to leave Actions alone.");
  },
  owners(sections, scope) {
    for (const section of sections) {
      const names = ["mdyamlrepos", "skip_collaborators"].flatMap((key) =>
        section.get(key).items(),
      );
      for (const name of names) if (!scope.covers(String(name.raw))) name.accept();
      scope.keyed([section.get("filenames")]);
    }
  },
  blunderbuss: each((section, _, draft) => {
    const [count, most] = [section.get("request_count"), section.get("max_request_count")];
    draft.set("reviewers.count", count.number(), count);
    draft.set("reviewers.maxCount", most.number() || undefined, most);
    draft.set(
      "reviewers.useApprovers",
      section.get("exclude_approvers").flag() ? false : undefined,
    );
    draft.set("reviewers.skipBusy", section.get("use_status_availability").flag(), section);
    draft.add("reviewers.ignoreAuthors", section.get("ignore_authors").texts(), section);
    section.get("ignore_drafts").expect(true, "Reviewers always wait until a draft is ready.");
  }),
  size: each((section, _, draft) => {
    for (const key of ["s", "m", "l", "xl", "xxl"]) {
      draft.set(`size.${key}`, section.get(key).number() || undefined, section.get(key));
    }
  }),
  label: each((section, scope, draft) => {
    for (const label of section.get("additional_labels").items()) {
      draft.add("labels.additional", label.texts(), label);
    }
    for (const entry of scope.keyed([section.get("restricted_labels")]).flatMap((l) => l.items())) {
      const [users, teams] = [
        entry.get("allowed_users").texts(),
        entry.get("allowed_teams").texts(),
      ];
      const restriction = {
        label: entry.get("label").text(),
        ...(users.length > 0 && { users }),
        ...(teams.length > 0 && { teams }),
      };
      draft.add("labels.restricted", [restriction], entry);
    }
  }),
  help: each((section, _, draft) => {
    const parts = ["summary", "url"].map((key) => section.get(`help_guidelines_${key}`).text());
    const text = parts.flatMap((part) => part?.trim() || []).join("\n\n");
    draft.set("helpWanted.guidelines", text || undefined, section);
  }),
  retitle: each((section, _, draft) => {
    draft.set("retitle.allowClosed", section.get("allow_closed_issues").flag(), section);
  }),
  repo_milestone(sections, scope, draft) {
    const team = scope.first(scope.keyed(sections))?.get("maintainers_team");
    if (team) draft.add("milestone.teams", team.texts(), team);
  },
  override: each((section, scope, draft) => {
    draft.set("override.rootApprovers", section.get("allow_top_level_owners").flag(), section);
    for (const teams of scope.keyed([section.get("allowed_github_teams")])) {
      draft.add("override.teams", teams.texts(), teams);
    }
  }),
  dco(sections, scope, draft) {
    const entry = scope.first(scope.keyed(sections));
    const skips = ["members", "collaborators"].map((who) =>
      entry?.get(`skip_dco_check_for_${who}`).flag(),
    );
    draft.set("dco.skipMembers", skips.includes(true));
    if (skips.includes(true) && !skips.every(Boolean)) {
      draft.findings.add("differs", "dco.skipMembers covers members and collaborators.", entry);
    }
  },
  require_matching_label(sections, scope, draft) {
    for (const entry of scope.listed(sections)) {
      const rule = {
        label: entry.get("missing_label").text(),
        until: entry.get("regexp").text(),
        issues: entry.get("issues").flag() ? undefined : false,
        pulls: entry.get("prs").flag() ? undefined : false,
        branch: entry.get("branch").text() || undefined,
        comment: entry.get("missing_comment").text()?.trim(),
      };
      draft.add("needsLabels.rules", [rule], entry);
    }
  },
};

/** Sections that Bowsprit has nothing like. Only what concerns this repository is worth a word. */
const LISTED = ["blockades", "welcome", "cherry_pick_approved"];
const KEYED = ["milestone_applier"];

export function convertPluginSettings(sections: Sections, scope: Scope, draft: Draft): void {
  for (const [key, convert] of Object.entries(CONVERTERS)) convert(sections(key), scope, draft);
  const scoped = [
    ...scope.listed(LISTED.flatMap(sections)),
    ...scope.keyed(KEYED.flatMap(sections)),
  ];
  for (const entry of scoped) entry.drop("This configures a plugin that Bowsprit does not have.");
}

function each(convert: (section: Node, scope: Scope, draft: Draft) => void): Converter {
  return (sections, scope, draft) => {
    for (const section of sections) {
      convert(section, scope, draft);
    }
  };
}
