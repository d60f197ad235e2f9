import { z } from "zod";
import { type Context, DONE, type Feature, type Parts, type Wanted } from "../../model/feature.ts";
import type { Login } from "../../model/people.ts";
import { section } from "../../model/settings.ts";
import type { PullCommit } from "../../model/thread.ts";
import { code, plural, shorten } from "../../text/markdown.ts";
import { bullets } from "../wording.ts";

const settings = section(
  {
    matchAuthor: z
      .boolean()
      .default(true)
      .describe("A sign-off must give the name or the address of the commit's author."),
    skipMembers: z
      .boolean()
      .default(false)
      .describe("A trusted person's own commits in their own PR need no sign-off."),
  },
  { enabled: false },
);

interface Fault {
  sha: string;
  subject: string;
  author: Login;
  isSignedByOther: boolean;
}

/** The findings for one head and merge base. `faults` is null when there are too many commits. */
export interface SignOffs {
  of: string;
  faults: Fault[] | null;
}

export type Dco = Parts<{
  settings: z.infer<typeof settings>;
  state: { known?: SignOffs };
  data: SignOffs;
}>;

/** Prow's name, which branch rules already require. */
export const DCO_CHECK = "dco";

const SIGNED = {
  name: "dco-signoff: yes",
  color: "c2e0c6",
  description: "Every commit is signed off.",
};
const UNSIGNED = {
  name: "dco-signoff: no",
  color: "e11d21",
  description: "A commit lacks a sign-off.",
};

export function faultOf({ sha, message, isMerge, author }: PullCommit): Fault | undefined {
  const plain = (text: string): string => text.normalize().trim().toLowerCase();
  const lines = message.split(/[\r\n]+/);
  const signers = lines.flatMap((line) => /^signed-off-by:(.+)/i.exec(line.trimEnd())?.[1] ?? []);
  const isAuthor = (signer: string): boolean => {
    const [name = "", email = ""] = signer.split(/[<>]/).map(plain);
    return (
      (name !== "" && name === plain(author.name)) ||
      (email !== "" && email === plain(author.email))
    );
  };
  if (isMerge || signers.some(isAuthor)) return undefined;
  return {
    sha,
    subject: shorten(lines[0] ?? "", 80),
    author: author.login,
    isSignedByOther: signers.length > 0,
  };
}

function findings({
  data,
  settings: config,
  people,
  thread,
}: Context<Dco>): { title: string; details: string; fix: string } | undefined {
  if (!data.faults) {
    return {
      title: "Too many commits to check",
      details: "GitHub lists only 250 commits of a PR.",
      fix: "The author can squash them.",
    };
  }
  // Anyone can write any author into a commit, so the PR's author has to be the same person.
  const isExempt = ({ author }: Fault): boolean =>
    config.skipMembers && author === thread.author && people.isTrusted(author);
  const faults = data.faults.filter(
    (fault) => !isExempt(fault) && (config.matchAuthor || !fault.isSignedByOther),
  );
  if (faults.length === 0) return undefined;
  const lines = faults.map(
    ({ sha, subject, isSignedByOther }) =>
      `${sha.slice(0, 7)} ${code(subject)}${isSignedByOther ? " is signed off, but not by its author" : ""}`,
  );
  return {
    title: `${plural(faults.length, "commit")} without the author's sign-off`,
    details: bullets(lines, 20),
    fix: `The author can run ${code(`git rebase --signoff ${thread.revision.diff.mergeBase.slice(0, 12)}`)} and force-push.`,
  };
}

function rule(context: Context<Dco>): Wanted<Dco> {
  context.state.known = context.data;
  const found = findings(context);
  const labels = [
    { ...SIGNED, present: !found },
    { ...UNSIGNED, present: Boolean(found) },
  ];
  const name = DCO_CHECK;
  if (!found)
    return {
      labels,
      checks: [
        { name, state: "success", title: "Signed off", summary: "No commit lacks a sign-off." },
      ],
    };
  const { title, details, fix } = found;
  const summary = `${details}\n\n${fix}`;
  return {
    labels,
    checks: [{ name, state: "failure", title, summary }],
    blockers: [
      { kind: "dco", reason: `DCO: ${title}.`, nextStep: fix, waitsFor: [context.thread.author] },
    ],
    status: `**DCO: ${title}.**\n\n${summary}`,
  };
}

export const dco: Feature<Dco> = {
  name: "dco",
  summary: "Requires a `Signed-off-by:` line in every commit but merges.",
  runsOn: "open pull requests",
  settings,
  initialState: () => ({}),
  commands: [
    {
      names: ["check-dco"],
      usage: ["/check-dco"],
      description: "Reads the commits again.",
      who: "Anyone",
      run: () => DONE,
    },
  ],
  rule,
};
