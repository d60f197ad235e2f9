import {
  type Context,
  DONE,
  type Feature,
  type Invocation,
  isCancel,
  type Outcome,
  type Parts,
  type Placed,
  refuse,
  type Wanted,
} from "../../model/feature.ts";
import { section } from "../../model/settings.ts";
import { hasLabel, sameLabel } from "../../model/thread.ts";
import { editing, type Label } from "../../model/writes.ts";
import { AUTHOR_OR_TRUSTED, isAuthorOrTrusted, onlyAuthorOrTrusted } from "../participants.ts";
import { TRUSTED } from "../wording.ts";
import { findBlock, type NoteKind, noteKind, withBlock } from "./note.ts";

type ReleaseNotes = Parts<{ state: { isWaived: boolean } }>;

export const NO_NOTE: Label = {
  name: "release-note-none",
  color: "c2e0c6",
  description: "No release note is needed.",
};

const LABELS: Record<NoteKind, Label> = {
  note: {
    name: "release-note",
    color: "c2e0c6",
    description: "The description has a release note.",
  },
  "action-required": {
    name: "release-note-action-required",
    color: "c2e0c6",
    description: "The release note asks users to act.",
  },
  none: NO_NOTE,
  missing: {
    name: "do-not-merge/release-note-label-needed",
    color: "e11d21",
    description: "The description needs a release-note block.",
  },
};

export const RELEASE_NOTE_LABELS = Object.values(LABELS);

const DEPRECATION = "kind/deprecation";

function waive(context: Context<ReleaseNotes>, command: Invocation): Outcome<ReleaseNotes> {
  const { thread, state } = context;
  if (!isAuthorOrTrusted(context, command.by))
    return refuse(onlyAuthorOrTrusted("say that no note is needed"));
  if (!isCancel(command)) {
    if (hasLabel(thread, DEPRECATION)) return refuse("A deprecation needs a release note.");
    if (!["missing", "none"].includes(noteKind(thread.body)))
      return refuse("The description has a release note. Take it out first.");
  }
  state.isWaived = !isCancel(command);
  return DONE;
}

function edit(
  { people, thread }: Context<ReleaseNotes>,
  { by, body }: Invocation,
): Outcome<ReleaseNotes> {
  if (!people.isTrusted(by))
    return refuse(`Only ${TRUSTED.toLowerCase()} can. The author can edit the description.`);
  const block = findBlock(body);
  if (!block?.text || !block.isClosed)
    return refuse("Put the note under it, in a closed code block marked `release-note`.");
  return { kind: "done", writes: [editing(thread, { body: withBlock(thread.body, block) })] };
}

/** GitHub lets only collaborators and installed Apps change labels. */
function onEvent({ state }: Context<ReleaseNotes>, event: Placed): undefined {
  if (event.kind === "label" && sameLabel(event.name, NO_NOTE.name)) state.isWaived = event.present;
}

function rule({ thread, state }: Context<ReleaseNotes>): Wanted<ReleaseNotes> {
  if (thread.state === "closed") return {};
  const written = noteKind(thread.body);
  const isDeprecation = hasLabel(thread, DEPRECATION);
  const said = written === "missing" && state.isWaived ? "none" : written;
  const kind = said === "none" && isDeprecation ? "missing" : said;
  const labels = RELEASE_NOTE_LABELS.map((label) => ({
    ...label,
    present: label === LABELS[kind],
  }));
  if (kind !== "missing") return { labels };
  if (thread.state === "merged") return {};
  const reason = isDeprecation ? "A deprecation needs a release note." : "It has no release note.";
  const otherwise = isDeprecation ? "" : ", or comment `/release-note-none`";
  const nextStep = `The author can put one in the description, in a code block marked \`release-note\`${otherwise}.`;
  return {
    labels,
    blockers: [
      {
        kind: "release-note",
        reason,
        nextStep,
        waitsFor: [thread.author],
        label: LABELS.missing.name,
      },
    ],
    status: `${reason} ${nextStep}`,
  };
}

export const releaseNotes: Feature<ReleaseNotes> = {
  name: "releaseNotes",
  summary: "Requires a `release-note` block in the description, and labels by what it says.",
  runsOn: "pull requests",
  settings: section({}, { enabled: false }),
  initialState: () => ({ isWaived: false }),
  commands: [
    {
      names: ["release-note-none"],
      usage: ["/release-note-none", "/release-note-none cancel"],
      description: "Says that no release note is needed, or takes that back.",
      who: AUTHOR_OR_TRUSTED,
      isStanding: true,
      run: waive,
    },
    {
      names: ["release-note-edit"],
      usage: ["/release-note-edit"],
      description: "Copies the comment's `release-note` block into the description.",
      who: TRUSTED,
      run: edit,
    },
  ],
  onEvent,
  rule,
};
