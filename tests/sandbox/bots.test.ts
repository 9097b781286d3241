import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { batch, bodies, setup } from "./setup.ts";

const ROOT = "Is this right?";

test("a waking shows the real tip, the lagging head and nothing that came later", async (t) => {
  const { sandbox, repo, pr, bot, author, thread } = await setup(t);
  const { wakings } = sandbox.reviewer(bot, { on: ["push"] });
  repo.commit("main", { "a.txt": "a\n" });
  const first = pr.push({ "b.txt": "b\n" });
  thread.resolve(author);
  pr.edit(author, { title: "New" });
  pr.comment(author, "General");
  pr.review(author, { body: "Summary" });
  pr.draft(author, { body: "Unsent", replies: [{ thread, body: "Unsent" }] });
  sandbox.faults.lag = { ms: 1000 };
  const second = pr.push({ "c.txt": "c\n" });
  assertEquals(wakings.map((seen) => [seen.tip, seen.reportedHead, seen.title, seen.comments, seen.resolved.length]), [
    [first, first, "Change 1", [ROOT], 0],
    [second, first, "New", [ROOT, "General", "Summary"], 1],
  ]);
});

test("a batch of standalone replies wakes a bot halfway, and a submit never does", async (t) => {
  const { sandbox, api, pr, bot, author, thread } = await setup(t);
  const { wakings } = sandbox.reviewer(bot, { on: ["pull_request_review_comment"] });
  await api.graphql(batch(thread, "a", "b"));
  const draft = pr.draft(author);
  await api.graphql(batch(thread, "c", "d"));
  draft.submit();
  assertEquals(wakings.map(({ comments }) => comments.slice(1).join("")), ["a", "ab", "abcd", "abcd"]);
});

test("a bot acts on the events that it picks, and never on its own", async (t) => {
  const { sandbox, pr, bot, author } = await setup(t);
  sandbox.reviewer(bot, {
    on: ["issue_comment.created"],
    when: ({ subject }) => subject.body.includes("ping"),
    act: (pull) => pull.comment(bot, "ping back"),
  });
  pr.comment(author, "hello");
  pr.comment(author, "ping");
  assertEquals(bodies(pr.comments), ["hello", "ping", "ping back"]);
});

test("a delayed bot shows a running check until the clock has passed", async (t) => {
  const { sandbox, clock, api, pr, bot } = await setup(t);
  const act = (pull) => pull.comment(bot, "Reviewed");
  sandbox.reviewer(bot, { on: ["pull_request.synchronize"], delayMs: 5000, check: "Review", act });
  pr.push({ "a.txt": "a\n" });
  const stateAfter = async (ms) => {
    await clock.sleep(ms);
    const [run] = (await api.rest("GET", `/commits/${pr.head}/check-runs`)).body.check_runs;
    return [run.app.slug, run.status, ...bodies(pr.comments)];
  };
  assertEquals(await stateAfter(4999), ["coderabbitai", "in_progress"]);
  assertEquals(await stateAfter(1), ["coderabbitai", "completed", "Reviewed"]);
});

for (const resumeWakesBot of [false, true]) {
  test(`a paused bot wakes only when it is called (resuming wakes it: ${resumeWakesBot})`, async (t) => {
    const { sandbox, pr, bot, author } = await setup(t, { switches: { resumeWakesBot } });
    const commands = { pausedBy: "@bot pause", resumedBy: "@bot resume", calledBy: "@bot review" };
    const { wakings } = sandbox.reviewer(bot, { on: ["push"], ...commands });
    pr.comment(author, "@bot pause");
    pr.push({ "a.txt": "a\n" });
    pr.comment(author, "@bot review");
    pr.comment(author, "@bot resume");
    pr.push({ "b.txt": "b\n" });
    assertEquals(
      wakings.map(({ event }) => event.subject?.body ?? event.name),
      ["@bot review", ...resumeWakesBot ? ["@bot resume"] : [], "push"],
    );
  });
}

test("with auto-merge armed, resolving the last open thread merges", async (t) => {
  const { sandbox, api, pr, bot, author, thread } = await setup(t);
  const last = pr.thread(bot, { path: "src/cart.ts", line: 10, body: "And this?" });
  pr.autoMergeBy = author;
  await api.mutate("resolveReviewThread", { threadId: thread.id });
  assertEquals(pr.state, "OPEN");
  await api.mutate("resolveReviewThread", { threadId: last.id });
  assertEquals([pr.state, sandbox.events.at(-1).name], ["MERGED", "pull_request.closed"]);
});
