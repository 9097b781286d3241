import { ThreadplanError } from "../errors.ts";
import type { Forge, World, Write, WriteOutcome } from "../forge/ports.ts";
import { type Journal, journalKey, type JournalLine } from "../journal/journal.ts";
import type { Plan, Step } from "../plan/schema.ts";
import type { Session } from "../planning/session.ts";
import type { Conversation } from "../review/model.ts";
import { changesAround } from "./changes.ts";
import { staleError, standingOf, whyStale } from "./guards.ts";
import { Pacer } from "./pacer.ts";
import { bodyOf, type EntryTask, isComplete, settle, type Task, tasksOf } from "./task.ts";
import { readView, refreshView, type View } from "./view.ts";

const FIRST_LOOK_MS = 250;
const LONGEST_LOOK_MS = 5000;
const PRIVATE_WRITES: readonly Write["do"][] = ["open-draft", "stage", "discard-draft"];

export interface RunSetup {
  file: string;
  plan: Plan;
  forge: Forge;
  session: Session;
  journal: Journal;
  world: World;
  resume: boolean;
  paceMs: number;
  settleMs: number;
}

/** A write, and the lines that record it. Without lines of its own it is recorded under its kind. */
export interface Outgoing {
  write: Write;
  lines?: Omit<JournalLine, "state">[];
}

/** `unguarded` is for a caller that reads next itself, and has something to undo even if the plan went stale. */
type AfterWait = "guard" | "unguarded";

/** The state of one apply, and the three things that every kind of step is made of: guard, send and look. */
export class Run {
  readonly setup: RunSetup;
  readonly tasks: Task[];
  view: View;
  /** Whether any request was sent that writes, and whether one may have had an effect that others can see. */
  wrote = false;
  published = false;
  /** One of this run's own writes was read back, so the writes of any earlier run should be visible too. */
  caughtUp = false;
  repaired = 0;
  /** Faults that were found and could not be put right. */
  readonly faults = new Map<Task, string>();
  readonly #pacer: Pacer;
  readonly #byEntry = new Map<string, EntryTask[]>();

  constructor(setup: RunSetup, view: View) {
    this.setup = setup;
    this.view = view;
    this.tasks = tasksOf(setup.plan);
    this.#pacer = new Pacer(setup.paceMs, setup.world, setup.file);
    for (const task of this.entryTasks()) this.#byEntry.set(task.item.entry.key, [...this.siblings(task), task]);
    this.#assess(this.entryTasks());
  }

  entryTasks(): EntryTask[] {
    return this.tasks.filter((task): task is EntryTask => !!task.item);
  }

  pending(...kinds: Step["do"][]): EntryTask[] {
    return this.entryTasks().filter((task) => task.status === "pending" && kinds.includes(task.step.do));
  }

  /** Every task of the same entry, this one included. */
  siblings(task: EntryTask): EntryTask[] {
    return this.#byEntry.get(task.item.entry.key) ?? [];
  }

  /** Only for a task that the last read left pending or complete. */
  conversationOf({ item }: EntryTask): Conversation {
    return this.view.conversations.get(item.observation.id)!;
  }

  bodyOf(task: EntryTask): string {
    const { forge, plan } = this.setup;
    return bodyOf(task, this.conversationOf(task), {
      platform: forge.capabilities.platform,
      finalSha: plan.target.final_sha,
    });
  }

  keyOf({ step, item }: EntryTask): string {
    return journalKey(step.do, item.observation);
  }

  /** Reads the forge again, all of it or the threads of some tasks, and updates what each task still needs. */
  async read(about?: readonly EntryTask[]): Promise<void> {
    const { session, plan: { policy } } = this.setup;
    // Stopping at new feedback anywhere takes reading everything.
    if (about?.every(({ item }) => item.entry.kind === "thread") && policy.drift === "hold") {
      const ids = [...new Set(about.map(({ item }) => item.observation.id))];
      this.view = await refreshView(this.view, ids, session, policy);
      this.#assess(about.flatMap((task) => this.siblings(task)));
    } else {
      this.view = await readView(session, policy);
      this.#assess(this.entryTasks());
    }
  }

  /** Throws if what was last read forbids any further write. */
  requireCurrent(): void {
    const { plan, file } = this.setup;
    const stale = whyStale(plan, this.view.pull);
    if (stale) throw staleError(file, stale);
    const changes = plan.policy.drift === "stop" ? changesAround(plan, this.view) : [];
    if (changes.length > 0) {
      throw staleError(file, "the review has changed, and the plan says to stop at that", changes);
    }
  }

  async guard(about?: readonly EntryTask[]): Promise<void> {
    await this.read(about);
    this.requireCurrent();
  }

  /** Reads until `found` holds or the settling time has passed. One read that finds nothing proves nothing. */
  async lookFor(what: string, found: () => boolean, about?: readonly EntryTask[]): Promise<boolean> {
    const { world: { clock, progress }, settleMs } = this.setup;
    const deadline = clock.now() + settleMs;
    for (let pause = FIRST_LOOK_MS;; pause = Math.min(pause * 2, LONGEST_LOOK_MS)) {
      await this.read(about);
      if (found()) return true;
      const left = deadline - clock.now();
      if (left <= 0) return false;
      if (pause === FIRST_LOOK_MS) progress(`Waiting up to ${Math.ceil(left / 1000)} s for ${what} to show`);
      await clock.sleep(Math.min(pause, left));
    }
  }

  /** Waits for the next turn to write. Callers do this before their guard, so that no pause stands between the two. */
  async awaitTurn(): Promise<void> {
    await this.#pacer.awaitTurn();
  }

  /** Sends one request. If any of it was throttled, waits that out and guards again before it returns. */
  async send(
    outgoing: readonly Outgoing[],
    record?: (outcome: WriteOutcome, index: number) => void,
    afterWait: AfterWait = "guard",
  ): Promise<WriteOutcome[]> {
    const { forge, journal, file } = this.setup;
    const linesOf = ({ write, lines = [{ key: write.do }] }: Outgoing, state: JournalLine["state"]): JournalLine[] =>
      lines.map((line) => ({ ...line, state }));
    await this.awaitTurn();
    const earlier = outgoing.map((one) => linesOf(one, "void").map((line) => journal.get(line.key) ?? line));
    await journal.append(outgoing.flatMap((one) => linesOf(one, "sent")));
    this.wrote = true;
    const outcomes = await forge.writer.send(this.view.pull, outgoing.map(({ write }) => write));
    this.#pacer.note(outcomes);
    outcomes.forEach((outcome, index) => {
      if (mayHaveHappened(outcome) && !PRIVATE_WRITES.includes(outgoing[index]!.write.do)) this.published = true;
      record?.(outcome, index);
    });
    // A refusal says nothing about an earlier attempt, whose doubt has to stay on record.
    await journal.append(
      outcomes.flatMap((outcome, index) =>
        mayHaveHappened(outcome) ? linesOf(outgoing[index]!, outcome.kind) : earlier[index]!
      ),
    );

    const rejected = outcomes.find((outcome) => outcome.kind === "refused" && outcome.reason === "credentials");
    if (rejected?.kind === "refused") {
      throw new ThreadplanError("credentials", {
        problem: `The forge refused the token: ${rejected.message}`,
        next: `set a valid token, and run \`threadplan apply ${file}\` again`,
      });
    }
    if (await this.#pacer.waitOutThrottling(outcomes) && afterWait === "guard") await this.guard();
    return outcomes;
  }

  /** Sends one write for each task, and notes on each what came of it. */
  async sendTasks(
    tasks: readonly EntryTask[],
    writeOf: (task: EntryTask) => Write,
    afterWait?: AfterWait,
  ): Promise<void> {
    const outgoing = tasks.map((task) => ({ write: writeOf(task), lines: [{ key: this.keyOf(task) }] }));
    await this.send(outgoing, (outcome, index) => {
      const task = tasks[index]!;
      if (mayHaveHappened(outcome)) task.sends++;
      task.inFlight = mayHaveHappened(outcome);
      task.acknowledged = outcome.kind === "done";
      if (outcome.kind === "unknown") task.reason = outcome.message;
      if (outcome.kind === "refused") settle(task, "denied", outcome.message);
    }, afterWait);
  }

  /** Records that these tasks were read back as done, or are known to have no effect. */
  async conclude(tasks: readonly EntryTask[], state: "confirmed" | "void"): Promise<void> {
    const { journal } = this.setup;
    const keys = tasks.map((task) => this.keyOf(task)).filter((key) => (journal.get(key)?.state ?? state) !== state);
    await journal.append(keys.map((key) => ({ key, state })));
  }

  #assess(tasks: readonly EntryTask[]): void {
    const { viewer, conversations } = this.view;
    for (const task of tasks) {
      const conversation = conversations.get(task.item.observation.id);
      const standing = standingOf(task.step.do, task.item, { conversation, viewer, policy: this.setup.plan.policy });
      if (standing.kind === "satisfied") {
        Object.assign(task, { status: task.sends > 0 ? "done" : "already", url: standing.url, reason: undefined });
      } else if (isComplete(task)) {
        settle(task, "held", standing.kind === "held" ? standing.reason : "someone undid it during this run");
      } else if (standing.kind === "held" && task.status === "pending" && !task.inFlight) {
        settle(task, "held", standing.reason);
      }
    }
  }
}

export function mayHaveHappened(outcome: WriteOutcome): outcome is Extract<WriteOutcome, { kind: "done" | "unknown" }> {
  return outcome.kind === "done" || outcome.kind === "unknown";
}
