import { rmSync } from "node:fs";
import { join } from "node:path";
import { assert, assertEquals, assertMatch, assertNotMatch, assertStringIncludes } from "@std/assert";
import { textHash } from "../../src/core/model/hash.ts";
import { openSandbox, ourReplies, source, type Stage } from "../support/stage.ts";
import { contract } from "./forges.ts";
import { applies, fixedThreads } from "./setup.ts";

const CART = "src/cart.ts";
const SET_ASIDE = /what you typed for an earlier verdict will not be published/;
const posted = ({ pr }: Stage) =>
  [...pr.comments, ...pr.reviews ?? []].map(({ body }) => body).filter((body) => body.includes("<!-- threadplan:v1"));
const editVerdict = (stage: Stage, from: string, to: string) =>
  stage.edit((text) => text.replace(new RegExp(`^( +)verdict: ${from}$`, "m"), `$1verdict: ${to}`));

/** A general comment that lists three requests. */
async function listOfThree(stage: Stage) {
  const points = [1, 2, 3].map((n) => `${n}. **Rename value${n}** in \`${CART}:${n + 60}\`. It is unclear.`);
  const comment = stage.pr.comment(stage.reviewer, `Some points:\n\n${points.join("\n")}`);
  await stage.plan();
  assertEquals(stage.entry(comment).actions.length, 3);
  return { comment, point: (n: number) => ({ id: `${stage.keyOf(comment)}.${n}` }) };
}

contract("a template that was reaffirmed after a rebase still follows its verdict", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(10);
  stage.pr.push({ "notes.md": "1\n" });
  await stage.plan();
  await stage.decide(thread, "confirmed");
  stage.pr.forcePush({ "notes.md": "2\n" });
  await stage.plan();
  await stage.decide(thread, "keep");
  stage.pr.push({ [CART]: source(100, { 10: "const value10 = ten();" }) });
  await stage.plan();
  editVerdict(stage, "confirmed", "fixed\n$1evidence: [{ attest: I fixed it. }]");
  await stage.plan();
  await applies(stage, 0);
  assertMatch(ourReplies(thread)[0].body, /^Addressed as of \w+\. I fixed it\./);
});

contract("new evidence after apply edits our template once, and never a typed reply", async (t) => {
  const { stage, threads: [drafted, typed] } = await fixedThreads(t, 2);
  await stage.decide(typed, "keep", "--reply", "Done, thanks.");
  await applies(stage, 0);
  await stage.decide(drafted, "fixed", "--cite", `${CART}:2`);
  const { stdout } = await stage.decide(typed, "fixed", "--cite", `${CART}:1`);
  assertStringIncludes(stdout, "nothing to write: a published reply gives this verdict already");
  await stage.plan();
  assertEquals([stage.stepsOf(drafted), stage.stepsOf(typed)], [["edit"], []]);
  await applies(stage, 0);
  assertEquals(ourReplies(drafted).map(({ body }) => body.includes(`${CART}#L2)`)), [true]);
  stage.pr.push({ "notes.md": "Unrelated.\n" });
  assertEquals((await stage.plan()).steps, []);
});

contract("a pending correction is a template, and gives way to a new verdict", async (t) => {
  const { stage, threads: [thread] } = await fixedThreads(t, 2);
  await applies(stage, 0);
  await stage.decide(thread, "fixed", "--cite", `${CART}:2`);
  editVerdict(stage, "fixed", "confirmed");
  await stage.plan();
  await applies(stage, 0);
  assertMatch(ourReplies(thread)[1].body, /^This corrects an earlier reply\. Confirmed: this is right/);
});

contract("clearing one request's words leaves the entry's, and dropped words are listed", async (t) => {
  const stage = await openSandbox(t);
  const { comment, point } = await listOfThree(stage);
  await stage.decide(comment, "declined", "--reply", "A careful answer to all three.");
  await stage.decide(point(2), "keep", "--reply", "Two above all.");
  const one = await stage.decide(point(2), "keep", "--reply", "");
  assertEquals(stage.entry(comment).reply, "A careful answer to all three.");
  assertMatch(one.stdout, /^Dropped words that you had typed:\n {2}\S+: Two above all\.\n`threadplan undo/);
  const all = await stage.decide(comment, "keep", "--reply", "");
  assertMatch(all.stdout, /^Dropped words that you had typed:\n {2}\S+: A careful answer/);
});

contract("a typed reply does not stand for requests that are decided after it", async (t) => {
  const stage = await openSandbox(t);
  const { point } = await listOfThree(stage);
  await stage.plan("--rereview");
  await stage.decide(point(1), "declined");
  stage.edit((text) => text.replace(/I am not changing this in this \w+ request\./, "No, sorry."));
  for (const n of [2, 3]) await stage.decide(point(n), "confirmed");
  await applies(stage, 0);
  const text = posted(stage).join("\n");
  assertMatch(text, /^Re: \S+\n\n> .*value1.*\n\nNo, sorry\.\n\n> .*value2.*\n>\n> .*value3.*\n\nConfirmed: /m);
  assertMatch(text, /I have answered the review as of \w+\. 2 that I answered still need[^.]*\.\n/);
});

contract("a hand edit of a released plan sets the old attestation aside", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(10);
  stage.pr.push({ [CART]: source(100, { 10: "const right = 10;" }) });
  await stage.plan();
  await stage.decide(thread, "fixed", "--attest", "I added the guard.");
  // The first release wrote neither field, and named the final commit as the fix's.
  const drafted = stage.entry(thread).reply!;
  const released = drafted.replace("as of", "in");
  stage.edit((text) =>
    text.replace(/^ +given: \{[^}]*\}\n/m, "").replace(/ drafted_from: [^,]+,/, "")
      .replace(drafted, released).replace(textHash(drafted), textHash(released))
  );
  assertNotMatch(stage.text(), /given:/);
  editVerdict(stage, "fixed", "confirmed");
  await stage.plan();
  await applies(stage, 0);
  assertMatch(ourReplies(thread)[0].body, /^Confirmed: this is right, and still present at \w+\.\n/);
  assertEquals(stage.entry(thread).actions[0].set_aside, ["I added the guard."]);
});

contract("public words for one request are not posted again under an edited verdict", async (t) => {
  const stage = await openSandbox(t);
  const { comment, point } = await listOfThree(stage);
  await stage.decide(point(1), "declined");
  await stage.decide(point(2), "answered", "--reply", "Two needs no change.");
  await applies(stage, 0);
  await stage.plan();
  editVerdict(stage, "answered", "confirmed");
  await stage.plan();
  await applies(stage, 0);
  assertMatch(posted(stage)[1], /^Re: \S+\n\n> .*value2.*\n\nThis corrects an earlier reply\. Confirmed: /);
  assertEquals(stage.entry(comment).actions[1].set_aside, ["Two needs no change."]);
});

contract("typed words are set aside with a warning when their verdict changes", async (t) => {
  const stage = await openSandbox(t);
  const [decided, edited, reworded] = [10, 20, 30].map((line) => stage.thread(line));
  const { comment, point } = await listOfThree(stage);
  await stage.decide(point(1), "confirmed", "--reply", "Test coming.");
  assertMatch((await stage.decide(comment, "declined")).stderr, SET_ASIDE);
  await stage.decide(decided, "confirmed", "--reply", "Will do.");
  assertMatch((await stage.decide(decided, "declined")).stderr, SET_ASIDE);
  await stage.decide(decided, "keep", "--reply", "Will do.");
  assertEquals(stage.entry(decided).reply, "Will do.");

  await stage.decide(edited, "answered", "--reply", "It is fine.");
  await stage.decide(reworded, "rejection-disputed", "--reply", "It is wrong.");
  editVerdict(stage, "answered", "uncertain");
  editVerdict(stage, "rejection-disputed", "uncertain");
  stage.edit((text) => text.replace("It is wrong.", "I cannot tell."));
  assertMatch((await stage.run(["apply", stage.planPath, "--yes"])).stderr, /typed before the verdict was edited/);
  assertEquals(stage.sandbox.writes, []);
  assertStringIncludes((await stage.ok("plan", stage.planPath)).stderr, `${stage.keyOf(edited)}: what you typed for`);
  await applies(stage, 0);
  assertEquals(stage.entry(edited).actions[0].set_aside, ["It is fine."]);
  assertMatch(ourReplies(edited)[0].body, /^I could not settle/);
  assertMatch(ourReplies(reworded)[0].body, /^I cannot tell\./);
  assertNotMatch(posted(stage).join(), /Test coming/);
  assertNotMatch((await stage.ok("plan", stage.planPath)).stderr, SET_ASIDE);
});

contract("an empty reply is read as no words", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(10);
  await stage.plan();
  const addEmptyReply = () => stage.edit((text) => text.replace(/^( +)actions:$/m, "$1reply:\n$1actions:"));
  addEmptyReply();
  assertMatch(stage.text(), /reply:\n/);
  await stage.ok("check", stage.planPath);
  await stage.decide(thread, "confirmed");
  stage.edit((text) => text.replace(/reply: .*Confirmed.*/, "reply:"));
  assertEquals((await stage.run(["check", stage.planPath])).code, 1);
  await stage.plan();
  assertMatch(stage.entry(thread).reply!, /^Confirmed/);
});

contract("a changed verdict says that it corrects, once, and a fix of a confirmed fault does not", async (t) => {
  const stage = await openSandbox(t);
  const [reversed, fixed] = [10, 50].map((line) => stage.thread(line, stage.reviewer));
  await stage.plan();
  await stage.decide(reversed, "incorrect", "--cite", `${CART}:10`);
  await stage.decide(fixed, "confirmed");
  await applies(stage, 0);
  stage.pr.push({ [CART]: source(100, { 50: "const right = 50;" }) });
  await stage.plan();
  await stage.decide(reversed, "confirmed");
  await stage.decide(fixed, "fixed", "--cite", `${CART}:50`);
  await applies(stage, 0);
  assertMatch(ourReplies(reversed)[1].body, /^This corrects an earlier reply\. Confirmed: /);
  assertMatch(ourReplies(fixed)[1].body, /^Addressed in /);
  reversed.reply(stage.reviewer, "Thanks for looking again.");
  await stage.plan();
  await stage.decide(reversed, "keep");
  assertEquals(stage.stepsOf(reversed), []);
});

contract("decide counts what waits on one line, and says why it has nothing to write", async (t) => {
  const stage = await openSandbox(t);
  const { comment, point } = await listOfThree(stage);
  await stage.decide(point(1), "confirmed");
  stage.pr.push({ [CART]: source(100, { 61: "const renamed = 61;" }) });
  await stage.plan();
  const { stdout } = await stage.decide(point(3), "declined");
  assertStringIncludes(
    stdout,
    `nothing to write: ${stage.keyOf(comment)}.1 is stale, and one reply answers them all\n`,
  );
  assertMatch(stdout, /^Waiting: 1 stale decision/m);
  assertNotMatch(stdout, /^Stale:/m);
});

contract("a published request's words are not reported as left out", async (t) => {
  const stage = await openSandbox(t);
  const { point } = await listOfThree(stage);
  await stage.decide(point(1), "declined", "--reply", "One stays.");
  await applies(stage, 0);
  await stage.decide(point(2), "confirmed");
  await applies(stage, 0);
  assertNotMatch((await stage.decide(point(3), "confirmed")).stderr, /not in the entry's reply/);
});

contract("requests with the same words are quoted with their places", async (t) => {
  const stage = await openSandbox(t);
  const { comment } = await listOfThree(stage);
  const claims = stage.entry(comment).actions.slice(0, 2).map(({ claim }) => claim);
  stage.edit((text) => claims.reduce((edited, claim) => edited.replaceAll(claim, "Add logging."), text));
  await stage.decide(comment, "declined");
  await applies(stage, 0);
  assertStringIncludes(
    posted(stage)[0],
    `> Add logging.\n> (\`${CART}:61\`)\n>\n> Add logging.\n> (\`${CART}:62\`)\n>\n`,
  );
});

contract("accept without a filter takes every proposal and lists them, and leaves hints", async (t) => {
  const stage = await openSandbox(t);
  const [supported, hinted] = [10, 50].map((line) => stage.thread(line));
  await stage.plan();
  assertMatch((await stage.run(["decide", stage.planPath, "accept"])).stderr, /has no proposed entry/);
  const fix = stage.pr.push({ [CART]: source(100, { 10: "const right = 10;", 50: "const other = 50;" }) });
  supported.reply(stage.author, `Fixed in ${fix.slice(0, 7)}.`);
  await stage.plan();
  assertMatch((await stage.ok("decide", stage.planPath, "accept")).stdout, /^Accepted 1 proposal:\n {2}\S+: fixed/);
  assert(stage.entry(hinted).actions[0].proposal!.hint);
  await stage.ok("decide", stage.planPath, "accept", "--hints");
  assertEquals(stage.entry(hinted).actions[0].verdict, "fixed");
});

/** A draft that declines the first request and confirms the second, with the first answer reworded by hand. */
async function rewordedDraft(t) {
  const stage = await openSandbox(t);
  const { comment, point } = await listOfThree(stage);
  await stage.decide(point(1), "declined");
  await stage.decide(point(2), "confirmed");
  stage.edit((text) => text.replace(/I am not changing this in this \w+ request\./, "No, sorry."));
  await stage.plan();
  /** Each comment as the requests that it quotes and the first words of its answers. */
  const outline = () => posted(stage).map((body) => body.match(/value\d|^(?!Re:)[A-Z][\w, ]+/gm)!.join(" | "));
  return { stage, comment, point, outline };
}

for (const when of ["at once", "after a further verdict", "after apply"]) {
  contract(`new words replace one answer of a reworded draft ${when}`, async (t) => {
    const { stage, point, outline } = await rewordedDraft(t);
    if (when !== "at once") await stage.decide(point(3), "answered", "--reply", "Fine.");
    if (when === "after apply") await applies(stage, 0);
    await stage.decide(point(1), "declined", "--reply", "No, for speed.");
    if (when === "at once") await stage.decide(point(3), "answered", "--reply", "Fine.");
    await applies(stage, 0);
    assertEquals(outline(), ["value1 | No, for speed | value2 | Confirmed | value3 | Fine"]);
  });
}

contract("a new verdict for one request leaves the reworded answer to another", async (t) => {
  const { stage, comment, point, outline } = await rewordedDraft(t);
  await stage.decide(point(2), "declined", "--reply", "Two stays.");
  await applies(stage, 0);
  assertEquals(outline(), ["value1 | No, sorry | value2 | Two stays"]);
  assertEquals(stage.entry(comment).actions[0].set_aside, undefined);
});

contract("decide warns of words that a fix sets aside", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(10);
  await stage.plan();
  await stage.decide(thread, "confirmed", "--reply", "Good catch.");
  stage.pr.push({ [CART]: source(100, { 10: "const right = 10;" }) });
  await stage.plan();
  assertMatch((await stage.decide(thread, "fixed", "--cite", `${CART}:10`)).stderr, SET_ASIDE);
});

contract("decide asks for no reason for an answer that is public", async (t) => {
  const stage = await openSandbox(t);
  const { point } = await listOfThree(stage);
  assertMatch((await stage.decide(point(1), "declined")).stderr, /gives no reason/);
  await applies(stage, 0);
  assertNotMatch((await stage.decide(point(2), "confirmed")).stderr, /gives no reason/);
});

contract("words under a reworded quote are not published beside the request's new verdict", async (t) => {
  const stage = await openSandbox(t);
  const list = stage.pr.comment(stage.reviewer, "1. Please rename `x`.\n2. Please add a test for refunds.");
  await stage.plan();
  const decide = (point, ...words) => stage.ok("decide", stage.planPath, `${stage.keyOf(list)}.${point}`, ...words);
  await decide(1, "declined", "--reply", "The name is public.");
  await decide(2, "declined", "--reply", "I will not add a test.");
  stage.edit((text) => text.replace("> Please add a test for refunds.", "> add a test"));
  await stage.plan();
  await decide(2, "confirmed");
  await applies(stage, 0);
  assert(!stage.pr.comments.at(-1).body.includes("I will not add a test."));
  assertStringIncludes(stage.entry(list).actions[1].set_aside[0], "I will not add a test.");
});

contract("the summary does not count a bot's comment as answered once the bot has rewritten it", async (t) => {
  const stage = await openSandbox(t);
  const bot = stage.sandbox.bot("claude");
  const sticky = stage.pr.comment(bot, "Please rename `total`.");
  await stage.plan();
  await stage.decide(sticky, "declined", "--reply", "The name is public.");
  await applies(stage, 0);
  sticky.edit(bot, "Blocking: `login()` logs the password; please remove that.");
  const thread = stage.thread(10, stage.reviewer, "Why?");
  rmSync(join(stage.dir, stage.planPath));
  await stage.plan();
  await stage.decide(thread, "answered", "--reply", "Because.");
  const { ledger } = await stage.plan("--rereview");
  assertStringIncludes(ledger.find(({ kind }) => kind === "summary").reply, "1 is still waiting for an answer.");
});
