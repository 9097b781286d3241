import { remove } from "../lists.ts";
import type { Account } from "./accounts.ts";
import type { PullRequest } from "./pull-request.ts";

/** GraphQL's names for the reactions, with REST's. */
export const REACTIONS = {
  THUMBS_UP: "+1",
  THUMBS_DOWN: "-1",
  LAUGH: "laugh",
  HOORAY: "hooray",
  CONFUSED: "confused",
  HEART: "heart",
  ROCKET: "rocket",
  EYES: "eyes",
} as const;

export interface Reaction {
  databaseId: number;
  content: keyof typeof REACTIONS;
  by: Account;
}

/** Values to keep when a recorded comment or review is loaded. */
export interface Recorded {
  id?: number;
  nodeId?: string;
  createdAt?: string;
}

/** What reviews, review comments and general comments have in common. */
export abstract class Remark {
  readonly pullRequest: PullRequest;
  readonly databaseId: number;
  readonly id: string;
  readonly author: Account;
  readonly createdAt: string;
  readonly reactions: Reaction[] = [];
  /** False while lagging reads miss it. */
  readonly isVisible: () => boolean;
  body: string;
  lastEdit: { at: string; by: Account } | undefined;
  /** Set it, to `outdated` for example, to hide the remark. */
  minimizedReason: string | undefined;

  constructor(prefix: string, pullRequest: PullRequest, author: Account, body: string, recorded: Recorded) {
    const { world } = pullRequest;
    this.pullRequest = pullRequest;
    this.databaseId = recorded.id ?? world.nextId();
    this.id = recorded.nodeId ?? `${prefix}_${this.databaseId}`;
    this.author = author;
    this.body = body;
    this.createdAt = recorded.createdAt ?? world.timestamp();
    this.isVisible = world.faults.visibility("comments");
    world.nodes.set(this.id, this);
  }

  abstract get url(): string;

  /** Fires this kind of remark's event, unless it is a draft. */
  abstract announce(action: string, actor: Account): void;

  edit(actor: Account, body: string): void {
    if (body === this.body) return;
    this.body = body;
    this.lastEdit = { at: this.pullRequest.world.timestamp(), by: actor };
    this.announce("edited", actor);
  }

  reactionBy(actor: Account, content: Reaction["content"]): Reaction | undefined {
    return this.reactions.find((reaction) => reaction.by === actor && reaction.content === content);
  }

  react(actor: Account, content: Reaction["content"] = "THUMBS_UP"): Reaction {
    const existing = this.reactionBy(actor, content);
    if (existing) return existing;
    const reaction = { databaseId: this.pullRequest.world.nextId(), content, by: actor };
    this.reactions.push(reaction);
    return reaction;
  }
}

export class IssueComment extends Remark {
  constructor(pullRequest: PullRequest, author: Account, body: string, recorded: Recorded) {
    super("IC", pullRequest, author, body, recorded);
  }

  override get url(): string {
    return `${this.pullRequest.url}#issuecomment-${this.databaseId}`;
  }

  override announce(action: string, actor: Account): void {
    this.pullRequest.emit(`issue_comment.${action}`, actor, { subject: this });
  }

  delete(actor: Account = this.author): void {
    this.pullRequest.world.nodes.delete(this.id);
    remove(this.pullRequest.comments, this);
    this.announce("deleted", actor);
  }
}
