// The writes that are public the moment they are sent, apart from the push and the transitions.
import { summonsOf } from "../../../core/plan/payloads.ts";
import type { Step } from "../../../core/plan/schema.ts";
import { replyText } from "../../../core/triage/replies/replies.ts";
import { wakes } from "../../../core/triggers/order.ts";
import type { Write } from "../../../forge/ports.ts";
import type { Progress } from "../../../lib/progress.ts";
import { guardedWrite, type Outgoing, type SentWrite, writeForTask } from "../engine/guarded-write.ts";
import type { Run } from "../engine/run.ts";
import { reactionTarget } from "../engine/standing.ts";
import {
  anchorOf,
  carriesText,
  type EntryTask,
  hasEntry,
  isAcknowledged,
  isComplete,
  isPending,
  lastErrorOf,
  markUnfinished,
  type Task,
  wasSent,
} from "../engine/task.ts";
import { holdIfEarly } from "../engine/trigger-order.ts";
import { type OwnDraft, READS_LAG } from "./draft.ts";

/** How many writes may follow one guard, if they wake nothing. */
const WINDOW = 20;

interface DirectKind {
  label: string;
  /** The write adds something, so a repeat would be a duplicate. It is sent once, and only when reads have caught up. */
  adds?: true;
}

type DirectStep = Exclude<Step["do"], "push" | "submit" | "resolve" | "reopen">;

const DIRECT_KINDS: Readonly<Record<DirectStep, DirectKind>> = {
  "reply": { label: "replies", adds: true },
  "finding": { label: "findings", adds: true },
  "comment": { label: "general comments", adds: true },
  "edit": { label: "edits" },
  "metadata": { label: "title and description" },
  "react": { label: "reactions" },
  "request-review": { label: "review requests", adds: true },
  "command": { label: "bot commands", adds: true },
  "run-workflow": { label: "workflow runs", adds: true },
};

/** Sends tasks of one kind. A write whose response is lost is looked for, and is repeated only if that is harmless. */
export async function publishDirectly(run: Run, own: OwnDraft, tasks: readonly Task[]): Promise<void> {
  const pending = (): Task[] => tasks.filter(isPending);
  const [first] = pending();
  if (!first || holdIfEarly(run, pending())) return;
  const kind = first.step.do as DirectStep;
  const { label, adds } = DIRECT_KINDS[kind];
  if (adds && run.setup.forge.capabilities.batchesReplies && !await own.catchUp(tasks)) return;
  // A request for a review wakes a bot, so it must not be the write that tests whether reads have caught up.
  if (!hasEntry(first) && !run.hasCaughtUp) {
    await run.lookFor("any earlier run's request", () => pending().length === 0);
  }
  // A thread is opened on the diff of the head that the pull request reports.
  if (kind === "finding") await run.awaitReportedHead();

  const isLoud = tasks.some(({ step }) => wakes(step));
  // guard: a window has at most twenty replies
  const size = isLoud || !hasEntry(first) ? 1 : WINDOW;
  // Without a draft, only a public write can show that reads have caught up. It goes alone, so only it can be a repeat.
  // guard: GitLab: the first comment goes alone
  const isProbing = (): boolean => !!(adds && hasEntry(first) && !run.hasCaughtUp);
  const unsent = (): Task[] => pending().filter((task) => !wasSent(task));
  await guardedWrite(run, pending(), {
    // guard: a guard precedes each window of replies
    guard: kind === "react" ? "after-throttling" : "always",
    about: (window) => isLoud ? undefined : window,
    window: (waiting) => waiting.filter(isPending).slice(0, isProbing() ? 1 : size),
    precondition: (task) => !(hasEntry(task) && holdForUnpublishedReply(task, run)) && !holdIfEarly(run, [task]),
    progress(window): Progress {
      const sent = tasks.filter((task) => wasSent(task) || window.includes(task));
      return { kind: "counting", work: kind, done: sent.length, total: new Set([...sent, ...pending()]).size };
    },
    write(task): Outgoing {
      const replaced = hasEntry(task) && kind === "metadata"
        ? run.conversationOf(task).opening.comment.body
        : undefined;
      return writeForTask(run, task, writeOf(kind, task as EntryTask, run), replaced);
    },
    // The writes that the forge acknowledged are read back together, below.
    effect: { name: `the ${label}`, isAwaited: ({ item, outcome }) => outcome.kind === "unknown" && !isComplete(item) },
    async afterSend(sent): Promise<void> {
      const [{ item, outcome }] = sent as [SentWrite<EntryTask>];
      if (isProbing() && outcome.kind === "done") {
        await awaitProbe(run, item, outcome.id, unsent, isLoud ? undefined : [item, ...unsent().slice(0, size)]);
      }
      for (const lost of sent) if (!adds && lost.outcome.kind === "unknown") run.stopAwaiting(lost.item);
      run.requireCurrent();
    },
    // guard: a comment is sent once in a run
    mayRepeat: ({ outcome, sends }) => outcome.kind === "unknown" && sends < (adds || isLoud ? 1 : 2),
  });

  const acknowledged = pending().filter(isAcknowledged);
  if (acknowledged.length > 0) {
    // Pausing first lets this read be the guard of the next write too.
    if (run.remaining().length > acknowledged.length) await run.pacer.awaitTurn();
    await run.lookFor(`the ${label}`, () => acknowledged.every(isComplete));
  }
  await run.conclude(tasks.filter(isComplete), "confirmed");
  for (const task of pending()) {
    const error = lastErrorOf(task);
    markUnfinished(task, "not-seen", `it was sent but has not appeared${error ? ` (${error})` : ""}`);
  }
  run.requireCurrent();
}

/**
 * Waits until a read shows the comment that the first write created. An earlier run's copy of it would show sooner, so
 * the comment is recognised by its id. If it does not show in time, the `unsent` tasks are held.
 */
async function awaitProbe(
  run: Run,
  probe: EntryTask,
  id: string | undefined,
  unsent: () => Task[],
  about?: Task[],
): Promise<void> {
  const isGone = (): boolean => !run.view.conversations.has(probe.item.observation.id);
  const isRead = (): boolean =>
    [...run.view.conversations.values()].some(({ remarks }) => remarks.some(({ comment }) => comment.id === id));
  if (run.remaining().length > 1) await run.pacer.awaitTurn();
  const isOver = await run.lookFor("the first comment", () => isRead() || isGone(), about);
  if (isRead()) run.noteCaughtUp();
  run.requireCurrent();
  for (const task of isOver ? [] : unsent()) markUnfinished(task, "reads-lag", READS_LAG);
}

/** Holds a reaction, resolve or reopen whose reply is not public, because without the reply it would mislead. */
// guard: a reply precedes its resolve
export function holdForUnpublishedReply(task: EntryTask, run: Run): boolean {
  const waits = !carriesText(task) && run.siblings(task).some((other) => carriesText(other) && !isComplete(other));
  if (waits) markUnfinished(task, "waits", "its reply is not published");
  return waits;
}

/** A request for a review, a bot's command and a workflow's run have no entry. */
function writeOf(kind: DirectStep, task: EntryTask, run: Run): Write {
  switch (kind) {
    case "command":
      return { do: "comment", body: summonsOf(task.step.bot) };
    case "request-review":
      return { do: "request-review", reviewer: task.step.reviewer ?? summonsOf(task.step.bot) };
    case "run-workflow":
      return { do: "run-workflow", workflow: task.step.workflow! };
    case "react":
      return { do: "react", comment: reactionTarget(task.item, run.conversationOf(task)).id };
    case "metadata": {
      const field = task.item.observation.id === "title" ? "title" : "description";
      return { do: "metadata", field, value: replyText(task.item.entry)! };
    }
    case "reply":
      return { do: "reply", thread: task.item.observation.id, body: run.bodyOf(task) };
    case "finding": {
      const { branchSha, tipSha } = run.view.pull;
      return { do: "open-thread", sha: branchSha ?? tipSha, ...anchorOf(task), body: run.bodyOf(task) };
    }
    case "comment":
      return { do: "comment", body: run.bodyOf(task) };
    case "edit":
      return { do: "edit", comment: run.conversationOf(task).replies.at(-1)!.comment, body: run.bodyOf(task) };
  }
}
