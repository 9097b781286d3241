import type { Actor, Pull } from "../../../core/model/review.ts";
import type { PullLocation } from "../../ports.ts";
import { type GithubClient, incomplete } from "../client.ts";
import { toActor, toPull } from "./mapping.ts";
import { Pages, type PageSize } from "../pages.ts";
import { labelsQuery, pageQuery, type WantedPages } from "../queries.ts";
import type { FieldPath } from "../responses.ts";
import type {
  ListName,
  WireComment,
  WireConnection,
  WireDraft,
  WireLabel,
  WireLists,
  WirePage,
  WirePull,
  WireThread,
} from "../wire.ts";

export interface ReviewRead {
  pull: Pull;
  viewer: Actor;
  lists: { [Name in ListName]: Pages<WireLists[Name]> };
  /** The threads that were asked for by id and belong to this pull request. */
  named: WireThread[];
  foreign: string[];
  commentsOf(parent: WireThread | WireDraft): WireComment[];
}

const LIST_NAMES: readonly ListName[] = ["threads", "comments", "reviews", "drafts"];
const MOST_ATTEMPTS = 3;

/** Reads the whole review, or only the threads with these ids. A read that a change disturbed starts again. */
export async function readSteadily(
  client: GithubClient,
  address: PullLocation,
  size: PageSize,
  threadIds?: readonly string[],
): Promise<ReviewRead> {
  for (let attempt = 1;; attempt++) {
    const reading = await new ReviewWalk(client, address, size, threadIds).run();
    if (reading) return reading;
    if (attempt === MOST_ATTEMPTS) throw incomplete(address.url, "it kept changing between one page and the next");
    client.progress("The pull request changed while it was read; starting again");
  }
}

/** One pass over every page. Each request repeats the pull request's own fields, so the last one re-reads the head. */
class ReviewWalk {
  readonly #client: GithubClient;
  readonly #address: PullLocation;
  readonly #subject: string;
  readonly #listNames: readonly ListName[];
  readonly #unreadIds: string[];
  readonly #lists: ReviewRead["lists"];
  readonly #nested = new Map<string, { type: WantedPages["more"][number]["type"]; pages: Pages<WireComment> }>();
  readonly #named: WireThread[] = [];
  readonly #foreign: string[] = [];
  readonly #size: PageSize;

  constructor(client: GithubClient, address: PullLocation, size: PageSize, threadIds?: readonly string[]) {
    const subject = address.url;
    this.#client = client;
    this.#address = address;
    this.#subject = subject;
    this.#size = size;
    this.#listNames = threadIds ? [] : LIST_NAMES;
    this.#unreadIds = [...new Set(threadIds)];
    this.#lists = {
      threads: new Pages(subject),
      comments: new Pages(subject),
      reviews: new Pages(subject),
      drafts: new Pages(subject),
    };
  }

  /** Undefined when the pages do not fit together. */
  async run(): Promise<ReviewRead | undefined> {
    let firstTip: string | undefined;
    for (;;) {
      const { wanted, page, absent } = await this.#fetch();
      const { repository, viewer } = page;
      if (!repository?.pullRequest || !viewer) throw incomplete(this.#subject, "the answer lacks the pull request");
      const labels = await this.#labels(repository.pullRequest);
      const pull = toPull(repository.pullRequest, repository, labels, this.#address.origin);
      firstTip ??= pull.tipSha;
      const lostAParent = absent.some(([field]) => field !== "nodes");
      if (pull.tipSha !== firstTip || lostAParent) return undefined;

      for (const { name } of wanted.lists) this.#takeList(name, repository.pullRequest[name]);
      wanted.more.forEach(({ id }, index) => this.#nested.get(id)?.pages.add(page[`more${index}`]?.comments));
      this.#takeNamed(wanted.threadIds, page, absent, pull);

      const { lists, threadIds, more } = this.#wanted();
      if (lists.length + threadIds.length + more.length === 0) return this.#finish(pull, toActor(viewer));
      if (this.#listNames.length > 0) this.#showProgress();
    }
  }

  async #fetch(): Promise<{ wanted: WantedPages; page: WirePage; absent: FieldPath[] }> {
    const { data, absent } = await this.#client.query<WirePage>(
      this.#subject,
      () => pageQuery(this.#address, this.#wanted(), this.#size.value),
      {
        mayBeAbsent: (path) => /^(nodes,\d+|more\d+)$/.test(path.join()),
        lighten: () => this.#size.halve(),
      },
    );
    return { wanted: this.#wanted(), page: data, absent };
  }

  async #labels({ labels }: WirePull): Promise<string[]> {
    const pages = new Pages<WireLabel>(this.#subject);
    pages.add(labels);
    while (pages.hasMore) {
      const { data } = await this.#client.query<WirePage>(
        this.#subject,
        () => labelsQuery(this.#address, pages.cursor),
      );
      pages.add(data.repository?.pullRequest?.labels);
    }
    return pages.items.map(({ name }) => name);
  }

  #wanted(): WantedPages {
    return {
      // guard: GitHub: every page of threads
      // guard: GitHub: every page of general comments
      // guard: GitHub: every page of reviews
      lists: this.#listNames.filter((name) => this.#lists[name].hasMore)
        .map((name) => ({ name, after: this.#lists[name].cursor })),
      threadIds: this.#unreadIds.slice(0, this.#size.value),
      // Each of these is a full page, where most threads hold only a few comments.
      // guard: GitHub: every page within a thread
      more: [...this.#nested].filter(([, { pages }]) => pages.hasMore).slice(0, Math.ceil(this.#size.value / 5))
        .map(([id, { type, pages }]) => ({ id, type, after: pages.cursor })),
    };
  }

  #takeList<Name extends ListName>(name: Name, page: WireConnection<WireLists[ListName]> | undefined): void {
    for (const item of this.#lists[name].add(page as WireConnection<WireLists[Name]> | undefined)) {
      if (name === "threads") this.#nest(item as WireThread, "PullRequestReviewThread");
      if (name === "drafts") this.#nest(item as WireDraft, "PullRequestReview");
    }
  }

  #takeNamed(ids: readonly string[], page: WirePage, absent: readonly FieldPath[], pull: Pull): void {
    this.#unreadIds.splice(0, ids.length);
    ids.forEach((id, index) => {
      const node = page.nodes?.[index];
      if (!node) {
        const isDeleted = absent.some((path) => path[1] === index);
        if (!isDeleted) throw incomplete(this.#subject, "the answer has a gap where a thread should be");
      } else if (node.pullRequest?.id !== pull.id) {
        this.#foreign.push(id);
      } else {
        this.#named.push(node);
        this.#nest(node, "PullRequestReviewThread");
      }
    });
  }

  #nest(parent: WireThread | WireDraft, type: WantedPages["more"][number]["type"]): void {
    const pages = new Pages<WireComment>(this.#subject);
    pages.add(parent.comments);
    this.#nested.set(parent.id, { type, pages });
  }

  #finish(pull: Pull, viewer: Actor): ReviewRead | undefined {
    const collections = [...Object.values(this.#lists), ...[...this.#nested.values()].map(({ pages }) => pages)];
    if (!collections.every(({ isConsistent }) => isConsistent)) return undefined;
    const commentsOf = ({ id }: { id: string }): WireComment[] => this.#nested.get(id)?.pages.items ?? [];
    return { pull, viewer, lists: this.#lists, named: this.#named, foreign: this.#foreign, commentsOf };
  }

  #showProgress(): void {
    const { threads, comments, reviews } = this.#lists;
    this.#client.progress({
      kind: "reading",
      threads: threads.items.length,
      comments: comments.items.length,
      reviews: reviews.items.length,
    });
  }
}
