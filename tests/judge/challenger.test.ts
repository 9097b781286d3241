import { test, type TestContext } from "node:test";
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import type { JudgeQuestion } from "../../src/judge/question.ts";
import { suggestion } from "../app/fix/setup.ts";
import { openForRound, SCREEN } from "../app/round/setup.ts";
import { source } from "../support/stage.ts";
import { answerEach, cite, completion, lineOf, openWithJudge, rebuttal, serve } from "./support.ts";

const CHALLENGER = ["--challenger", "openai:second"];
const UPHELD = { outcome: "upheld", reason: "Line 10 is a constant." };
const DISPUTED = { outcome: "disputed", reason: "Line 10 is still wrong." };
const CLOSING = ["reply", "resolve"];

/** The judge calls every remark incorrect. The challenger answers with whatever `says.now` holds. */
async function openWithChallenger(t: TestContext, first: object) {
  const says = { now: first };
  const isChallenge = ({ remarks }: JudgeQuestion) => !!remarks[0]!.closing;
  const court = await openWithJudge(t, (q) => {
    if (isChallenge(q)) return says.now;
    return rebuttal(q, lineOf(q) === 90 ? { verdict: "confirmed" } : {});
  });
  const thread = court.thread(10);
  return {
    ...{ ...court, says, subject: thread },
    challenges: () => court.requests.filter(({ question }) => isChallenge(question)),
    standing() {
      const { verdict, challenge } = court.action(thread);
      return [verdict, challenge?.outcome, court.stepsOf(thread)];
    },
    agent: (...command: string[]) =>
      court.run([...command, court.planPath, "--from", "-"], {
        stdin: JSON.stringify([{ id: thread.id, verdict: "incorrect", reason: "So I say.", cite: ["src/cart.ts:10"] }]),
      }),
  };
}

test("the challenger sees closings without their reasons, and its outcome outlasts planning again", async (t) => {
  const court = await openWithChallenger(t, UPHELD);
  court.thread(90, court.bot, "This name is misleading.");
  assertStringIncludes(await court.judge(...CHALLENGER), "1 upheld, 0 disputed, 0 unanswered");
  const [{ question, body }] = court.challenges();
  assertEquals(question.remarks.map(({ closing }) => closing), [
    { verdict: "incorrect", evidence: [{ at: "src/cart.ts:10", quote: "const value10 = 10;" }] },
  ]);
  assert(!JSON.stringify(body).includes("The value is a constant"));
  assertEquals(court.standing(), ["incorrect", "upheld", CLOSING]);
  const before = court.text();
  await court.plan();
  await court.plan(...CHALLENGER);
  assertEquals([court.text(), court.challenges().length], [before, 1]);
});

test("a disputed verdict is a proposal, which neither planning again nor a bulk accept frees", async (t) => {
  const court = await openWithChallenger(t, DISPUTED);
  await court.judge(...CHALLENGER);
  const before = court.text();
  await court.judge();
  await court.plan();
  await court.run(["decide", court.planPath, "accept"]);
  assertEquals([court.text(), court.standing()], [before, ["undecided", "disputed", []]]);

  court.pr.push({ "src/cart.ts": source(100, { 80: "other();" }) });
  await court.judge();
  assertEquals(court.standing(), ["undecided", "unanswered", []]);
  await court.decide(court.subject, "accept");
  await court.plan(...CHALLENGER);
  assertEquals([court.action(court.subject).verdict, court.stepsOf(court.subject)], ["incorrect", CLOSING]);
});

test("a challenge without a usable answer holds the verdict back, and is asked again", async (t) => {
  const court = await openWithChallenger(t, {});
  for (const answer of [{ outcome: "maybe" }, { ...UPHELD, reason: " " }]) {
    court.says.now = answer;
    await court.judge(...CHALLENGER);
    assertEquals(court.standing(), ["undecided", "unanswered", []]);
  }
  court.says.now = UPHELD;
  await court.judge(...CHALLENGER);
  assertEquals([court.standing(), court.challenges().length], [["incorrect", "upheld", CLOSING], 3]);
});

test("changed code holds an upheld verdict back until the challenger has seen it", async (t) => {
  for (const answer of [DISPUTED, UPHELD]) {
    const court = await openWithChallenger(t, UPHELD);
    await court.judge(...CHALLENGER);
    court.pr.push({ "src/cart.ts": source(100, { 80: "other();" }) });
    for (const planAgain of [court.plan, court.judge]) {
      await planAgain();
      assertEquals(court.standing(), ["undecided", "unanswered", []]);
    }
    assertStringIncludes(await court.judge(), "is held back until the challenger has seen it");
    court.says.now = answer;
    await court.judge(...CHALLENGER);
    assertEquals(
      court.standing(),
      answer === UPHELD ? ["incorrect", "upheld", CLOSING] : ["undecided", "disputed", []],
    );
  }
});

test("a bot's further comment does not let the judge close what was challenged", async (t) => {
  for (const answer of [DISPUTED, UPHELD]) {
    const court = await openWithChallenger(t, answer);
    await court.judge(...CHALLENGER);
    court.subject.reply(court.bot, "The value on this line matters too.");
    await court.judge();
    assertEquals(court.stepsOf(court.subject), []);
  }
});

test("changed code does not hold back a verdict that a person has accepted", async (t) => {
  const court = await openWithChallenger(t, UPHELD);
  await court.plan();
  await court.agent("propose");
  await court.plan(...CHALLENGER);
  await court.decide(court.subject, "accept");
  court.pr.push({ "src/cart.ts": source(100, { 80: "other();" }) });
  await court.plan();
  assertEquals(court.standing(), ["incorrect", undefined, CLOSING]);
});

test("an agent's proposal is challenged, and stays a proposal when it is upheld", async (t) => {
  const court = await openWithChallenger(t, UPHELD);
  await court.plan();
  await court.agent("propose");
  await court.plan(...CHALLENGER);
  await court.plan();
  assertEquals(court.standing(), ["undecided", "upheld", []]);
  assert(!JSON.stringify(court.challenges()[0]!.body).includes("So I say"));
  await court.decide(court.subject, "declined", "--reply", "Not here.");
  await court.plan();
  assertEquals(court.action(court.subject).challenge, undefined);
});

test("an agent's disputed verdict becomes a proposal, and the agent cannot decide it again", async (t) => {
  const court = await openWithChallenger(t, DISPUTED);
  await court.plan();
  await court.agent("decide", "--decided-by", "agent");
  assertEquals(court.standing(), ["incorrect", undefined, CLOSING]);
  await court.plan(...CHALLENGER);
  await court.plan();
  assertEquals([court.standing(), court.action(court.subject).proposal?.by], [["undecided", "disputed", []], "agent"]);
  await court.agent("decide", "--decided-by", "agent");
  assertEquals(court.standing(), ["undecided", "disputed", []]);
});

test("an agent's other citation does not free a disputed verdict, and its reply is set aside", async (t) => {
  const court = await openWithChallenger(t, DISPUTED);
  const decide = (line: number) =>
    court.run(["decide", court.planPath, "--decided-by", "agent", "--from", "-"], {
      stdin: JSON.stringify([
        {
          id: court.subject.id,
          verdict: "incorrect",
          reason: "So I say.",
          reply: "It is constant.",
          cite: [`src/cart.ts:${line}`],
        },
      ]),
    });
  await court.plan();
  await decide(10);
  assertEquals(court.standing(), ["incorrect", undefined, CLOSING]);
  await court.plan(...CHALLENGER);
  assertEquals(court.standing(), ["undecided", "disputed", []]);
  assertEquals(court.action(court.subject).set_aside, ["It is constant."]);
  for (let round = 0; round < 2; round++) {
    await decide(11);
    await court.plan();
    assertEquals(court.standing(), ["undecided", "unanswered", []]);
  }
});

test("a round asks the judge and the challenger, and publishes only what is upheld", async (t) => {
  for (const answer of [DISPUTED, UPHELD]) {
    const court = await openWithChallenger(t, answer);
    const round = ["round", court.pr.url, "--yes", "--judge", "openai:local", ...CHALLENGER];
    assertStringIncludes((await court.run([...round, "--judge-budget", "0"])).stderr, "budget of 0 is spent");
    await court.run(round);
    assertEquals([court.challenges().length, court.subject.isResolved], [1, answer === UPHELD]);
  }
});

test("a round asks the challenger again once its own fix has changed the file", async (t) => {
  const stage = await openForRound(t);
  const answer = (q: JudgeQuestion) => q.remarks[0]!.closing ? UPHELD : rebuttal(q);
  const { origin, requests } = await serve(t, async ({ question }) => completion(await answerEach(question, answer)));
  stage.env.OPENAI_BASE_URL = `${origin}/v1`;
  const closed = stage.thread(10);
  await stage.confirm(stage.thread(70, stage.bot, suggestion("const value70 = 0;")));
  await stage.round(
    [[SCREEN, ""], [/^Make these commits/, "y"], [/^What now/, "p"], [/^Push these/, "n"]],
    "--judge",
    "openai:local",
    ...CHALLENGER,
  );
  const { verdict, challenge } = stage.entry(closed).actions[0]!;
  assertEquals([verdict, challenge?.outcome], ["incorrect", "upheld"]);
  assertStringIncludes(JSON.stringify(requests.at(-1)!.question.code), "70: const value70 = 0;");
});

test("a round does not ask whether a remark is fixed while the challenger disputes that", async (t) => {
  const stage = await openForRound(t);
  const fix = "const total = subtotal - discount;";
  const answer = (q: JudgeQuestion) =>
    q.remarks[0]!.closing ? DISPUTED : rebuttal(q, { verdict: "fixed", citations: [cite(10, fix)] });
  const { origin } = await serve(t, async ({ question }) => completion(await answerEach(question, answer)));
  stage.env.OPENAI_BASE_URL = `${origin}/v1`;
  const thread = stage.thread(10);
  await stage.fixByHand({ 10: fix });
  await stage.round([[SCREEN, ""], [/^What now/, "q"]], "--judge", "openai:local", ...CHALLENGER);
  const { verdict, challenge } = stage.entry(thread).actions[0]!;
  assertEquals([verdict, challenge?.outcome], ["undecided", "disputed"]);
});
