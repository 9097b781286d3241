import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { eventNames, setup } from "./setup.ts";

const COPILOT = "copilot-pull-request-reviewer";
const ask = (api, ...reviewers) => api.rest("POST", "/pulls/1/requested_reviewers", { reviewers });

for (const isOn of [false, true]) {
  test(`Copilot is requested by its full login (switches ${isOn ? "on" : "off"})`, async (t) => {
    const switches = { copilotAliasWorks: isOn, copilotListedAsRequested: isOn, repeatedRequestIsSilent: isOn };
    const { sandbox, api, pr } = await setup(t, { switches });
    assertEquals((await ask(api, COPILOT)).status, 422);
    assertEquals([(await ask(api, "Copilot")).status, pr.reviewRequests.length], [201, isOn ? 1 : 0]);
    const { body } = await ask(api, `${COPILOT}[bot]`);
    assertEquals(body.requested_reviewers.map(({ login }) => login), isOn ? ["Copilot"] : []);
    assertEquals(eventNames(sandbox), ["pull_request.review_requested"]);
    pr.review(sandbox.bot(COPILOT), { body: "Reviewed" });
    await ask(api, `${COPILOT}[bot]`);
    assertEquals(pr.reviewRequests.map(({ reviewer }) => reviewer.login), [COPILOT, COPILOT]);
  });

  test(`the timeline orders commits, force-pushes and requests (count ignores types: ${isOn})`, async (t) => {
    const { api, pr, author, reviewer } = await setup(t, { switches: { timelineCountIgnoresTypes: isOn } });
    const rewritten = pr.forcePush();
    pr.requestReview(author, reviewer);
    const last = pr.push({ "a.txt": "a\n" });
    const { all, some } = await api.pull(`
      some: timelineItems(first: 9, itemTypes: [REVIEW_REQUESTED_EVENT]) { totalCount }
      all: timelineItems(last: 9, itemTypes: [REVIEW_REQUESTED_EVENT, PULL_REQUEST_COMMIT, HEAD_REF_FORCE_PUSHED_EVENT]) {
        nodes {
          ... on PullRequestCommit { commit { oid } }
          ... on HeadRefForcePushedEvent { afterCommit { oid } }
          ... on ReviewRequestedEvent { requestedReviewer { ... on User { login } } }
        }
      }`);
    assertEquals(all.nodes, [
      { commit: { oid: rewritten } },
      { afterCommit: { oid: rewritten } },
      { requestedReviewer: { login: "reviewer" } },
      { commit: { oid: last } },
    ]);
    assertEquals(some.totalCount, isOn ? 4 : 1);
  });
}

test("a request needs permission, and names only collaborators other than the author", async (t) => {
  const { api, as, author, reviewer, repo, pr } = await setup(t);
  assertEquals((await ask(as(author, { pullRequests: "read" }), "acme")).status, 403);
  assertEquals((await ask(as(reviewer), "acme")).status, 403);
  for (const login of ["pr-author", "reviewer"]) assertEquals((await ask(api, "acme", login)).status, 422);
  assertEquals(pr.reviewRequests, []);
  repo.grant(reviewer, "read");
  assertEquals((await ask(api, "reviewer")).body.requested_reviewers.map(({ login }) => login), ["reviewer"]);
});
