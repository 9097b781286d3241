// Keeps the server's log. It compares the sandbox's true state around each write, since not every change fires an event.
import type { LoggedRequest, MergeRequest } from "../../src/sandbox/mod.ts";
import type { Change, Command, Comment, Deed, Request } from "./checker/history.ts";
import type { Scene } from "./scene.ts";

interface Live extends Comment {
  reactions: number;
  isVisible(): boolean;
}

export class Recorder {
  readonly commands: Command[] = [];
  readonly requests: Request[] = [];
  readonly changes: Change[] = [];
  /** What else happened, for a trace and for the totals. */
  readonly notes: { tick: number; kind: string }[] = [];
  /** The command whose requests are arriving. */
  running?: Command;
  readonly #scene: Scene;
  readonly #byIndex = new Map<number, Request>();
  readonly #values = new Map<string, string>();
  readonly #resolved = new Set<string>();
  #comments = new Map<string, Live>();
  #hidden: { change: Change; isVisible(): boolean }[] = [];
  #reviewRequests = 0;
  #reviewed = 0;
  #tick = 0;
  /** The write that landed last, until what it changed is recorded. */
  #cause?: Request;

  constructor(scene: Scene) {
    this.#scene = scene;
    this.#compare();
    scene.sandbox.onLanding(({ index }) => this.lands(index));
  }

  /** What changes next is the work of this request. */
  lands(index: number): void {
    this.flush();
    this.#cause = this.#byIndex.get(index);
  }

  tick(): number {
    this.flush();
    this.#hidden = this.#hidden.filter(({ change, isVisible }) => !(isVisible() && (change.shown = this.#tick + 0.5)));
    return ++this.#tick;
  }

  note(kind: string): void {
    this.notes.push({ tick: ++this.#tick, kind });
  }

  arrived({ index, at, isWrite, operations }: LoggedRequest, command: Command): Request {
    const request = { tick: this.tick(), at, heldMs: this.#scene.clock.now() - at, command, isWrite, operations };
    this.requests.push(request);
    this.#byIndex.set(index, request);
    return request;
  }

  /** Runs something that a person or a bot does. */
  byOthers(act: () => void): void {
    this.flush();
    act();
    this.#compare();
  }

  /** Records what the last write changed, and then `deed` as its consequence. */
  flush(deed?: Deed): void {
    const cause = this.#cause;
    if (cause) this.#compare();
    if (cause && deed) this.#add(deed);
    // One write can wake a bot several times.
    if (!deed) this.#cause = undefined;
  }

  #add(deed: Deed, isVisible?: () => boolean): void {
    const change = { ...deed, tick: ++this.#tick, shown: this.#tick, request: this.#cause };
    this.changes.push(change);
    if (!isVisible || isVisible()) return;
    change.shown = Infinity;
    this.#hidden.push({ change, isVisible });
  }

  #compare(): void {
    const { pr, repo } = this.#scene;
    const before = this.#comments;
    this.#comments = new Map(commentsOn(this.#scene).map((comment) => [comment.id, comment]));
    for (const [id, comment] of this.#comments) {
      const was = before.get(id);
      if (!was || was.isDraft !== comment.isDraft) {
        this.#add({ do: comment.isDraft ? "draft" : "post", comment }, comment.isVisible);
      } else if (was.body !== comment.body) this.#add({ do: "edit", comment, before: was.body }, comment.isVisible);
      if (comment.reactions > (was?.reactions ?? 0)) this.#add({ do: "react", comment });
    }
    for (const [id, comment] of before) if (!this.#comments.has(id)) this.#add({ do: "delete", comment });
    for (const { id, isResolved, resolvedBy } of pr.threads) {
      if (isResolved === this.#resolved.has(id)) continue;
      this.#resolved[isResolved ? "add" : "delete"](id);
      const isAnonymous = resolvedBy?.type === "Bot" && this.#scene.sandbox.switches.botResolverNamed === false;
      this.#add({ do: isResolved ? "resolve" : "reopen", thread: id, isAnonymous });
    }
    const values = { push: repo.tip(pr.branch)!, title: pr.title, description: pr.body, state: pr.state };
    for (const [name, value] of Object.entries(values) as [keyof typeof values, string][]) {
      if (value !== (this.#values.get(name) ?? "OPEN")) this.#add({ do: name, value });
      this.#values.set(name, value);
    }
    for (const { reviewer } of pr.reviewRequests.slice(this.#reviewRequests)) {
      this.#add({ do: "request-review", value: reviewer.login }, this.#scene.sandbox.faults.visibility("comments"));
    }
    this.#reviewRequests = pr.reviewRequests.length;
    const reviewed = [...(pr as unknown as Partial<MergeRequest>).reviewed ?? []];
    for (const { login } of reviewed.slice(this.#reviewed)) this.#add({ do: "reviewer-state", value: login });
    this.#reviewed = reviewed.length;
  }
}

function commentsOn({ scenario, pr }: Scene): Live[] {
  type Remark = Pick<(typeof pr.comments)[number], "databaseId" | "id" | "body" | "isVisible">;
  const live = (remark: Remark & { author: { login: string }; reactions: unknown[] }, more: Partial<Live>): Live => ({
    id: String(remark.databaseId),
    node: remark.id,
    author: remark.author.login,
    body: remark.body,
    isDraft: false,
    reactions: remark.reactions.length,
    isVisible: remark.isVisible,
    ...more,
  });
  if (scenario.forge === "gitlab") {
    const { discussions, draftNotes } = pr as unknown as MergeRequest;
    return [
      ...discussions.flatMap(({ id, comments, isIndividual }) =>
        comments.map((note) => live(note, { thread: isIndividual ? undefined : id, draft: note.draftId?.toString() }))
      ),
      ...draftNotes.map((draft) =>
        live({ ...draft, id: String(draft.id), databaseId: draft.id, reactions: [] }, {
          thread: draft.thread?.id,
          isDraft: true,
        })
      ),
    ];
  }
  return [
    ...pr.comments.map((comment) => live(comment, {})),
    ...pr.reviews.flatMap((review) => {
      const { submission, state } = review;
      const shared = { isDraft: !submission, ...submission && { isVisible: submission.isVisible } };
      return [
        live(review, { ...shared, verdict: state }),
        ...review.comments.map((comment) => live(comment, { ...shared, thread: comment.thread.id })),
      ];
    }),
  ];
}
