import { addLabels, removeLabel } from "../../../github/issue-edits.ts";
import { sendWrites } from "../../../github/writes.ts";
import { withMarker } from "../../../model/markers.ts";
import { closing, type NewComment, type Write } from "../../../model/writes.ts";
import { CLOSING_MARKER, warningMarker } from "../clock.ts";
import { rulesFor } from "../settings.ts";
import { closingText, idleDays, warningText } from "../stale.ts";
import type { Finding, Scope } from "./survey.ts";

/** The comment goes first, and a failure stops the rest. A later sweep takes it up from there. */
export async function doChore({ runtime, repo, settings }: Scope, finding: Finding): Promise<void> {
  const { thread, clock, chore } = finding;
  const github = runtime.app.installation(repo.installationId);
  const rules = rulesFor(settings, thread.kind);
  const send = async (write: Write | NewComment): Promise<void> => {
    const [result] = await sendWrites(github, [write]);
    if (result && "error" in result) throw result.error;
    if (result?.kind === "refused") throw new Error(`GitHub refused a write: ${result.message}`);
  };
  const comment = (text: string, marker: string): Promise<void> =>
    send({ kind: "add-comment", threadId: thread.nodeId, body: withMarker(text, marker) });

  if (chore === "warn") {
    const text = warningText(thread, rules, idleDays(clock, runtime.now()));
    await comment(text, warningMarker(rules.daysUntilClose, thread.head));
  }
  if (chore === "warn" || chore === "label")
    await addLabels(github, repo, thread.number, [rules.label]);
  if (chore === "unmark") await removeLabel(github, repo, thread.number, rules.label);
  if (chore === "close") {
    if (!clock.warning?.hasClosingComment)
      await comment(closingText(thread, rules), CLOSING_MARKER);
    await send(closing(thread, "not_planned"));
  }
  if (chore) runtime.log.info({ number: thread.number, chore }, "Did a stale chore");
}
