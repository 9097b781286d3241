// The one way in which `apply` writes to the forge. Each kind of write describes itself, and this module keeps the order.
import { wasSkipped } from "../../../core/model/write-outcome.ts";
import type { Write, WriteOutcome } from "../../../forge/ports.ts";
import { UNNAMED_WAIT_MS } from "../../../forge/http/throttling.ts";
import type { JournalLine } from "../../../journal/journal.ts";
import { ThreadplanError } from "../../../lib/errors.ts";
import { phrase, useCase } from "../../../lib/phrase.ts";
import type { Progress } from "../../../lib/progress.ts";
import { throwIfAborted } from "../../../lib/runtime.ts";
import { lineFor } from "./attempts.ts";
import type { Run } from "./run.ts";
import { markSent, markUnfinished, mayHaveHappened, type Task } from "./task.ts";

/** How often in a row a window may start over because checking the lease took a wait or a write. */
const MOST_RESTARTS = 10;

/** A kind of write. `T` is whatever one write is about, such as a task or a comment's id. */
export interface WriteRules<T> {
  /**
   * When the forge is read before the write. A write that nobody else can see, or that is right whatever has changed,
   * needs that only `after-throttling`, or `never`.
   */
  guard: "always" | "after-throttling" | "never";
  /** The write puts something right, so it goes ahead even if the plan has become stale. */
  isCleanup?: boolean;
  /** The tasks whose threads have to be read for these items. Without this, the whole review is read. */
  about?(items: readonly T[]): readonly Task[] | undefined;
  /** Picks the items that follow one guard together. Without this, each item has a guard of its own. */
  window?(waiting: readonly T[]): readonly T[];
  /** Whether to send the item, going by the guard's read. An item that fails this is dropped. */
  precondition?(item: T, window: readonly T[]): boolean;
  progress?(window: readonly T[]): Progress;
  write(item: T): Outgoing;
  /** The forge is read, for the settling time at most, until no write's effect `isAwaited` any more. */
  effect?: { name: string; isAwaited(sent: SentWrite<T>): boolean };
  /** Runs once for each window that was sent, after any such look. */
  afterSend?(sent: readonly SentWrite<T>[]): Promise<void> | void;
  /** Whether the write is still needed and safe to send again. Without this, it is sent only once. */
  mayRepeat?(sent: SentWrite<T>): boolean;
}

export interface Outgoing {
  write: Write;
  /** The journal's lines for this write. Without any, it is recorded under its kind. */
  lines?: Omit<JournalLine, "state">[];
  /** Lines about an earlier write that this one undoes. They stay `sent`, so that a rerun checks that write again. */
  undoes?: Omit<JournalLine, "state">[];
  /** Hears the outcome before anything can stop the run. */
  onOutcome?(outcome: WriteOutcome): void;
}

/** A write that reached the forge, or may have. `sends` counts this one, and leaves out those that were throttled or skipped. */
export interface SentWrite<T> {
  item: T;
  outcome: Exclude<WriteOutcome, { kind: "throttled" }>;
  sends: number;
}

/**
 * Sends a write for each item: it waits for its turn, guards, journals, sends, looks for the effect, and repeats the
 * write where that is safe. A throttled write had no effect, so it simply starts again. Returns each item's last send.
 */
export async function guardedWrite<T>(run: Run, items: readonly T[], kind: WriteRules<T>): Promise<SentWrite<T>[]> {
  const windowOf = (among: Iterable<T>): readonly T[] => kind.window?.([...among]) ?? [...among].slice(0, 1);
  const waiting = new Set(items);
  const lastSends = new Map<T, SentWrite<T>>();
  let wasInterrupted = false;
  let restarts = 0;

  for (let window = windowOf(waiting); window.length > 0; window = windowOf(waiting)) {
    // The pause comes before the guard, so that no time passes between the guard and the write.
    await run.pacer.awaitTurn();
    // guard: a guard follows a throttle wait
    const needsGuard = kind.guard === "always" || (kind.guard === "after-throttling" && wasInterrupted);
    const about = kind.guard === "always" ? kind.about?.(window) : undefined;
    if (needsGuard && !run.token.covers(about)) {
      await run.read(about);
      // What was read can change which items go together, so the window is picked again.
      continue;
    }
    if (!kind.isCleanup) run.requireCurrent();
    const ready = window.filter((item) => kind.precondition?.(item, window) ?? true);
    for (const item of window) if (!ready.includes(item)) waiting.delete(item);
    if (ready.length === 0) continue;

    if (kind.progress) run.setup.runtime.progress(kind.progress(ready));
    const outcomes = await sendWindow(run, ready.map((item) => kind.write(item)));
    wasInterrupted = outcomes.length === 0 || outcomes.some((outcome) => outcome.kind === "throttled");
    restarts = outcomes.length === 0 ? restarts + 1 : 0;
    if (restarts === MOST_RESTARTS) throw run.pacer.gaveUp(UNNAMED_WAIT_MS);
    const sent = outcomes.flatMap((outcome, index): SentWrite<T>[] => {
      const item = ready[index]!;
      const sends = (lastSends.get(item)?.sends ?? 0) + (wasSkipped(outcome) ? 0 : 1);
      return outcome.kind === "throttled" ? [] : [{ item, outcome, sends }];
    });
    if (sent.length === 0) continue;

    const unsent = [...waiting].filter((item) => !sent.some((one) => one.item === item));
    await lookForEffects(run, kind, sent, windowOf(unsent));
    await kind.afterSend?.(sent);
    for (const one of sent) {
      lastSends.set(one.item, one);
      if (!kind.mayRepeat?.(one)) waiting.delete(one.item);
    }
  }
  return [...lastSends.values()];
}

/** The write that carries out a task. Its outcome becomes the task's state. */
export function writeForTask(run: Run, task: Task, write: Write, replaced?: string): Outgoing {
  return {
    write,
    lines: [{ ...lineFor(task, run), before: replaced }],
    onOutcome(outcome): void {
      if (mayHaveHappened(outcome)) markSent(task, outcome);
      else if (outcome.kind === "refused") markUnfinished(task, "refused", outcome.message);
    },
  };
}

/** The look also reads the threads of the `following` window, so that its last read can be that window's guard. */
async function lookForEffects<T>(
  run: Run,
  { effect, about }: WriteRules<T>,
  sent: readonly SentWrite<T>[],
  following: readonly T[],
): Promise<void> {
  const awaited = sent.filter(({ outcome }) => !wasSkipped(outcome));
  // guard: a lost write is looked for
  if (!effect || !awaited.some(effect.isAwaited)) return;
  if (following.length > 0) await run.pacer.awaitTurn();
  const items = [...sent.map(({ item }) => item), ...following];
  await run.lookFor(effect.name, () => !awaited.some(effect.isAwaited), about?.(items));
}

/**
 * Sends a window in as few requests as the forge allows, and returns the outcomes of the writes that left. After
 * throttling, a lost response or a renewal of the lease, the guard is too old, so the rest of the window is not sent.
 */
async function sendWindow(run: Run, window: readonly Outgoing[]): Promise<WriteOutcome[]> {
  const outcomes: WriteOutcome[] = [];
  while (outcomes.length < window.length) {
    const rest = window.slice(outcomes.length);
    const isLeaseWrite = rest[0]!.write.do === "lease";
    if (!isLeaseWrite && !await run.token.runsUninterrupted(() => run.holdLease())) break;
    await run.pacer.awaitTurn();
    outcomes.push(...await sendRequest(run, rest.slice(0, run.batcher.countOf(rest[0]!.write))));
    // guard: a window ends at a wait
    if (outcomes.some(({ kind }) => kind === "throttled" || kind === "unknown")) break;
  }
  return outcomes;
}

async function sendRequest(run: Run, request: readonly Outgoing[]): Promise<WriteOutcome[]> {
  const { forge, journal, file, runtime } = run.setup;
  const linesOf = ({ write, lines = [{ key: write.do }] }: Outgoing, state: JournalLine["state"]): JournalLine[] =>
    lines.map((line) => ({ ...line, state }));
  throwIfAborted(runtime);
  await journal.append(request.flatMap(({ undoes = [] }) => undoes.map((line) => ({ ...line, state: "sent" }))));
  const earlier = request.map((one) => linesOf(one, "void").map((line) => journal.get(line.key) ?? line));
  // guard: a write is journalled before it leaves
  await journal.append(request.flatMap((one) => linesOf(one, "sent")));

  const outcomes = await forge.writer.send(run.view.pull, request.map(({ write }) => write));
  run.noteRequest(request.map(({ write }) => write), outcomes);
  outcomes.forEach((outcome, index) => request[index]!.onOutcome?.(outcome));
  // A refusal of this attempt says nothing about an earlier one, so the journal goes back to what it said before.
  await journal.append(
    outcomes.flatMap((outcome, index) =>
      // guard: a refusal leaves an earlier doubt on record
      mayHaveHappened(outcome) ? linesOf(request[index]!, outcome.kind) : earlier[index]!
    ),
  );

  const rejected = outcomes.find((outcome) => outcome.kind === "refused" && outcome.reason === "credentials");
  if (rejected?.kind === "refused") {
    throw new ThreadplanError("credentials", {
      problem: `The forge refused the token: ${rejected.message}`,
      next: phrase`set a valid token, and run ${useCase("apply", [file])} again`,
    });
  }
  await run.pacer.waitOutThrottling(outcomes);
  return outcomes;
}
