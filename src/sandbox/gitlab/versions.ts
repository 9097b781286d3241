import { mergeBase } from "../git/history.ts";
import type { Account } from "./accounts.ts";
import type { MergeRequest } from "./merge-request.ts";

export interface DiffRefs {
  base: string;
  start: string;
  head: string;
}

export interface Version extends DiffRefs {
  id: number;
  createdAt: string;
}

/** The diff versions of a merge request. A push becomes one only when GitLab gets round to it. */
export class Versions {
  readonly #mr: MergeRequest;
  readonly #processed: Version[] = [];
  readonly #waiting: { head: string; by: Account; isDue(): boolean }[] = [];
  #current: Version;

  constructor(mr: MergeRequest) {
    this.#mr = mr;
    this.#current = this.#record(mr.head, mr.repository.tip(mr.baseBranch) ?? mr.head);
  }

  /** Oldest first. */
  get all(): readonly Version[] {
    return this.#processed;
  }

  get current(): Version {
    return this.#current;
  }

  refsAt(head: string): DiffRefs {
    return this.#processed.findLast((version) => version.head === head) ?? this.#refs(head, this.#mr.base);
  }

  add(by: Account): void {
    this.#waiting.push({ head: this.#mr.head, by, isDue: this.#mr.world.faults.visibility("head") });
    this.catchUp();
  }

  /** Processes the pushes whose lag is over: each moves the reported head and the diff threads. */
  catchUp(): void {
    const mr = this.#mr;
    for (const { head, by } of this.#waiting.splice(0, this.#waiting.findLastIndex((push) => push.isDue()) + 1)) {
      this.#current = this.#record(head, mr.base);
      for (const thread of mr.threads) thread.follow(by);
      mr.systemNote(by, `added commits up to ${head.slice(0, 8)}`);
    }
  }

  #refs(head: string, start: string): DiffRefs {
    return { head, start, base: mergeBase(this.#mr.repository.git.objects, start, head) ?? start };
  }

  #record(head: string, start: string): Version {
    const { world, repository, number } = this.#mr;
    const version = { ...this.#refs(head, start), id: world.nextId(), createdAt: world.timestamp() };
    this.#processed.push(version);
    repository.git.setRef(`refs/merge-requests/${number}/head`, head);
    return version;
  }
}
