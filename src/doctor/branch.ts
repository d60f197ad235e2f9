import { GATE_CHECK } from "../features/gate/gate.ts";
import type { GitHub } from "../github/client.ts";
import { isRefusal } from "../github/errors.ts";
import {
  protectionRequirements,
  type Requirement,
  readRuleset,
  rulesetRequirements,
} from "../github/protection.ts";
import type { RepoName } from "../github/repository.ts";
import { examine, type Finding, fail, ok, unknown, type Verdict, warn } from "./finding.ts";

export interface Branch {
  github: GitHub;
  /** An admin's, if given, who is told more about rulesets than the App is. */
  rulesReader: GitHub;
  repo: RepoName;
  name: string;
  appId: number;
  isShadow(): Promise<boolean>;
  rulesPage: string;
}

const PEOPLE = ["OrganizationAdmin", "EnterpriseOwner", "RepositoryRole", "Team", "User"];

export async function checkBranch(branch: Branch): Promise<Finding[]> {
  let requirements: Requirement[] = [];
  const gate = await examine("gate", branch.rulesPage, async () => {
    const found = await readRequirements(branch);
    if (!found) return fail(`There is no branch ${branch.name}.`, "Push it, or give --branch.");
    requirements = found;
    return judgeGate(branch, requirements, await branch.isShadow());
  });
  const bypass = await examine("bypass", branch.rulesPage, async () => {
    if (requirements.length > 0)
      return Promise.all(requirements.map((requirement) => judgeBypass(branch, requirement)));
    return gate[0]?.status === "unknown"
      ? unknown("The branch's rules could not be read.", `Look at ${branch.rulesPage}.`)
      : [];
  });
  return [...gate, ...bypass];
}

async function readRequirements({
  github,
  repo,
  name,
}: Branch): Promise<Requirement[] | undefined> {
  let classic: Requirement[];
  try {
    classic = await protectionRequirements(github, repo, name);
  } catch (error) {
    if (isRefusal(error, 404)) return undefined;
    throw error;
  }
  const all = [...classic, ...(await rulesetRequirements(github, repo, name))];
  return all.filter((requirement) => requirement.name === GATE_CHECK);
}

function judgeGate(branch: Branch, requirements: Requirement[], isShadow: boolean): Verdict {
  const { name, appId, rulesPage } = branch;
  const requires = `${name} requires ${GATE_CHECK}`;
  const source = `with this App as its source, at ${rulesPage}`;
  if (requirements.length === 0) {
    if (isShadow) return ok(`${name} does not require ${GATE_CHECK}, as suits shadow mode.`);
    return fail(
      `${name} does not require ${GATE_CHECK}, so a held or unapproved pull request can be merged.`,
      `Add a ruleset that requires the status check ${GATE_CHECK}, ${source}`,
    );
  }
  if (isShadow) {
    const fix = "Leave shadow mode, or stop requiring the check until then.";
    return fail(`${requires}, which is never reported in shadow mode.`, fix);
  }
  const pins = requirements.flatMap((requirement) => requirement.appId ?? []);
  const fix = `Require it ${source}`;
  if (pins.some((id) => id !== appId)) return fail(`${requires} from another App.`, fix);
  if (pins.length > 0) return ok(`${requires} from this App.`);
  return warn(`${requires} from any source, so anyone with write access can report it.`, fix);
}

async function judgeBypass(branch: Branch, { source }: Requirement): Promise<Verdict> {
  const stuck = "so while Bowsprit is down nothing merges until an admin changes the rule.";
  if ("bindsAdmins" in source) {
    const fix = `Leave "Do not allow bypassing the above settings" off in ${branch.name}'s protection.`;
    if (source.bindsAdmins === undefined)
      return unknown("GitHub did not say whether branch protection binds admins.", fix);
    return source.bindsAdmins
      ? warn(`Branch protection binds admins too, ${stuck}`, fix)
      : ok("Admins can bypass branch protection.");
  }
  const ruleset = await readRuleset(branch.rulesReader, branch.repo, source.rulesetId);
  const title = `the ruleset '${ruleset.name}'`;
  const fix = `Put Repository admin or a team on its bypass list at ${branch.rulesPage}`;
  if (!ruleset.bypass_actors) {
    return unknown(
      `GitHub shows who can bypass ${title} only to those who may change it.`,
      `Run doctor with an admin's token in BOWSPRIT_ADMIN_TOKEN, or look at ${branch.rulesPage}`,
    );
  }
  return ruleset.bypass_actors.some(({ actor_type }) => PEOPLE.includes(actor_type))
    ? ok(`A person can bypass ${title}.`)
    : warn(`No person can bypass ${title}, ${stuck}`, fix);
}
