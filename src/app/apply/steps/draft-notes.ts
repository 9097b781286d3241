// Where each draft is a note of its own, a publish names no draft: it sends whatever the account has drafted by then.
import { isOwnDraftNote } from "../../../core/model/draft.ts";
import { readMarked } from "../../../core/model/markers/markers.ts";
import type { DraftNote } from "../../../core/model/review.ts";
import { ThreadplanError } from "../../../lib/errors.ts";
import { phrase, useCase } from "../../../lib/phrase.ts";
import { guardedWrite } from "../engine/guarded-write.ts";
import type { Run } from "../engine/run.ts";
import { type EntryTask, forgetSends, isComplete } from "../engine/task.ts";
import { stagingKey } from "./staging.ts";

/** Stands for all the account's draft notes, where a write or a line of the journal names a draft. */
export const NOTES = "draft-notes";
export const PUBLISH_KEY = `submit ${NOTES}`;

const MOST_SENDS = 3;

/** The account's draft notes as last read, and the removal of ours. */
export class DraftNotes {
  /** Why the forge does not list them, if it does not. */
  unavailable?: string;
  readonly #run: Run;
  #listed: readonly DraftNote[] = [];
  /** The ids of the drafts that this run made and that no read has shown yet. */
  readonly #unseen = new Set<string>();
  #isInUse = false;

  constructor(run: Run) {
    this.#run = run;
  }

  /** False on a forge without draft notes, and in a dry run. */
  isInUse(): boolean {
    return this.#isInUse;
  }

  ours(): DraftNote[] {
    return this.#listed.filter(isOwnDraftNote);
  }

  /** The drafts that the person wrote or changed. */
  personal(): DraftNote[] {
    return this.#listed.filter((note) => !isOwnDraftNote(note));
  }

  expect(id: string): void {
    if (!this.#listed.some((note) => note.id === id)) this.#unseen.add(id);
  }

  areAllSeen(): boolean {
    return this.#unseen.size === 0;
  }

  async list(): Promise<void> {
    const answer = await this.#run.setup.forge.reader.readDraftNotes!();
    this.unavailable = Array.isArray(answer) ? undefined : answer.unavailable;
    if (Array.isArray(answer)) this.#listed = answer;
    for (const { id } of this.#listed) this.#unseen.delete(id);
  }

  /** During `work` every read lists the drafts first, so the conversations that it shows are no older than they are. */
  watching<T>(work: () => Promise<T>): Promise<T> {
    return this.#run.readingFirst(() => this.list(), work);
  }

  /** Whether a publish was sent that may have died half way, may still be running, or may yet arrive. */
  // guard: GitLab: a publish in doubt is not repeated
  isPublishInDoubt(): boolean {
    return ["sent", "unknown"].includes(this.#run.setup.journal.get(PUBLISH_KEY)?.state ?? "");
  }

  /** Finds what an earlier run left. Its drafts are kept for this run only if nobody can have sent their publish. */
  async recover(): Promise<void> {
    const { journal, forge } = this.#run.setup;
    this.#isInUse = !!forge.capabilities.hasDraftNotes;
    if (!this.#isInUse) return;
    await this.list().catch((error) => {
      // Direct replies need no drafts, so a server that cannot list them stops only a run that may have left some.
      if (!(error instanceof ThreadplanError) || error.code !== "forge" || this.#openKeys().length > 0) throw error;
      this.unavailable = "it fails to list them";
    });
    const isUnknown = ({ thread = "" }: DraftNote): boolean =>
      (journal.get(stagingKey(NOTES, thread))?.state ?? "void") === "void";
    // guard: GitLab: drafts that the journal does not know are not published
    if (this.ours().some(isUnknown)) await journal.append([{ key: PUBLISH_KEY, state: "unknown" }]);
    if (this.isPublishInDoubt()) await this.withdrawAll();
  }

  /** Deletes these drafts of ours, and waits until a read shows that. */
  async withdraw(ids: readonly string[]): Promise<void> {
    if (ids.length === 0) return;
    const run = this.#run;
    await this.watching(async () => {
      await guardedWrite(run, ids, {
        guard: "always",
        isCleanup: true,
        about: () => [],
        // guard: GitLab: a draft that the person changed is not deleted
        precondition: (id) => !this.personal().some((note) => note.id === id),
        progress: ([first]) => ({
          kind: "counting",
          work: "remove-draft",
          done: ids.indexOf(first!) + 1,
          total: ids.length,
        }),
        write: (id) => ({ write: { do: "discard-draft", draft: id } }),
        mayRepeat: ({ outcome, sends }) => outcome.kind === "unknown" && sends < MOST_SENDS,
      });
      for (const id of ids) this.#unseen.delete(id);
      await run.lookFor("the removal of the drafts", () => !this.ours().some(({ id }) => ids.includes(id)));
    });
  }

  /**
   * Deletes all our drafts. A publish that has not begun by then finds nothing of ours to send. `hasPublishEnded` says
   * that the forge itself reported its failure.
   */
  async withdrawAll(hasPublishEnded: boolean = false): Promise<void> {
    const found = this.ours();
    await this.withdraw([...found.map(({ id }) => id), ...this.#unseen]);
    const left = new Set(this.#listed.map(({ id }) => id));
    const threads = new Set(found.filter(({ id }) => !left.has(id)).map(({ thread }) => thread));
    if (this.isPublishInDoubt()) await this.#outwaitPublish(threads, hasPublishEnded);
  }

  /** Removes our drafts, which the person's next review would publish. Once none is left, the journal forgets them. */
  // guard: GitLab: no draft of ours is left behind
  async tidy(): Promise<void> {
    if (!this.#isInUse) return;
    const run = this.#run;
    if (run.wrote && !this.unavailable) await this.list();
    await this.withdrawAll();
    for (const { body, thread = "" } of this.personal()) {
      const repeated = readMarked(body).length > 0 && run.view.conversations.get(thread)?.replies.at(-1);
      if (repeated) run.notices.push(`Your draft at ${repeated.comment.url} repeats a posted reply; delete it there.`);
    }
    if (this.ours().length > 0) return this.warnOfLeftovers();
    await run.setup.journal.append(this.#openKeys().map((key) => ({ key, state: "void" })));
  }

  /** Says so if the journal or the last read knows of drafts of ours. */
  warnOfLeftovers(): void {
    const { notices, setup: { file }, view: { pull } } = this.#run;
    if (!this.#isInUse || this.ours().length + this.#openKeys().length === 0) return;
    const cure = phrase`Run ${useCase("apply", [file])} again, or delete them there`;
    notices.push(phrase`Draft replies may be left at ${pull.url}, and your next review would publish them. ${cure}.`);
  }

  /** The journal's keys for the drafts and the publish that it does not know to be over. */
  #openKeys(): string[] {
    const { journal, plan } = this.#run.setup;
    const keys = [PUBLISH_KEY, ...plan.snapshot.map(({ id }) => stagingKey(NOTES, id))];
    return keys.filter((key) => (journal.get(key)?.state ?? "void") !== "void");
  }

  /**
   * A publish that had begun goes on without its drafts, so this waits until a whole settling time brings no further
   * reply to these threads. It may only have stalled, so the missing replies are safe to send only if it `hasEnded`.
   */
  async #outwaitPublish(threads: ReadonlySet<string | undefined>, hasEnded: boolean): Promise<void> {
    const run = this.#run;
    const missing = (): EntryTask[] =>
      run.entryTasks().filter((task) =>
        task.step.do === "reply" && threads.has(task.item.observation.id) && !isComplete(task)
      );
    for (let before = Infinity; missing().length > 0 && missing().length < before;) {
      before = missing().length;
      await run.lookFor("the replies of an unfinished publish", () => missing().length === 0);
    }
    // guard: GitLab: the replies of a publish that may go on are not sent again
    if (!hasEnded) return;
    const unpublished = missing().filter((task) => run.setup.journal.get(run.keyOf(task))?.draft === NOTES);
    await run.conclude(unpublished, "void");
    for (const task of unpublished) {
      forgetSends(task);
      run.stopAwaiting(task);
    }
  }
}
