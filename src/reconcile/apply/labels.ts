import { type RepoLabel, readRepoLabels } from "../../github/labels.ts";
import { sendWrites, type WriteResult } from "../../github/writes.ts";
import type { LabelWish } from "../../model/feature.ts";
import { hasLabel, sameLabel } from "../../model/thread.ts";
import type { Label } from "../../model/writes.ts";
import { put } from "../../storage/store.ts";
import { REPO_LABELS_TTL, repoLabels } from "../read/answer.ts";
import { outranks } from "../read/record.ts";
import type { Situation } from "../read/snapshot.ts";
import type { Runtime } from "../runtime.ts";
import { tellIfRefused } from "./refusals.ts";
import { beginWrite, finishTask, isFinal, type Step } from "./step.ts";

/** Adds and removes single labels, never the whole set. A rule's wish beats a command's. */
export async function planLabels(
  runtime: Runtime,
  situation: Situation,
  wishes: readonly LabelWish[],
): Promise<Step[]> {
  const { read, record, snapshot } = situation;
  const { labels: written } = record.written;
  for (const [name, entry] of Object.entries(written)) {
    if (!outranks(entry, read)) delete written[name];
  }
  const tasks = record.outbox.filter((task) => task.kind === "label");
  const latest = new Map(
    [...tasks.map(({ label, present }) => ({ ...label, present })), ...wishes].map((wish) => [
      wish.name.toLowerCase(),
      wish,
    ]),
  );
  const changes = [...latest].flatMap(([key, wish]) => {
    const isPresent = Object.hasOwn(written, key)
      ? written[key]?.value
      : hasLabel(read.thread, key);
    return isPresent === wish.present ? [] : [wish];
  });
  const tasksFor = (some: readonly Label[]): typeof tasks =>
    tasks.filter(({ label }) => some.some(({ name }) => sameLabel(name, label.name)));

  const known = await withLabels(
    runtime,
    situation,
    changes.filter(({ present }) => present),
    wishes,
    (label, result) => {
      for (const task of tasksFor([label])) tellIfRefused(record, task, result);
    },
  );
  const idOf = ({ name }: Label): string | undefined =>
    [...read.threadLabels, ...known].find((label) => sameLabel(label.name, name))?.id;
  const possible = changes.filter(idOf);
  for (const task of tasks) {
    if (!tasksFor(possible).includes(task)) finishTask(record, task);
  }
  return [false, true].flatMap((present): Step[] => {
    const group = possible.filter((wish) => wish.present === present);
    if (group.length === 0) return [];
    const settlers = group.map(({ name }) =>
      beginWrite(written, name.toLowerCase(), snapshot.now, () => present),
    );
    const labelIds = group.flatMap((wish) => idOf(wish) ?? []);
    return [
      {
        write: {
          kind: present ? "add-labels" : "remove-labels",
          threadId: read.thread.nodeId,
          labelIds,
        },
        settle(result, now): void {
          for (const settle of settlers) settle(result, now);
          // A label that is gone was deleted after its id was cached. The next run creates it.
          if (!isFinal(result) || (result.kind === "refused" && result.isGone)) return;
          for (const task of tasksFor(group)) {
            finishTask(record, task);
            tellIfRefused(record, task, result);
          }
        },
      },
    ];
  });
}

/** The repository's labels, once it has `needed`. What it lacks of `alongside` shares the request. */
async function withLabels(
  { app, store, log }: Runtime,
  { read }: Situation,
  needed: readonly Label[],
  alongside: readonly Label[],
  onRefused: (label: Label, result: WriteResult) => void,
): Promise<RepoLabel[]> {
  const { repo } = read;
  const isLacking = ({ name }: Label): boolean =>
    !read.repoLabels.some((label) => sameLabel(label.name, name));
  if (!needed.some(isLacking)) return read.repoLabels;
  const missing = [
    ...new Map([...alongside, ...needed].map((label) => [label.name, label])).values(),
  ].filter(isLacking);
  const github = app.installation(repo.installationId);
  const results = await sendWrites(
    github,
    missing.map((label) => ({ kind: "create-label", repoId: repo.nodeId, label })),
  );
  const created = missing.flatMap(({ name }, index) => {
    const result = results[index];
    return result?.kind === "done" && result.id ? [{ id: result.id, name }] : [];
  });
  // Another pull request's run may have created them first.
  read.repoLabels =
    created.length === missing.length
      ? [...read.repoLabels, ...created]
      : await readRepoLabels(github, repo);
  await store.write([put(repoLabels, String(repo.id), read.repoLabels, REPO_LABELS_TTL)]);
  for (const label of needed.filter(isLacking)) {
    const result = results[missing.indexOf(label)];
    if (result && "error" in result) throw result.error;
    log.warn({ label: label.name, result }, "GitHub refused to create a label");
    if (result) onRefused(label, result);
  }
  return read.repoLabels;
}
