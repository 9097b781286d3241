import { test, type TestContext } from "node:test";
import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { openForRound, SCREEN } from "../../app/round/setup.ts";
import { answerEach, completion, lineOf, openWithJudge, rebuttal, serve } from "../../judge/support.ts";
import { openForReplanning } from "../../app/plan/setup.ts";
import { review, verdictsOf } from "./drive.ts";

const SMALL = { columns: 80, rows: 24 };
const WORDS = "Thanks, I will guard it.";

/** An agent has answered six threads, and a challenger disputes its answer to the one on line 10. */
async function openAnswered(t: TestContext, objection = "It can still overflow.") {
  const desk = await openWithJudge(
    t,
    (question) =>
      lineOf(question) === 10
        ? { outcome: "disputed", reason: objection }
        : { outcome: "upheld", reason: "It is a constant." },
  );
  const threads = [
    desk.thread(70, desk.bot, "Guard the empty basket."),
    desk.thread(50, desk.bot, "Rounding loses a cent."),
    desk.thread(30, desk.bot, "The tax rate may be null."),
    desk.thread(90, desk.bot, "Two workers race here."),
    desk.thread(80, desk.maintainer, "Please split this function."),
    desk.thread(10, desk.bot, "The sum overflows."),
  ];
  await desk.plan();
  const wrong = (line: number) => ({ verdict: "incorrect", reason: "It cannot be.", cite: [`src/cart.ts:${line}`] });
  const answers = [
    { verdict: "confirmed", reason: "Nothing checks it.", reply: WORDS },
    wrong(50),
    wrong(30),
    { verdict: "uncertain", reason: "It depends on the deployment." },
    { verdict: "confirmed", reason: "It is long." },
    wrong(10),
  ];
  const propose = async (...indexes: number[]) => {
    const stdin = JSON.stringify(indexes.map((index) => ({ id: threads[index].id, ...answers[index] })));
    const { code, stdout } = await desk.run(["propose", desk.planPath, "--from", "-"], { stdin });
    assertEquals(code, 0, stdout);
  };
  await propose(0, 2, 3, 4, 5);
  await desk.plan("--challenger", "openai:second");
  await propose(1);
  return { ...desk, threads, verdicts: () => threads.map((one) => desk.action(one).verdict) };
}

test("what needs weighing comes first, and the rest is skimmed, thinned out and accepted together", async (t) => {
  const desk = await openAnswered(t);
  await review(desk, [
    /3 to weigh, 3 to skim.*\n>1 .*\[disputed\].*\n 2 .*\[person\].*\n 3 .*\[unsettled\].*\n 4 .*3 answers of a model/,
    /The challenger disagrees: It can still overflow/,
    ...[
      "\r",
      /Weigh +The challenger disagrees[^]*y accept incorrect \(disputed\)/,
      "\tjj",
      /depends on the deployment/,
    ],
    ...["j\r", /\n>1 ! wrong +Rounding.*It cannot be.*\n 2 = wrong +The tax.*\n 3 +stands +Guard/],
    ...["Y", /1 answer ends a request on one model's word alone[^]*Accept 3/, "n"],
    ...["X", /4 to weigh, 2 to skim[^]*\n>1 = wrong/, "\r", /The challenger agrees: It is a constant/, "\t"],
    ...[
      "j",
      new RegExp(`Reply: ${WORDS}`),
      "Y",
      /not repeated: 2[^]*= wrong: The tax.*\n +stands: Guard.*\n\n[^]*Accept 2 proposals/,
      "y",
    ],
    /4 left[^]*\n>1 .*\[disputed\]/,
  ], SMALL);
  const left = "undecided";
  assertEquals(desk.verdicts(), ["confirmed", left, "incorrect", left, left, left]);
  assertEquals((await desk.apply()).code, 0);
  assertEquals(desk.threads.map((one) => one.isResolved), [false, false, true, false, false, false]);
  assertStringIncludes(desk.threads[0].comments.at(-1).body, WORDS);
});

test("siding with the challenger offers its reason as the reply", async (t) => {
  const desk = await openAnswered(t);
  await review(desk, [
    /\[person\]/,
    (screen) => assertMatch(screen, /stands\? +\[person\]/),
    "c",
    /challenger's reason.*\n: It can still overflow\./,
    " Thanks.\r",
  ], SMALL);
  assertEquals((await desk.apply()).code, 0);
  assertMatch(desk.threads[5].comments.at(-1).body, /^It can still overflow\. Thanks\./);
});

test("a challenger's reason that is kept as the reply mentions nobody", async (t) => {
  const desk = await openAnswered(t, "It can still overflow, as @maintainer said of <details>.");
  await review(desk, ["c", /challenger's reason/, "\r"], SMALL);
  assertEquals((await desk.apply()).code, 0);
  const { body } = desk.threads[5].comments.at(-1);
  assertMatch(body, /^It can still overflow, as .*maintainer.* said of &lt;details>/);
  assertEquals(body.includes(" @maintainer"), false, body);
});

test("a challenger's reason that is kept as the reply leads nowhere", async (t) => {
  const objection =
    "It overflows: see [this](https://a.test/x), ![it](//b.test) or www.c.test. `https://kept` is code.";
  const desk = await openAnswered(t, objection);
  await review(desk, ["c", /challenger's reason/, "\r"], SMALL);
  assertEquals((await desk.apply()).code, 0);
  assertEquals(
    desk.threads[5].comments.at(-1).body.split("\n")[0],
    "It overflows: see [this] ((link removed)), ![it] (//b.test) or (link removed). `https://kept` is code.",
  );
});

test("a row to skim is shown whole, and opens on its reply as that will be posted", async (t) => {
  const desk = await openWithJudge(t);
  const claim = "Rounding loses a cent whenever the basket holds two items whose prices both end in half of a cent.";
  const reason = "The sum is rounded only once, after all of the prices have been added up, so nothing can go missing.";
  const threads = [50, 30].map((line) => desk.thread(line, desk.bot, line === 50 ? claim : "The tax may be null."));
  await desk.plan();
  const stdin = JSON.stringify(
    threads.map(({ id }, index) => ({ id, verdict: "incorrect", reason, cite: [`src/cart.ts:${[50, 30][index]}`] })),
  );
  assertEquals((await desk.run(["propose", desk.planPath, "--from", "-"], { stdin })).code, 0);
  const bare = (text: string) => text.replace(/\s/g, "");
  const frames: string[] = [];
  await review(desk, ["Y", /not repeated: 1[^]*Reply: … The sum/, "n", "\r\tj\r\t", "Yy"], { ...SMALL, frames });
  const isShown = (text: string) => frames.some((frame) => bare(frame).includes(bare(text)));
  assertEquals(isShown(`${claim} Reason, for the reply: ${reason}`), true);
  assertEquals((await desk.apply()).code, 0);
  const posted = threads[0].comments.at(-1).body.replace(/<!--[^]*/, "");
  assertStringIncludes(posted, reason);
  assertEquals(isShown(`Reply ${posted}`), true, posted);
});

test("no key for many accepts an answer that needs weighing, or one that was taken out", async (t) => {
  const desk = await openAnswered(t);
  await review(desk, [
    ...[":4\r\rX\x1b", "Y", /look of their own: 3[^]*Accept 2 proposals/, "n"],
    ...["*y", /Accept 2 proposals/, "n\x1b", "*f", /Each of these needs a look/, "\x1b"],
    ...[":4\r", /X put back/, "X", /3 to weigh, 3 to skim/, "Y", /Accept 3 proposals/, "y"],
  ], SMALL);
  assertEquals(desk.verdicts(), ["confirmed", "incorrect", "incorrect", "undecided", "undecided", "undecided"]);
});

test("a key that was pressed before the list to skim was drawn accepts nothing", async (t) => {
  const desk = await openAnswered(t);
  await review(desk, [":4\r", "yy", /unchallenged[^]*Keys are ignored/, "\x1b", "Yy"], { ...SMALL, isHasty: true });
  assertEquals(new Set(desk.verdicts()), new Set(["undecided"]));
});

test("a judge's recorded verdicts are shown until a person has seen them", async (t) => {
  const desk = await openWithJudge(t, rebuttal);
  const threads = [
    desk.thread(10, desk.bot, "The sum overflows."),
    desk.thread(50, desk.bot, "Rounding loses a cent."),
  ];
  await desk.judge();
  const parting = await review(desk, [/0 left +2 to accept[^]*\n>1 ! wrong .*\n 2 ! wrong /], SMALL);
  assertMatch(parting, /2 verdicts of a model that no person has seen/);
  await review(desk, ["Y", /Reply: .*The value is a constant/, "y", /Nothing is left to decide/], SMALL);
  assertEquals(threads.map((one) => desk.action(one).decided_by), ["person", "person"]);
});

test("a round opens the screen for an agent's verdict that no person has seen", async (t) => {
  const stage = await openForRound(t);
  const thread = stage.thread(10, stage.bot, "The sum overflows.");
  const inClone = async (...argv: string[]) => {
    const { code, stderr } = await stage.run(argv, { cwd: stage.folder });
    assertEquals(code, 0, stderr);
  };
  await inClone("plan", stage.pr.url);
  await inClone(
    "decide",
    thread.id,
    "incorrect",
    "--cite",
    "src/cart.ts:10",
    "--decided-by",
    "agent",
    "--reason",
    "It is 10.",
  );
  const { said } = await stage.round([[SCREEN, "q"], [/What now/, "q"]]);
  assertMatch(said, /1 verdict of a model that no person has seen\.[^]*Saved in .*1 verdict of a model/);
  assertEquals(thread.isResolved, false);
});

test("a round asks before it publishes what a judge decided after the screen was left", async (t) => {
  const stage = await openForRound(t);
  const { origin } = await serve(t, async ({ question }) => completion(await answerEach(question, rebuttal)));
  stage.env.OPENAI_BASE_URL = `${origin}/v1`;
  const first = stage.thread(80, stage.maintainer, "Please split this function.");
  const meanwhile = async () => {
    await stage.run(["decide", first.id, "context", "--reply", "It is short."], { cwd: stage.folder });
    stage.thread(10, stage.bot, "The sum overflows.");
    return "c";
  };
  const { said } = await stage.round(
    [[SCREEN, "q"], [/What now/, meanwhile], [/What now/, "q"]],
    "--judge",
    "openai:x",
  );
  assertMatch(said, /1 verdict of a model that no person has seen/);
});

async function propose(desk: Awaited<ReturnType<typeof openWithJudge>>, ...threads: { id: string }[]) {
  const stdin = JSON.stringify(threads.map(({ id }) => ({ id, verdict: "confirmed", reason: "Nothing checks it." })));
  const { code, stdout } = await desk.run(["propose", desk.planPath, "--from", "-"], { stdin });
  assertEquals(code, 0, stdout);
}

test("accepting a row of the list to skim decides nothing for its group, which that list does not show", async (t) => {
  const desk = await openWithJudge(t);
  const twins = [desk.bot, desk.sandbox.bot("cursor")]
    .map((bot) => desk.thread(10, bot, "The `total` is rounded twice, which loses a cent."));
  const other = desk.thread(70, desk.bot, "Guard the empty basket.");
  await desk.plan();
  await propose(desk, twins[0], other);
  await review(desk, [":2\r\r", /\n>1 +stands +The `total`/, "y", /Saved/], SMALL);
  assertEquals([...twins, other].map((one) => desk.action(one).verdict), ["confirmed", "undecided", "undecided"]);
});

test("accepting a batch takes only the members that the question names", async (t) => {
  const desk = await openForReplanning(t);
  const threads = [10, 30, 50].map((line) => desk.thread(line, desk.bot, "**Add a docstring here.**"));
  await desk.plan();
  await desk.decide(threads[2], "declined");
  desk.pushCart({ 10: "first(total);", 30: "second(total);", 50: "third(total);" });
  await desk.plan();
  assertEquals(desk.action(threads[2]).proposal?.verdict, "fixed");
  await review(desk, ["By", /Accept 2 proposals/, "y", /Saved/], SMALL);
  assertEquals(threads.map((one) => desk.action(one).verdict), ["fixed", "fixed", "declined"]);
});

test("a key that was pressed before an agent's new proposal was drawn does not accept it", async (t) => {
  const desk = await openWithJudge(t);
  const thread = desk.thread(10, desk.bot, "The sum overflows.");
  await desk.plan();
  await review(desk, [() => propose(desk, thread), "c", /changed on disk/, "\x1by"], { ...SMALL, isHasty: true });
  assertEquals(verdictsOf(desk), ["undecided"]);
});

test("a key that was pressed before a member of a folded row was drawn does not decide it", async (t) => {
  const desk = await openWithJudge(t);
  [10, 30].forEach((line) => desk.thread(line, desk.bot, "**Add a docstring here.**"));
  await desk.plan();
  await review(desk, [/▸ 2 of/, "\rc", /Keys are ignored/], { ...SMALL, isHasty: true });
  assertEquals(verdictsOf(desk), ["undecided", "undecided"]);
});
