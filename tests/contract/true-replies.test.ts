import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { UNDATED } from "../../src/core/triage/replies/texts.ts";
import { openSandbox, ourReplies, source, type Stage } from "../support/stage.ts";
import { contract } from "./forges.ts";
import { commitLocally, openWithListeningBots } from "./round.ts";
import { applies } from "./setup.ts";

const CART = "src/cart.ts";
const short = (sha: string) => sha.slice(0, 7);
const posted = ({ pr }: Stage) =>
  [...pr.comments, ...pr.reviews ?? []].map(({ body }) => body).filter((body) => body.includes("<!-- threadplan:v1"));

/** A general comment that lists requests. */
async function listOf(stage: Stage, count: number) {
  const points = Array.from(
    { length: count },
    (_, n) => `${n + 1}. **Rename value${n + 1}** in \`${CART}:${n + 61}\`. It should say what it holds.`,
  );
  const comment = stage.pr.comment(stage.reviewer, `Some points:\n\n${points.join("\n")}`);
  await stage.plan();
  assertEquals(stage.entry(comment).actions.length, count);
  return { comment, point: (n: number) => ({ id: `${stage.keyOf(comment)}.${n}` }) };
}

contract("a fix names the commit that made it, or says as of when none is certain", async (t, forge) => {
  const stage = await openSandbox(t);
  const [once, removed, split, attested, twice, reworded, grown] = [10, 20, 30, 50, 70, 80, 90].map((line) =>
    stage.thread(line)
  );
  const suggested = stage.thread(60, stage.bot, `Use this.\n\n\`\`\`${forge.fence(0)}\nconst better = 60;\n\`\`\``);
  const [reviewed, changed] = [stage.pr.head, {}];
  const push = (lines) => stage.pr.push({ [CART]: source(100, Object.assign(changed, lines)) });
  push({ 30: "const half = 30;", 70: "const attempt = 70;", 84: "check(a);", 94: "const first = 94;" });
  push({ 70: "const again = 70;", 84: "verify(b);", 95: "const second = 95;" });
  const [second, removal, applied] = [{ 10: "const right = 10;" }, { 20: "" }, { 60: "const better = 60;" }].map(push);
  push({ 40: "const otherHalf = 40;", 61: "const neighbour = 61;" });
  const final = stage.pr.push({ "notes.md": "Unrelated.\n" });
  await stage.plan();
  for (const [thread, lines] of [[once, "10"], [twice, "70"], [reworded, "84"], [grown, "94-95"]]) {
    await stage.decide(thread, "fixed", "--cite", `${CART}:${lines}`);
  }
  await stage.decide(removed, "fixed", "--gone", `${CART}:20`);
  await stage.decide(split, "fixed", "--cite", `${CART}:30`, "--cite", `${CART}:40`);
  await stage.decide(attested, "fixed", "--attest", "I ran it.");
  await stage.decide(suggested, "fixed", "--suggestion");
  const decided = stage.text();
  await stage.plan();
  assertEquals(stage.text(), decided);
  await applies(stage, 0);
  const bodies = [once, removed, suggested, split, attested, twice, reworded, grown].map((thread) =>
    ourReplies(thread)[0].body
  );
  assertEquals(bodies.map((body) => body.split(".")[0]), [
    ...[second, removal, applied].map((sha) => `Addressed in ${short(sha)}`),
    ...Array(5).fill(`Addressed as of ${short(final)}`),
  ]);
  assertStringIncludes(bodies[0], `/blob/${second}/${CART}#L10): \`const right = 10;\`.`);
  assertStringIncludes(bodies[1], `/blob/${reviewed}/${CART}#L20)`);
  assertEquals((await stage.plan()).steps, []);
});

contract("after a rebase, an unpublished fix names no commit that was dropped", async (t) => {
  const stage = await openSandbox(t);
  const [cited, attested] = [10, 20].map((line) => stage.thread(line));
  stage.pr.push({ [CART]: source(100, { 10: "const right = 10;" }) });
  await stage.plan();
  await stage.decide(cited, "fixed", "--cite", `${CART}:10`);
  await stage.decide(attested, "fixed", "--attest", "I ran it.");
  const rewritten = short(stage.pr.forcePush());
  await stage.plan();
  assertEquals(stage.stepsOf(attested), []);
  await stage.decide(attested, "keep");
  await applies(stage, 0);
  assertEquals([cited, attested].map((thread) => ourReplies(thread)[0].body.split(".")[0]), [
    `Addressed in ${rewritten}`,
    `Addressed as of ${rewritten}`,
  ]);
});

contract("a template is not published for a verdict that was edited by hand", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(10);
  await stage.plan();
  await stage.decide(thread, "declined");
  stage.edit((text) => text.replace(/^( +)verdict: declined$/m, "$1verdict: uncertain"));
  const refusal = /drafted before the decisions were edited.*threadplan plan/;
  assertMatch((await stage.run(["check", stage.planPath])).stderr, refusal);
  // A released plan does not say what its replies were drafted from.
  stage.edit((text) => text.replace(/ drafted_from: [^,]+,/, ""));
  assertMatch((await stage.run(["apply", stage.planPath, "--yes"])).stderr, refusal);
  assertEquals(stage.sandbox.writes, []);
  await stage.plan();
  await applies(stage, 0);
  assertMatch(ourReplies(thread)[0].body, /^I could not settle this/);
});

contract("each request keeps its own words, and no answer is given twice", async (t) => {
  const stage = await openSandbox(t);
  const { comment, point } = await listOf(stage, 9);
  await stage.decide(point(2), "declined", "--reply", "Two stays.");
  await stage.decide(point(3), "declined", "--reply", "Three stays.");
  await applies(stage, 0);
  assertMatch(posted(stage)[0], /> [^\n]*value2[^\n]*\n\nTwo stays\.\n\n> [^\n]*value3[^\n]*\n\nThree stays\./);
  assertEquals((await stage.plan()).steps, []);

  await stage.decide(point(2), "keep", "--reply", "Two is public API.");
  await stage.plan();
  await applies(stage, 0);
  assertMatch(posted(stage).join(), /value2[^\n]*\n\nTwo is public API\.\n\n> [^\n]*value3[^\n]*\n\nThree stays\./);
  await stage.plan();

  for (const n of [1, 4, 5, 6, 7, 8, 9]) await stage.decide(point(n), "declined");
  await applies(stage, 0);
  const [, later, ...others] = posted(stage);
  assertEquals([later.match(/I am not changing/g).length, /value[23]/.test(later), others], [1, false, []]);
  assertMatch(later, /<summary>7 points<\/summary>[^]*value9[^]*<\/details>\n\nI am not changing/);
  assertEquals([(await stage.plan()).steps, stage.entry(comment).actions[2].reply], [[], "Three stays."]);
});

contract("words for a whole entry and words for one request never displace each other in silence", async (t) => {
  const stage = await openSandbox(t);
  const { comment, point } = await listOf(stage, 3);
  await stage.decide(point(1), "undecided", "--reply", "A draft.");
  assertMatch((await stage.ok("plan", stage.planPath)).stderr, /:\d+.*\.1 is undecided, so its reply is not published/);
  const { stderr } = await stage.decide(comment, "declined", "--reply", "None of these, sorry.");
  assertMatch(stderr, /\.1 are not in the entry's reply/);
  for (const words of ["First try.", "Second try."]) await stage.decide(point(2), "keep", "--reply", words);
  assertMatch(stage.entry(comment).reply!, /^None of these, sorry\.\n\n> [^\n]*value2[^\n]*\n\nSecond try\.$/);
});

contract("the settings silence templates for a bot's comment and reactions, but not typed words", async (t) => {
  const stage = await openSandbox(t, { base: { ".threadplan.yaml": "answer_bot_reviews: false\nreactions: false\n" } });
  const thread = stage.thread(10);
  const comment = stage.pr.comment(stage.bot, "The total is wrong for an empty cart. Please add a check.");
  await stage.plan();
  await stage.decide(thread, "confirmed");
  await stage.decide(comment, "confirmed");
  await stage.ok("check", stage.planPath);
  assertEquals([stage.stepsOf(thread), stage.stepsOf(comment)], [["reply"], []]);
  await stage.decide(comment, "keep", "--reply", "On it.");
  await applies(stage, 0);
  assertMatch(posted(stage).join(), /^Re: \S+\n\n> The total[^\n]*\n\nOn it\.\n\n<!--/);
});

contract("the summary counts what is open, and waits while a reply that it counts is held", async (t) => {
  const stage = await openSandbox(t);
  const [declined, confirmed] = [10, 20, 30].map((line) => stage.thread(line));
  await stage.plan("--rereview");
  await stage.decide(declined, "declined");
  await stage.decide(confirmed, "confirmed");
  const summary = () => stage.read().ledger.find(({ key }) => key === "summary")!.reply!;
  assertMatch(
    summary(),
    /^I have answered 2 of the review's 3 requests .* 1 that I answered still needs .* 1 is still/,
  );
  confirmed.reply(stage.reviewer, "There is more to this.");
  await stage.apply();
  assert(!posted(stage).join().includes("I have answered"));
  await stage.plan();
  assertMatch(summary(), /^I have answered 1 of the review's 3 requests as of \w+\. 2 are still waiting/);
});

contract("before a push, only a fix that is not public yet is called prepared", async (t) => {
  let pushed;
  const { stage, threads, final } = await openWithListeningBots(t, {
    bots: [["push"]],
    before: ({ pr }) => void (pushed = pr.push({ "src/other.ts": "export const right = 1;\n" })),
  });
  await stage.decide(threads[1], "fixed", "--cite", "src/other.ts:1", "--reply", "");
  await applies(stage, 0, "--allow-push");
  assertEquals(threads.map((thread) => ourReplies(thread)[0].body.split(".")[0]), [
    `A fix is prepared in ${short(final)}`,
    `Addressed in ${short(pushed)}`,
  ]);
});

contract("before a push, a fix of unknown commit is called prepared, which stays true after the push", async (t) => {
  const { stage, threads: [, thread], final } = await openWithListeningBots(t, { bots: [["push"]] });
  await stage.decide(thread, "fixed", "--attest", "I ran it.", "--reply", "");
  await applies(stage, 0, "--allow-push");
  assertEquals(ourReplies(thread)[0].body.split("\n")[0], `A fix is prepared as of ${short(final)}. I ran it.`);
  assertEquals((await stage.plan()).steps, []);
});

for (const words of ["A fix is prepared in {sha}", "Addressed as of {sha}, which is not pushed yet"]) {
  contract(`a fix that an earlier release announced as "${words}" is not announced again`, async (t) => {
    const { stage, threads: [, thread] } = await openWithListeningBots(t, { bots: [["push"]] });
    const { prepared } = UNDATED;
    UNDATED.prepared = `${words}. {evidence}`;
    try {
      await stage.decide(thread, "fixed", "--attest", "I ran it.", "--reply", "");
      const lift = stage.repo.protect(stage.pr.branch);
      await applies(stage, 5, "--allow-push");
      lift();
    } finally {
      UNDATED.prepared = prepared;
    }
    thread.reply(stage.reviewer, "I do not see the push.");
    await stage.plan("--with-push");
    await stage.decide(thread, "keep");
    await applies(stage, 0, "--allow-push");
    assertEquals(ourReplies(thread).length, 1);
  });
}

contract(
  "a changed verdict that the first release gave, without calling it a correction, is not repeated",
  async (t) => {
    const stage = await openSandbox(t);
    const thread = stage.thread(10);
    const fixedIn = short(stage.pr.push({ "src/cart.ts": source(100, { 10: "const value10 = discounted(10);" }) }));
    const answer = async (...decision: string[]) => {
      await stage.plan();
      await stage.decide(thread, ...decision);
      await applies(stage, 0);
      thread.reply(stage.reviewer, "I am not convinced.");
      thread.reopen(stage.reviewer);
    };
    await answer("incorrect", "--cite", "src/cart.ts:20");
    const formerReply = `Addressed in ${fixedIn}. See \`src/cart.ts:10\`: \`const value10 = discounted(10);\`.`;
    await answer("fixed", "--cite", "src/cart.ts:10", "--reply", formerReply);
    await answer("fixed", "--cite", "src/cart.ts:10", "--reply", "");
    assertEquals(ourReplies(thread).length, 2);
  },
);

contract("a changed verdict is called a correction, even if its template gives the same words", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(10);
  writeFileSync(join(stage.dir, "same.yaml"), 'templates: { confirmed: "{evidence}", incorrect: "{evidence}" }');
  for (const verdict of ["confirmed", "incorrect"]) {
    await stage.plan("--config", "same.yaml");
    await stage.decide(thread, verdict, "--attest", "I ran it.", "--reply", "");
    await applies(stage, 0);
    thread.reply(stage.reviewer, "Are you sure?");
  }
  assertEquals(ourReplies(thread).map(({ body }) => body.split("\n")[0]), [
    "I ran it.",
    "This corrects an earlier reply. I ran it.",
  ]);
});

contract("whoever asks about a prepared fix is told that it is pushed, even while another push waits", async (t) => {
  const { stage, threads: [thread], final } = await openWithListeningBots(t, { bots: [["push"]] });
  writeFileSync(
    join(stage.dir, "short.yaml"),
    'templates: { prepared: "Prepared in {sha}.", fixed: "Done in {sha}." }',
  );
  const answer = async () => {
    await stage.plan("--with-push", "--config", "short.yaml");
    await stage.decide(thread, "fixed", "--cite", "src/cart.ts:1", "--reply", "");
    await applies(stage, 0, "--allow-push");
  };
  await answer();
  thread.reply(stage.reviewer, "Is it pushed?");
  thread.reopen(stage.reviewer);
  commitLocally(stage, source(100, { 1: "const fixed = 0;", 90: "const other = 0;" }));
  await answer();
  assertEquals(ourReplies(thread).map(({ body }) => body.split("\n")[0]), [
    `Prepared in ${short(final)}.`,
    `Done in ${short(final)}.`,
  ]);
});

contract("a fix that is decided after the plan's push is not called unpushed", async (t) => {
  const { stage, threads: [, later] } = await openWithListeningBots(t, { bots: [["push"]] });
  await stage.decide(later, "undecided", "--reply", "");
  await applies(stage, 0, "--allow-push");
  await stage.decide(later, "fixed", "--attest", "I ran it.");
  await applies(stage, 0, "--allow-push");
  assertMatch(ourReplies(later)[0].body, /^Addressed as of \w+\. I ran it\./);
});
