import { randomUUID } from "node:crypto";
import { nounAt } from "../../../core/model/noun.ts";
import type { HeldLease, Lease } from "../../../forge/ports.ts";
import { isUnsettled } from "../../../journal/journal.ts";
import { ThreadplanError } from "../../../lib/errors.ts";
import { option, phrase, useCase } from "../../../lib/phrase.ts";
import { lastAttemptAt } from "./attempts.ts";
import { guardedWrite } from "./guarded-write.ts";
import type { Run } from "./run.ts";
import { isComplete, isTransition } from "./task.ts";

const TERM_MS = 10 * 60_000;
// Longer than any one request may take, so the lease cannot run out under a write.
const RENEW_BELOW_MS = 5 * 60_000;
const MOST_SENDS = 3;

/** Excludes applies on other machines that also take the lease. The forge itself stops nobody. */
export class Leaseholder {
  readonly #run: Run;
  readonly #nonce = randomUUID();
  #held?: HeldLease;
  #wasTaken = false;

  constructor(run: Run) {
    this.#run = run;
  }

  /** Throws unless this run may write. A lease that was lost is never taken again. */
  hold(): Promise<void> {
    return this.#wasTaken ? this.#requireHeld() : this.#acquire();
  }

  /** Takes a lease that is free, has expired, or belongs to a dead run of this machine. */
  async #acquire(): Promise<void> {
    const { file, runtime: { clock }, forge } = this.#run.setup;
    const found = await forge.reader.readLease();
    const isTaken = found?.lease && found.lease.expires > clock.now() && !this.#isFromHere(found);
    if (!isTaken) await this.#swap(found, this.#term());
    this.#wasTaken = !!this.#held;
    if (this.#wasTaken) return;
    const holder = (isTaken ? found : await forge.reader.readLease())?.lease;
    const noun = nounAt(this.#run.view.pull.url);
    throw new ThreadplanError("blocked", {
      problem: holder
        ? `${holder.holder} holds the lease on this ${noun}, until ${new Date(holder.expires).toISOString()}`
        : `The lease on this ${noun} could not be taken`,
      next: phrase`run ${
        useCase("apply", [file], { lease: true })
      } again once that run has ended, or its lease has expired`,
    });
  }

  /** Also clears what a killed run of this machine left. A lease that cannot be released is reported, and expires. */
  async release(): Promise<void> {
    const run = this.#run;
    try {
      const found = await run.setup.forge.reader.readLease();
      if (!found || !this.#isFromHere(found)) return;
      // Another machine has no journal of these writes, so it would send them again.
      if (hasUnconfirmedWrites(run)) return this.#keep(found.lease!);
      if (await this.#swap(found, undefined)) return;
    } catch (error) {
      if (!(error instanceof ThreadplanError)) throw error;
    }
    if (this.#held) run.notices.push(`The lease could not be released. It expires within ${TERM_MS / 60_000} minutes.`);
  }

  #keep({ expires }: Lease): void {
    if (expires <= this.#run.setup.runtime.clock.now()) return;
    this.#run.notices.push(
      `The lease is kept until ${new Date(expires).toISOString()}, because another machine could repeat the writes ` +
        "that have not shown yet. A rerun on this machine takes it over.",
    );
  }

  // guard: the lease is still held at each write
  async #requireHeld(): Promise<void> {
    const { file, forge, runtime: { clock } } = this.#run.setup;
    const found = await forge.reader.readLease();
    const lease = found?.lease?.nonce === this.#nonce ? found.lease : undefined;
    if (lease && (lease.expires - clock.now() > RENEW_BELOW_MS || await this.#swap(found, this.#term()))) return;
    this.#held = undefined;
    throw new ThreadplanError("stale", {
      problem: `The lease was lost${
        found?.lease && !lease ? ` to ${found.lease.holder}` : ""
      }, so this run may write no more`,
      next: phrase`let the other run finish, then run ${
        useCase("apply", [file], { lease: true })
      }; it sends only what is missing`,
    });
  }

  /** Replaces the lease if it is still `from`. No forge documents its answer to a mismatch, so the result is read back. */
  async #swap(from: HeldLease | undefined, lease: Lease | undefined): Promise<boolean> {
    let now = from;
    const isUnchanged = (): boolean => now?.revision === from?.revision;
    await guardedWrite(this.#run, [lease], {
      guard: "never",
      isCleanup: true,
      write: () => ({
        write: { do: "lease", expected: from?.revision, lease },
        lines: [{ key: `lease ${this.#nonce}` }],
      }),
      afterSend: async ([sent]) => {
        const { outcome } = sent!;
        if (outcome.kind === "refused" && outcome.reason === "forbidden") throw this.#forbidden(outcome.message);
        now = await this.#run.setup.forge.reader.readLease();
      },
      mayRepeat: ({ sends }) => isUnchanged() && sends < MOST_SENDS,
    });
    if (isUnchanged()) return false;
    const isOurs = now?.lease?.nonce === this.#nonce;
    this.#held = isOurs ? now : undefined;
    return lease ? isOurs : !isOurs;
  }

  /** A lease in our journal was taken on this machine. We hold the local lock, so no other run that took it is alive. */
  #isFromHere({ lease }: HeldLease): boolean {
    return !!lease && !!this.#run.setup.journal.get(`lease ${lease.nonce}`);
  }

  #term(): Lease {
    const { view, setup: { runtime } } = this.#run;
    return { holder: view.viewer.login, nonce: this.#nonce, expires: runtime.clock.now() + TERM_MS };
  }

  #forbidden(why: string): ThreadplanError {
    const { forge: { capabilities }, file } = this.#run.setup;
    return new ThreadplanError("credentials", {
      problem:
        `This token may not write the lease, which takes ${capabilities.resolvePermission} on the base repository: ${why}`,
      next: phrase`use such a token, or run ${useCase("apply", [file], { lease: false })} without ${option("lease")}`,
    });
  }
}

/** Whether this run or an earlier one sent something that has not shown, and that a repeat would double. */
function hasUnconfirmedWrites(run: Run): boolean {
  return run.tasks.some((task) => {
    const isRepeatable = isTransition(task) || ["push", "edit", "react", "metadata"].includes(task.step.do);
    return !isRepeatable && !isComplete(task) && isUnsettled(lastAttemptAt(task, run));
  });
}
