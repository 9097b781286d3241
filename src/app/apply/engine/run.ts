import { hasUnmatchedThread, UNMATCHED } from "../../../core/findings/own-texts.ts";
import { closesLastThread } from "../../../core/model/open-threads.ts";
import type { Conversation } from "../../../core/model/review.ts";
import type { WriteOutcome } from "../../../core/model/write-outcome.ts";
import { bodyOf } from "../../../core/plan/payloads.ts";
import type { Blocker, Plan, Step } from "../../../core/plan/schema.ts";
import { describeStep } from "../../../core/plan/steps.ts";
import type { Item } from "../../../core/triage/replies/replies.ts";
import { label, wakes } from "../../../core/triggers/order.ts";
import type { AutomationRule } from "../../../core/triggers/schema.ts";
import type { Forge, Write } from "../../../forge/ports.ts";
import { type Journal, journalKey, planWideKey } from "../../../journal/journal.ts";
import { groupBy } from "../../../lib/collections.ts";
import type { Message } from "../../../lib/phrase.ts";
import type { Runtime } from "../../../lib/runtime.ts";
import type { Session } from "../../session/session.ts";
import { awaitReportedHead, lookUntil } from "../../session/waiting.ts";
import type { Verified } from "../../verify/schema.ts";
import { changesAround } from "../changes.ts";
import { Batcher } from "./batcher.ts";
import { GuardToken } from "./guard-token.ts";
import { Pacer } from "./pacer.ts";
import { hasTakenEffect, isOutdatedByPush, requireFresh, staleError, type Standing, standingOf } from "./standing.ts";
import {
  carriesText,
  type EntryTask,
  hasEntry,
  isComplete,
  isPending,
  markUnfinished,
  mayHaveHappened,
  type Task,
  tasksOf,
  wasSent,
} from "./task.ts";
import { readView, refreshView, type View } from "./view.ts";

/** Nobody else can see these writes. */
const PRIVATE_WRITES: readonly Write["do"][] = ["open-draft", "stage", "stage-thread", "discard-draft", "lease"];

export interface RunSetup {
  file: string;
  /** Where that file is. */
  path: string;
  plan: Plan;
  forge: Forge;
  session: Session;
  journal: Journal;
  runtime: Runtime;
  /** The final commit, or a commit of the plan on top of it. */
  pushSha: string;
  resume: boolean;
  paceMs: number;
  settleMs: number;
}

/** The state of one `apply`: its tasks, and the forge as last read. Each read brings the tasks' states up to date. */
export class Run {
  readonly setup: RunSetup;
  readonly tasks: readonly Task[];
  readonly token: GuardToken;
  readonly pacer: Pacer;
  /** What stopped the run before its first write, although the plan was not blocked. */
  readonly blockers: Blocker[] = [];
  readonly batcher: Batcher;
  readonly notices: Message[] = [];
  /** The tasks whose garbled text was repaired, and those that went wrong in a way that could not be put right. */
  readonly repaired = new Set<Task>();
  readonly faults = new Map<Task, string>();
  /** Set once a run that was asked to verify has done so. */
  verification?: Verified;
  readonly #byEntry: ReadonlyMap<string, EntryTask[]>;
  #view: View;
  #automations: readonly AutomationRule[];
  #written: "nothing" | "private" | "public" = "nothing";
  #hasCaughtUp = false;
  #condition?: () => void;
  #readFirst?: () => Promise<void>;
  #lease?: { hold(): Promise<void> };

  constructor(setup: RunSetup, view: View, token: GuardToken) {
    this.setup = setup;
    this.tasks = tasksOf(setup.plan);
    this.token = token;
    this.pacer = new Pacer(setup.paceMs, setup.runtime, setup.file);
    this.batcher = new Batcher(setup.forge.capabilities.writesPerRequest);
    this.#byEntry = groupBy(this.entryTasks(), ({ item }) => item.entry.key);
    this.#view = view;
    this.#automations = setup.plan.triggers.automations;
    this.#assess(this.tasks);
  }

  get view(): View {
    return this.#view;
  }

  /** What our writes wake, when the account that applies sends them. */
  get automations(): readonly AutomationRule[] {
    return this.#automations;
  }

  /** The plan with those rules, since the account that applies may wake other automation than the one that planned. */
  get livePlan(): Plan {
    const { plan } = this.setup;
    return { ...plan, triggers: { ...plan.triggers, automations: [...this.automations] } };
  }

  get wrote(): boolean {
    return this.#written !== "nothing";
  }

  /** Whether a write may have had an effect that other people can see. */
  get published(): boolean {
    return this.#written === "public";
  }

  /** Whether a write of this run has been read back. If so, the writes of earlier runs should be visible too. */
  get hasCaughtUp(): boolean {
    return this.#hasCaughtUp;
  }

  noteCaughtUp(): void {
    this.#hasCaughtUp = true;
  }

  noteRequest(writes: readonly Write[], outcomes: readonly WriteOutcome[]): void {
    const isPublic = writes.some((write, index) =>
      mayHaveHappened(outcomes[index]!) && !PRIVATE_WRITES.includes(write.do)
    );
    this.#written = isPublic || this.published ? "public" : "private";
    this.token.useUp();
    this.batcher.note(outcomes);
    this.pacer.note(outcomes, writes[0]?.do === "lease");
  }

  /** Labels each step with what it wakes under these rules. */
  relabel(automations: readonly AutomationRule[]): void {
    this.#automations = automations;
    for (const task of this.tasks) task.step = { ...task.step, covered: undefined, ...label(task.step, automations) };
  }

  /** From now on, every write needs this lease. */
  writeUnder(lease: { hold(): Promise<void> }): void {
    this.#lease = lease;
  }

  /** From now on, `requireCurrent` also calls this, which throws to stop the run. */
  requireAlso(condition: () => void): void {
    this.#condition = condition;
  }

  holdLease(): Promise<void> | undefined {
    return this.#lease?.hold();
  }

  entryTasks(): EntryTask[] {
    return this.tasks.filter(hasEntry);
  }

  pending(...kinds: Step["do"][]): EntryTask[] {
    return this.entryTasks().filter((task) => isPending(task) && kinds.includes(task.step.do));
  }

  /** The tasks that are still pending. The submit is left out, because its state is that of its replies. */
  remaining(): Task[] {
    return this.tasks.filter((task) => isPending(task) && task.step.do !== "submit");
  }

  /** Every task of the same entry, this one included. */
  siblings(task: EntryTask): EntryTask[] {
    return this.#byEntry.get(task.item.entry.key) ?? [];
  }

  /** Call this only for a task that is pending or complete: the conversation of a held one may be gone. */
  conversationOf({ item }: EntryTask): Conversation {
    return this.view.conversations.get(item.observation.id)!;
  }

  bodyOf(task: EntryTask): string {
    const { forge, plan } = this.setup;
    return bodyOf(task.item, task.step.do, this.conversationOf(task), {
      platform: forge.capabilities.platform,
      finalSha: plan.target.final_sha,
    });
  }

  keyOf({ step, item }: Task): string {
    return item
      ? journalKey(step.do, item.observation)
      : planWideKey(describeStep(step) + (step.after ? ` after ${step.after}` : ""), this.setup.plan.target.final_sha);
  }

  /** Whether the resolve that leaves no thread open could merge, or start a review. */
  isLastResolveHeard(): boolean {
    return this.view.pull.autoMerge ||
      wakes(label({ do: "resolve", closesLast: true }, this.automations.filter((row) => row.last_resolve_only)));
  }

  /** Whether no thread would be open after these transitions. */
  closesLastThread(tasks: readonly { step: Pick<Step, "do">; item: Item }[]): boolean {
    const open = [...this.view.conversations.values()].filter(({ thread }) => thread && !thread.resolved);
    return tasks.every(({ step }) => step.do === "resolve") &&
      closesLastThread(open.map(({ id }) => id), tasks.map(({ item }) => item.observation.id));
  }

  /** Until `work` ends, every read starts with `first`, so that a guard covers that too. */
  async readingFirst<T>(first: () => Promise<void>, work: () => Promise<T>): Promise<T> {
    const outer = this.#readFirst;
    if (!outer) this.token.useUp();
    this.#readFirst = first;
    try {
      return await work();
    } finally {
      this.#readFirst = outer;
    }
  }

  /** Reads the threads of the tasks in `about`, or else the whole review, and grants the guard token for what it read. */
  async read(about?: readonly Task[]): Promise<void> {
    const { session, plan } = this.setup;
    this.token.useUp();
    await this.#readFirst?.();
    const threads = about?.filter(hasEntry).filter(({ item }) => item.entry.kind === "thread") ?? [];
    // To stop at new feedback anywhere, or to know which resolve is the last, the whole review has to be read.
    if (threads.length === about?.length && plan.policy.drift === "hold" && !this.isLastResolveHeard()) {
      const ids = new Set(threads.map(({ item }) => item.observation.id));
      this.#view = await refreshView(this.view, [...ids], session, plan);
      const pushes = this.tasks.filter(({ step }) => step.do === "push");
      this.#assess([...threads.flatMap((task) => this.siblings(task)), ...pushes]);
      if (!this.isLastResolveHeard()) return this.token.grant(about);
    }
    this.#view = await readView(session, plan);
    this.#assess(this.tasks);
    this.token.grant();
  }

  /** Throws if the last read shows that the plan is stale. */
  requireCurrent(): void {
    const { plan, file } = this.setup;
    requireFresh(plan, this.view.pull, file);
    this.#condition?.();
    // guard: a strict run stops at a change
    const changes = plan.policy.drift === "stop" ? changesAround(plan, this.view) : [];
    if (changes.length > 0) {
      throw staleError(file, "the review has changed, and the plan says to stop at that", changes);
    }
  }

  async guard(about?: readonly Task[]): Promise<void> {
    await this.read(about);
    this.requireCurrent();
  }

  /** Reads until `isFound` holds. Returns false if the settling time passes first. */
  lookFor(what: string, isFound: () => boolean, about?: readonly Task[]): Promise<boolean> {
    return lookUntil(what, () => this.read(about).then(isFound), this.setup.settleMs, this.setup.runtime);
  }

  async awaitReportedHead(): Promise<void> {
    const { settleMs, runtime } = this.setup;
    await awaitReportedHead(this.view.pull, () => this.read().then(() => this.view.pull), settleMs, runtime);
  }

  /** Call this when a task's write has not shown. Whatever changed while it was in flight now holds it, as it would any other. */
  stopAwaiting(task: Task): void {
    if (task.state.kind !== "in-flight") return;
    task.state = { kind: "waiting" };
    this.#assess([task]);
  }

  /** Records that these tasks were read back as done, or are known to have no effect. */
  async conclude(tasks: readonly Task[], state: "confirmed" | "void"): Promise<void> {
    const { journal } = this.setup;
    const keys = tasks.map((task) => this.keyOf(task)).filter((key) => (journal.get(key)?.state ?? state) !== state);
    await journal.append(keys.map((key) => ({ key, state, before: journal.get(key)?.before })));
  }

  #standingOf(task: Task): Standing {
    const { setup: { plan, journal }, view } = this;
    if (!hasEntry(task)) {
      // If the token cannot read the timeline, only the journal shows that the forge accepted the request.
      const isTaken = task.step.do === "request-review" && !view.requests &&
        ["done", "confirmed"].includes(journal.get(this.keyOf(task))?.state ?? "");
      // guard: a request that was made is not repeated
      return { kind: isTaken || hasTakenEffect(task.step, plan, view) ? "satisfied" : "pending" };
    }
    const conversation = view.conversations.get(task.item.observation.id);
    const standing = standingOf(task.step.do, task.item, { conversation, viewer: view.viewer, policy: plan.policy });
    if (standing.kind !== "pending") return standing;
    if (task.step.do === "finding") {
      const known = new Set(plan.snapshot.map(({ id }) => id));
      const conversations = [...view.conversations.values()];
      if (hasUnmatchedThread(task.item.entry.finding?.tool, known, conversations)) {
        return { kind: "held", reason: UNMATCHED };
      }
    }
    return carriesText(task) && isOutdatedByPush(task.item, plan, view)
      ? { kind: "held", reason: "it says that the fix is not pushed, and it is by now; planning again rewords it" }
      : standing;
  }

  #assess(tasks: readonly Task[]): void {
    for (const task of tasks.filter(({ state }) => state.kind !== "unneeded")) {
      const standing = this.#standingOf(task);
      if (standing.kind === "satisfied") {
        task.state = { kind: wasSent(task) ? "done" : "already", url: standing.url };
        if (!wasSent(task)) task.wasDoneElsewhere = true;
      } else if (isComplete(task)) {
        markUnfinished(
          task,
          "changed",
          standing.kind === "held" ? standing.reason : "someone undid it during this run",
        );
      } else if (standing.kind === "held" && task.state.kind === "waiting") {
        markUnfinished(task, "changed", standing.reason);
      }
    }
  }
}
