// What we assume of GitHub's pending reviews.
import type { GitHubScratch, Nodes } from "./github.ts";
import { outcome, required } from "./graphql.ts";
import { awaited, fired, poll, type Probes } from "./probe.ts";
import { readableThread } from "./shared-probes.ts";

const THREAD = "PullRequestReviewThread";
const [SUBMITTED, CREATED] = ["pull_request_review.submitted", "pull_request_review_comment.created"];

export const DRAFT_PROBES: Probes<GitHubScratch> = {
  async "draft-silent"(hub, { eventsOf }) {
    const thread = await hub.thread("For a draft that is discarded.");
    return fired(
      await eventsOf(async () => {
        const draft = await hub.draft();
        await hub.stage(draft, thread, "Never published.");
        await hub.discard(draft);
      }),
    );
  },

  async "draft-readable"(hub) {
    const [thread, draft] = [await hub.thread("For a draft to be read."), await hub.draft()];
    await hub.stage(draft, thread, "Never published.");
    const found = await poll(hub, async () => (await hub.drafts()).find(({ comments }) => comments.nodes.length > 0));
    if (!found?.viewerDidAuthor || found.comments.nodes[0]!.state !== "PENDING") return { holds: false };
    await hub.discard(draft);
    return { holds: (await hub.readThread(thread))?.bodies.length === 1 };
  },

  async "one-draft"(hub) {
    await hub.draft();
    const { refusal } = await hub.graphql.tryMutation("addPullRequestReview", { pullRequestId: hub.pullId });
    return { holds: /one pending review/i.test(refusal ?? ""), seen: `a second one ${outcome(refusal)}` };
  },

  async "submit-once"(hub) {
    const [thread, draft] = [await hub.thread("For a review that is submitted twice."), await hub.draft()];
    await hub.stage(draft, thread, "Published once.");
    await hub.submit(draft);
    const input = { pullRequestReviewId: draft, event: "COMMENT" };
    const { refusal } = await hub.graphql.tryMutation("submitPullRequestReview", input);
    return { holds: refusal !== undefined, seen: `a second submit ${outcome(refusal)}` };
  },

  async "submit-together"(hub) {
    const { threads, draft } = await stageTwo(hub);
    await hub.submit(draft);
    type Wire = { nodes: { comments: Nodes<{ state: string }> }[] };
    const query =
      `query($ids: [ID!]!) { nodes(ids: $ids) { ... on ${THREAD} { comments(first: 5) { nodes { state } } } } }`;
    const replies = await awaited(
      hub,
      "a reply",
      async () =>
        required(await hub.graphql.attempt<Wire>(query, { ids: threads })).nodes
          .filter(({ comments }) => comments.nodes[1]?.state === "SUBMITTED").length,
    );
    return { holds: replies === 2, seen: `the first read with any reply had ${replies} of 2` };
  },

  async "submit-events"(hub, { eventsOf }) {
    const { draft } = await stageTwo(hub);
    const events = await eventsOf(() => hub.submit(draft));
    const { holds } = fired(
      events.filter((name) => name !== "pull_request_review.edited"),
      SUBMITTED,
      CREATED,
      CREATED,
    );
    return { ...fired(events), holds };
  },

  async "lone-reply"(hub, { eventsOf }) {
    const thread = await hub.thread("For a reply outside a draft.");
    return fired(await eventsOf(() => hub.stage(undefined, thread, "Published at once.")), SUBMITTED, CREATED);
  },
};

async function stageTwo(hub: GitHubScratch): Promise<{ threads: string[]; draft: string }> {
  const threads = [await readableThread(hub), await readableThread(hub)];
  const draft = await hub.draft();
  for (const thread of threads) await hub.stage(draft, thread, "One of two replies.");
  return { threads, draft };
}
