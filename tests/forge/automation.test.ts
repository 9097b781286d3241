import { assertEquals, assertStringIncludes } from "@std/assert";
import { test } from "node:test";
import { failsWith, jsonResponse, onSandbox, onStub } from "./setup.ts";

const words = (outcomes) => outcomes.map(({ kind, reason }) => reason ?? kind);
const SHOP = { repository: { name: "acme/shop" }, baseRef: "release/#1" };

test("a pull request carries its lagging head, the default branch, every label and its conflicts", async (t) => {
  const { sandbox, repo, pull, reader } = await onSandbox(t);
  const read = async () => (await reader.readThreads([])).pull;
  const reportedSha = pull.head;
  sandbox.faults.lag = { ms: 60_000, only: "head" };
  pull.push({ "cart.ts": "new\n" });
  pull.labels = Array.from({ length: 101 }, (_, index) => `label ${index}`);
  const seen = await read();
  assertEquals([seen.reportedSha, seen.tipSha, seen.labels], [reportedSha, pull.head, pull.labels]);
  assertEquals([seen.defaultRef, seen.defaultSha], ["main", repo.tip("main")]);
  for (const [mergeable, conflicts] of [["MERGEABLE", false], ["CONFLICTING", true], ["UNKNOWN", undefined]]) {
    pull.mergeable = mergeable;
    assertEquals((await read()).conflicts, conflicts);
  }
});

test("disabled workflows and the base branch's Copilot rules are read from every page", async (t) => {
  const { repo, reader } = await onSandbox(t);
  const paths = Array.from({ length: 101 }, (_, index) => `.github/workflows/${1000 + index}.yml`);
  repo.commit("main", Object.fromEntries(paths.map((path) => [path, "on: push\n"])));
  repo.disableWorkflow(paths[0], "disabled_inactivity");
  repo.disableWorkflow(paths[1], "deleted");
  repo.disableWorkflow(paths[100]);
  const type = "copilot_code_review";
  repo.rules = [
    { type },
    ...Array(100).fill({ type: "deletion" }),
    { type, parameters: { review_on_push: true } },
    { type, parameters: { review_draft_pull_requests: true }, branches: ["discount"] },
  ];
  assertEquals(await reader.readAutomationSettings((await reader.readReview()).pull), {
    disabledWorkflows: [paths[0], paths[100]],
    copilotRules: [{ onPush: false, onDrafts: false }, { onPush: true, onDrafts: false }],
  });
});

test("a setting that the token may not read is unavailable, and any other failure is an error", async () => {
  const { reader, requests } = await onStub((_, index) => jsonResponse({ message: "No" }, [403, 404][index] ?? 500));
  assertEquals(await reader.readAutomationSettings(SHOP), {
    disabledWorkflows: { unavailable: "HTTP 403: No" },
    copilotRules: { unavailable: "HTTP 404: No" },
  });
  assertStringIncludes(requests[1].url, "/rules/branches/release%2F%231?");
  await failsWith("forge", () => reader.readAutomationSettings(SHOP));
});

for (const timelineCountIgnoresTypes of [false, true]) {
  test(`review requests add up, each with the head of its time (count ignores types: ${timelineCountIgnoresTypes})`, async (t) => {
    const { repo, pull, reviewer, reader, writer } = await onSandbox(t, { timelineCountIgnoresTypes });
    repo.grant(reviewer, "write");
    const { pull: read } = await reader.readReview();
    const ask = async (reviewer) => words(await writer.send(read, [{ do: "request-review", reviewer }]))[0];
    const first = pull.head;
    assertEquals([await ask("reviewer"), await ask("pr-author")], ["done", "invalid"]);
    for (let index = 0; index < 100; index++) pull.push({ "cart.ts": `${index}\n` });
    assertEquals(await ask("copilot-pull-request-reviewer[bot]"), "done");
    assertEquals(pull.awaitedReviewers.size, 2);
    const by = { login: "pr-author", bot: false };
    assertEquals(await reader.readReviewRequests(), [
      { id: pull.reviewRequests[0].id, reviewer: { login: "reviewer", bot: false }, by, headSha: first },
      {
        id: pull.reviewRequests[1].id,
        reviewer: { login: "copilot-pull-request-reviewer", bot: true },
        by,
        headSha: pull.head,
      },
    ]);
    const rewritten = pull.forcePush();
    await ask("reviewer");
    assertEquals((await reader.readReviewRequests()).at(-1).headSha, rewritten);
  });
}

test("a team's review request is left out, and a missing scope makes the list unavailable", async () => {
  const nodes = [{
    __typename: "ReviewRequestedEvent",
    id: "1",
    actor: null,
    requestedReviewer: { __typename: "Team" },
  }];
  const timelineItems = { totalCount: 1, pageInfo: { hasNextPage: false }, nodes };
  const answers = [
    { data: { repository: { pullRequest: { timelineItems } } } },
    { errors: [{ type: "INSUFFICIENT_SCOPES", message: "Needs read:org" }] },
  ];
  const { reader } = await onStub((_, index) => jsonResponse(answers[index]));
  assertEquals(await reader.readReviewRequests(), []);
  assertEquals(await reader.readReviewRequests(), { unavailable: "Needs read:org" });
});

test("a review's body, the title and the description are written, and comments are deleted", async (t) => {
  const { pull, author, writer, thread: open } = await onSandbox(t);
  const thread = open();
  const draft = pull.draft(author, { replies: [{ thread, body: "Twice" }] });
  await writer.send(pull, [{ do: "submit", draft: draft.id, body: "Summary" }]);
  const remove = ({ id }, kind) => ({ do: "delete", comment: { id, kind } });
  const outcomes = await writer.send(pull, [
    { do: "metadata", field: "description", value: "Why" },
    remove(draft, "review"),
    remove(thread.comments[1], "thread"),
    remove(pull.comment(author, "Twice"), "comment"),
    { do: "metadata", field: "title", value: "What" },
  ]);
  assertEquals(words(outcomes), ["done", "invalid", "done", "done", "done"]);
  assertEquals([draft.body, pull.title, pull.body], ["Summary", "What", "Why"]);
  assertEquals([thread.comments.length, pull.comments.length], [1, 0]);
});

test("a write that goes by itself is refused in company, and nothing is sent", async () => {
  const { writer, requests } = await onStub(() => jsonResponse({}));
  const outcomes = await writer.send(SHOP, [{ do: "comment", body: "x" }, {
    do: "request-review",
    reviewer: "reviewer",
  }]);
  assertEquals([words(outcomes), requests], [["invalid", "invalid"], []]);
});
