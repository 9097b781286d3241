import { remove } from "../lists.ts";
import type { Account } from "./accounts.ts";
import type { PullRequest, ReviewOptions } from "./pull-request.ts";
import { type Recorded, Remark } from "./remark.ts";
import { ReviewComment, Thread, type ThreadOptions } from "./thread.ts";

export type SubmittedState = "COMMENTED" | "APPROVED" | "CHANGES_REQUESTED" | "DISMISSED";

export class Review extends Remark {
  readonly commit: string;
  readonly comments: ReviewComment[] = [];
  state: SubmittedState | "PENDING" = "PENDING";
  /** While the submission is not visible, lagging reads still show the draft. */
  submission: { at: string; isVisible(): boolean } | undefined;

  constructor(pullRequest: PullRequest, author: Account, options: ReviewOptions) {
    super("PRR", pullRequest, author, options.body ?? "", options);
    this.commit = options.commit ?? pullRequest.head;
  }

  override get url(): string {
    return `${this.pullRequest.url}#pullrequestreview-${this.databaseId}`;
  }

  override announce(action: string, actor: Account): void {
    if (this.state !== "PENDING") this.pullRequest.emit(`pull_request_review.${action}`, actor, { subject: this });
  }

  thread(options: ThreadOptions): Thread {
    const thread = new Thread(this.pullRequest, { ...options, commit: options.commit ?? this.commit });
    this.pullRequest.allThreads.push(thread);
    this.reply(thread, options.body, options);
    return thread;
  }

  reply(thread: Thread, body: string, recorded: Recorded = {}): ReviewComment {
    const comment = new ReviewComment(thread, this, body, recorded);
    thread.allComments.push(comment);
    this.comments.push(comment);
    comment.announce("created", this.author);
    return comment;
  }

  /** Publishes the review and all its comments at once. */
  submit(state: SubmittedState = "COMMENTED"): this {
    const { world } = this.pullRequest;
    this.state = state;
    this.submission = { at: world.timestamp(), isVisible: world.faults.visibility("comments") };
    world.notifications++;
    this.pullRequest.awaitedReviewers.delete(this.author);
    world.events.atomically(() => {
      this.announce("submitted", this.author);
      if (world.switches.submitFiresEdited) this.announce("edited", this.author);
      for (const comment of this.comments) {
        if (world.switches.publishingReorders) {
          remove(comment.thread.allComments, comment);
          comment.thread.allComments.push(comment);
        }
        comment.announce("created", this.author);
        if (world.switches.replyReopensThread) comment.thread.reopen(this.author);
      }
    });
    return this;
  }

  dismiss(actor: Account): void {
    this.state = "DISMISSED";
    this.announce("dismissed", actor);
  }

  /** Discards the review with its comments. */
  delete(): void {
    for (const comment of [...this.comments]) comment.delete();
    this.pullRequest.world.nodes.delete(this.id);
    remove(this.pullRequest.reviews, this);
  }
}
