import { isUnsettled, type JournalLine } from "../../../journal/journal.ts";
import { option, phrase, useCase } from "../../../lib/phrase.ts";
import { hasShown, lastAttemptAt, lateSummaryOf } from "../engine/attempts.ts";
import type { Run } from "../engine/run.ts";
import { type EntryTask, hasEntry, isPending, isTransition, markUnfinished, type Task } from "../engine/task.ts";

/** Holds the steps that an earlier run may have carried out, where the forge does not show what became of them. */
export async function holdDoubtful(run: Run): Promise<void> {
  const { journal, resume, file } = run.setup;
  // The branch shows for certain what became of a push, and repeating an edit or a reaction changes nothing.
  const doubtful = (): Task[] => run.remaining().filter(({ step }) => !["push", "edit", "react"].includes(step.do));
  const unseen = (): Task[] => doubtful().filter((task) => mayBeLagging(task, run));
  if (unseen().length > 0) {
    await run.lookFor("an earlier run's writes", () => unseen().length === 0);
    run.requireCurrent();
  }
  const lagging = new Set(unseen());
  for (const task of doubtful()) {
    // guard: a thread that a person reopened is held
    const confirmed = journal.get(run.keyOf(task))?.state === "confirmed";
    if (task.step.do === "resolve" && confirmed) {
      markUnfinished(
        task,
        "reopened",
        phrase`someone reopened it after we resolved it; run ${useCase("plan", [file])} and decide again`,
      );
    } else if (resume) continue;
    else if (confirmed) {
      markUnfinished(
        task,
        "undone",
        phrase`an earlier run did this and someone undid it; ${option("resume")} does it again`,
      );
    } else if (lagging.has(task)) {
      markUnfinished(
        task,
        "not-seen-earlier",
        phrase`an earlier run sent this and it has not appeared; if it is not there, ${
          option("resume")
        } sends it again`,
      );
    } else if (lateSummaryOf(task, run)) {
      markUnfinished(
        task,
        "posted-earlier",
        phrase`an earlier run posted these words for another commit; reword them, or ${
          option("resume")
        } posts them again`,
      );
    } else if (hasEntry(task)) holdIfPossiblyReopened(task, run);
  }
}

/**
 * A thread that was resolved and then reopened looks the same as one that we answered and did not get to resolve.
 * So the resolve is held unless the journal shows which of the two it is.
 */
// guard: without a journal, an answered thread is held
export function holdIfPossiblyReopened(task: EntryTask, run: Run): void {
  const { journal, resume } = run.setup;
  if (task.step.do !== "resolve" || resume) return;
  if (journal.get(sightingKey(task, run))) {
    return markUnfinished(
      task,
      "maybe-reopened",
      phrase`it was resolved, and someone has reopened it; if that is no objection, use ${option("resume")}`,
    );
  }
  if (journal.hasHandled(task.item.observation.id)) return;
  const answersNow = run.siblings(task).some((other) => other.step.do === "reply" && isPending(other));
  if (answersNow || run.conversationOf(task).replies.length === 0) return;
  markUnfinished(
    task,
    "maybe-reopened",
    phrase`it has our reply from a run that this machine did not see, so a person may have reopened it; if not, use ${
      option("resume")
    }`,
  );
}

/** Journals each thread that was resolved from elsewhere. Otherwise a later reopen would look like work still to do. */
// guard: a resolve from elsewhere is remembered
export async function noteOthersResolves(run: Run): Promise<void> {
  const { journal } = run.setup;
  const keys = run.tasks.filter(({ step, wasDoneElsewhere }) => step.do === "resolve" && wasDoneElsewhere)
    .filter((task) => !journal.get(run.keyOf(task))).map((task) => sightingKey(task, run));
  await journal.append(keys.filter((key) => !journal.get(key)).map((key) => ({ key, state: "confirmed" })));
}

/**
 * Ends the doubt about earlier plans' replies where this run would leave it open for good. An edit changes the text by
 * which a reply is recognised, and a resumed step is sent under a key of its own.
 */
export async function settleEarlierReplies(run: Run): Promise<void> {
  const { journal, resume } = run.setup;
  const reworded = run.pending("edit").flatMap(({ item }): JournalLine[] => {
    const line = journal.lastReplyTo(item.observation.id);
    return line && isUnsettled(line) && hasShown(line, run.view) ? [{ key: line.key, state: "confirmed" }] : [];
  });
  const lost = run.remaining().filter((task) => resume && mayBeLagging(task, run)).flatMap((task): JournalLine[] => {
    const { key } = lastAttemptAt(task, run)!;
    return key === run.keyOf(task) ? [] : [{ key, state: "void" }];
  });
  const repeated = (resume ? run.remaining() : []).flatMap((task) => lateSummaryOf(task, run) ?? [])
    .map(({ key }): JournalLine => ({ key, state: "confirmed" }));
  await journal.append([...reworded, ...lost, ...repeated]);
}

function sightingKey(task: Task, run: Run): string {
  return `saw ${run.keyOf(task)}`;
}

// guard: a write in doubt is held
function mayBeLagging(task: Task, run: Run): boolean {
  const line = lastAttemptAt(task, run);
  if (!line || !isUnsettled(line)) return false;
  // Setting a state again is harmless. But if the forge acknowledged the first write, someone may have undone it.
  if (isTransition(task) || task.step.do === "metadata") return line.state === "done";
  // A draft can be submitted only once, so while it is still there the same submit is safe to send again.
  return line.state === "done" || !line.draft || line.draft !== run.view.draft?.id;
}
