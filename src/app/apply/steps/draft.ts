import { holdsOwnWords } from "../../../core/model/draft.ts";
import type { Draft } from "../../../core/model/review.ts";
import { ThreadplanError } from "../../../lib/errors.ts";
import { option, phrase, useCase } from "../../../lib/phrase.ts";
import { guardedWrite, type SentWrite } from "../engine/guarded-write.ts";
import type { Run } from "../engine/run.ts";
import { isPending, markUnfinished, type Task } from "../engine/task.ts";
import { requireNoPersonalDraft } from "../preflight/preflight.ts";

const MOST_SENDS = 3;

export const READS_LAG = phrase`reads lag too far behind to rule out an earlier copy; apply again, or raise ${
  option("settleMs")
}`;

/** The pending review in which replies wait, unseen by anyone else, until one submit publishes them all. */
export class OwnDraft {
  readonly #run: Run;
  /** Drafts that are gone, though a lagging read may still show them. */
  readonly #gone = new Set<string>();
  #opened?: string;

  constructor(run: Run) {
    this.#run = run;
  }

  /** The draft that the last read showed, unless we know that it is gone. */
  visible(): Draft | undefined {
    const { draft } = this.#run.view;
    return draft && !this.#gone.has(draft.id) ? draft : undefined;
  }

  /** Whether this run opened the draft, and so knows everything that was sent to it. */
  isNew(): boolean {
    return this.#opened !== undefined;
  }

  forget(id: string): void {
    this.#gone.add(id);
    if (id === this.#opened) this.#opened = undefined;
  }

  /** Returns the id of a draft that holds none of the person's own words.  That may be one that already exists. */
  async open(): Promise<string> {
    const run = this.#run;
    const current = (): string | undefined => {
      requireNoPersonalDraft(run);
      return this.#opened ?? this.visible()?.id;
    };
    const mayExist = ({ outcome }: SentWrite<unknown>): boolean =>
      outcome.kind === "unknown" || (outcome.kind === "refused" && outcome.reason === "draft-exists");
    const [last] = await guardedWrite(run, current() ? [] : [run.view.pull.tipSha], {
      guard: "after-throttling",
      precondition: () => !current(),
      write: () => ({ write: { do: "open-draft", sha: run.view.pull.tipSha } }),
      effect: { name: "the draft review", isAwaited: (sent) => mayExist(sent) && !this.visible() },
      afterSend: () => run.requireCurrent(),
      // An account has one draft at most, so a repeat cannot open a second one.
      mayRepeat: (sent) => mayExist(sent) && !this.visible() && sent.sends < MOST_SENDS,
    });
    const outcome = last?.outcome;
    if (outcome?.kind === "done") this.#opened = outcome.id;
    const id = current();
    if (id) return id;
    const isForbidden = outcome?.kind === "refused" && outcome.reason === "forbidden";
    throw this.#cannot(
      isForbidden ? "credentials" : "forge",
      outcome && "message" in outcome ? outcome.message : "no answer",
    );
  }

  /** Discards a draft, unless a fresh read shows that the person has written in it. */
  async discard(id: string): Promise<void> {
    const run = this.#run;
    const [last] = await guardedWrite(run, [id], {
      guard: "always",
      isCleanup: true,
      precondition: () => {
        const draft = this.visible();
        // guard: a person's draft is not discarded
        return !(draft?.id === id && holdsOwnWords(draft));
      },
      write: () => ({ write: { do: "discard-draft", draft: id } }),
      mayRepeat: ({ outcome, sends }) => outcome.kind === "unknown" && sends < MOST_SENDS,
    });
    if (!last || last.outcome.kind === "unknown") return;
    // Now that the draft is gone, a submit of it whose response was lost can no longer publish anything.
    const { journal } = run.setup;
    if (last.outcome.kind === "done") await journal.append(journal.sentIn(id).map((key) => ({ key, state: "void" })));
    this.forget(id);
  }

  /** Discards our draft, if one is left. It would block the person's own reviews, or be submitted with one of them. */
  async tidy(): Promise<void> {
    const draft = this.visible();
    const isOurs = !!draft?.comments.length || !!this.#run.setup.journal.get("open-draft");
    const id = this.#opened ?? (isOurs ? draft?.id : undefined);
    if (id) await this.discard(id);
  }

  /**
   * Opens an empty draft and waits until a read shows it, which suggests that an earlier run's writes show too.
   * Without this, a rerun that has no journal could repeat a general comment that is still invisible.
   * If the draft does not show in time, the `waiting` tasks are held.
   */
  // guard: GitHub: reads catch up before a comment
  async catchUp(waiting: readonly Task[]): Promise<boolean> {
    const run = this.#run;
    if (run.hasCaughtUp) return true;
    requireNoPersonalDraft(run);
    const old = this.visible();
    if (old) await this.discard(old.id);
    run.requireCurrent();
    const id = await this.open();
    if (await run.lookFor("the draft review", () => this.visible()?.id === id)) run.noteCaughtUp();
    await this.discard(id);
    run.requireCurrent();
    for (const task of run.hasCaughtUp ? [] : waiting.filter(isPending)) {
      markUnfinished(task, "reads-lag", READS_LAG);
    }
    return run.hasCaughtUp;
  }

  #cannot(code: "forge" | "credentials", why: string): ThreadplanError {
    const { view: { pull }, setup: { file } } = this.#run;
    const remedy = code === "credentials"
      ? `use a token that may write to ${pull.locked ? "locked " : ""}pull requests, and `
      : "";
    return new ThreadplanError(code, {
      problem: `Cannot start a review on ${pull.url}: ${why}`,
      next: phrase`${remedy}run ${useCase("apply", [file])} again`,
    });
  }
}
