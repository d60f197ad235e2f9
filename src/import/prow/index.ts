import type { Node } from "../source.ts";
import type { Format } from "../target.ts";
import { convertPluginSettings } from "./plugin-settings.ts";
import { convertPlugins } from "./plugins.ts";
import { convertPresubmits } from "./presubmits.ts";
import { Scope } from "./scope.ts";
import { convertTide } from "./tide.ts";

export const prow: Format = {
  name: "Prow",
  marker:
    /(^|^ *"|^\{ *"?|, *")(presubmits|postsubmits|periodics|tide|external_plugins|branch-protection|plank)"? *:|^(approve|lgtm|triggers):\n *- |^plugins:\n +[\w"'./-]+:\s*(plugins:|excluded_repos:|- |\[)/m,
  names({ root }) {
    const file = Object(root.raw);
    const maps = [file.plugins, file.external_plugins, file.presubmits, file.postsubmits];
    const entries = [file.approve, file.lgtm, file.triggers, Object(file.tide).queries].flat();
    return [
      ...maps.filter((map) => !Array.isArray(map)).flatMap((map) => Object.keys(Object(map))),
      ...entries.flatMap((entry) => [Object(entry).repos, Object(entry).orgs].flat()),
    ].filter((name) => typeof name === "string");
  },
  convert(sources, target, draft) {
    const scope = new Scope(target.repository);
    const sections = (key: string): Node[] =>
      sources.map(({ root }) => root.get(key)).filter(({ isSet }) => isSet);
    convertPlugins(sections, scope, draft);
    convertPluginSettings(sections, scope, draft);
    convertTide(sections("tide"), scope, draft);
    convertPresubmits(sections("presubmits"), scope, target, draft);
    const switches = sections("in_repo_config").map((section) => section.get("enabled"));
    const inRepo = scope.first(scope.keyed(switches));
    if (inRepo?.flag() && !sections("presubmits").some(({ raw }) => Array.isArray(raw))) {
      const message =
        "Prow also reads jobs from the repository's own .prow.yaml or .prow folder. If it has one, import that too, or the gate will not know that those jobs are required.";
      draft.findings.add("todo", message, inRepo);
    }
    const postsubmits = sections("postsubmits").flatMap((section) =>
      Array.isArray(section.raw) ? section : scope.keyed([section]),
    );
    for (const jobs of [...postsubmits, ...sections("periodics")]) {
      jobs.drop("Bowsprit runs jobs only for pull requests, not after a merge or on a timer.");
    }
    for (const rules of sections("branch-protection")) {
      rules.drop("Bowsprit obeys the branch rules that GitHub has, and does not set them.");
    }
    draft.findings.add(
      "todo",
      "Bowsprit stays in shadow mode while it sees Prow at work. To switch, name its account in takeover.from, set shadow: false, and have the branch require bowsprit/gate in place of tide.",
    );
  },
};
