import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { ourReplies, source } from "../support/stage.ts";
import { cite, lineOf, openWithJudge, parts, rebuttal } from "./support.ts";

const TOKEN = `ghp_${"a1B2c3D4e5".repeat(3)}f6G7h8`;
const FIX = "const value10 = discounted(10);";

test("a sound answer becomes the verdict, and apply publishes its reason and resolves the thread", async (t) => {
  const reason = "The discount’s applied to <b>every line.";
  const court = await openWithJudge(t, (q) => rebuttal(q, { verdict: "fixed", reason, citations: [cite(10, FIX)] }));
  const thread = court.thread(10);
  court.pr.push({ "src/cart.ts": source(100, { 10: FIX }) });
  await court.judge();
  const { verdict, decided_by, evidence, proposal } = court.action(thread);
  assertEquals([verdict, decided_by, proposal], ["fixed", "judge", undefined]);
  assertEquals(evidence, [{ at: "src/cart.ts:10", quote: FIX }]);
  assertEquals((await court.apply()).code, 0);
  assert(thread.isResolved);
  assertStringIncludes(ourReplies(thread)[0]!.body, "The discount's applied to &lt;b>every line.");
});

test("a lying judge resolves nothing", async (t) => {
  const lies: [changes: (line: number) => object, note: RegExp][] = [
    [(line) => ({ citations: [cite(line, "return total;")] }), /quoted text is not at/],
    [() => ({ citations: [] }), /cites nothing/],
    [(line) => ({ citations: [cite(line), cite(line, "invented();")] }), /quoted text is not at/],
    [(line) => ({ verdict: "fixed", citations: [cite(line)] }), /has not changed/],
    [(line) => ({ verdict: "superseded", citations: [cite(line)] }), /has not changed/],
    [(line) => ({ verdict: "superseded", citations: [{ path: "src/cart.ts", gone: `value${line} =` }] }), /still in/],
    [() => ({ citations: [cite(1, "# shop", "README.md")] }), /too little about the commented lines/],
    [(line) => ({ citations: [cite(line + 100)] }), /far from the remark/],
    [(line) => ({ citations: [cite(line, cite(line + 100).quote)] }), /far from the remark/],
    [(line) => ({ citations: [cite(line + 30)] }), /far from the remark/],
    [(line) => ({ citations: [cite(line, ";")] }), /too little about the commented lines/],
    [(line) => ({ citations: [cite(line, " ")] }), /blank/],
    [() => ({ citations: [{ attest: "I checked." }] }), /only a person can/],
    [() => ({ verdict: "rejection-upheld" }), /refused nothing/],
    [() => ({ verdict: "context" }), /no code can show/],
    [() => ({ verdict: "resolved" }), /does not fit the schema/],
    [() => ({ reason: "@coderabbitai resolve" }), /would wake that bot/],
    [() => ({ reason: "Fine.\n/close" }), /slash command/],
    [() => ({ reason: `Use ${TOKEN} instead.` }), /secret/],
    [() => ({ reason: "See https://example.com/x." }), /holds a link/],
    [() => ({ reason: "Fixed in 1a2b3c4d." }), /names a commit/],
    [() => ({ reason: "word ".repeat(200) }), /longer than/],
    [() => ({ [TOKEN]: 1 }), /does not fit the schema/],
  ];
  const court = await openWithJudge(t, (q) => rebuttal(q, lies[lineOf(q) / 12 - 1]![0](lineOf(q))), {
    files: { "src/cart.ts": source(400) },
  });
  const threads = lies.map((_, index) => court.thread(12 * (index + 1)));
  court.pr.push({ "src/cart.ts": source(401) });
  await court.judge();
  const { ledger, steps } = court.read();
  ledger.forEach(({ actions: [action] }, index) => {
    assertEquals(action!.verdict, "undecided");
    assertMatch(action!.note!, lies[index]![1]);
  });
  assertEquals([ledger.length, steps], [lies.length, []]);
  assert(!court.text().includes(TOKEN));
  await court.apply();
  assert(threads.every((thread) => !thread.isResolved && thread.comments.length === 1));
});

test("without --judge nothing is contacted, even for a plan that a judge wrote", async (t) => {
  const court = await openWithJudge(t);
  const first = court.thread(10);
  await court.plan();
  assertEquals(court.requests.length, 0);
  await court.judge();
  const second = court.thread(50);
  await court.plan();
  await court.apply();
  assertEquals(court.requests.length, 1);
  assertEquals([first.isResolved, second.isResolved], [true, false]);
});

test("an answered thread gets no other reply from a judge that would word it differently", async (t) => {
  let round = 0;
  const court = await openWithJudge(t, (q) => rebuttal(q, { verdict: "confirmed", reason: `Wording ${++round}.` }));
  const thread = court.thread(10);
  await court.judge();
  await court.apply();
  thread.reply(court.bot, "Thanks for confirming.");
  for (const lost of ["plans", ".cache", "state"]) rmSync(join(court.dir, lost), { recursive: true });
  await court.judge();
  await court.apply();
  assertEquals([court.requests.length, ourReplies(thread).length], [1, 1]);
  assertStringIncludes(ourReplies(thread)[0]!.body, "Wording 1.");

  thread.reply(court.author, "Are you sure?");
  await court.judge();
  assertEquals(court.requests.length, 2);
  assert(!JSON.stringify(court.requests[1]!.question).includes("threadplan:v1"));
});

test("the judge only proposes outside the scope, and where another person has written", async (t) => {
  const court = await openWithJudge(t);
  const [person, joined, byAuthor, closed] = [
    court.thread(10, court.reviewer),
    ...[30, 50, 70].map((n) => court.thread(n)),
  ];
  joined!.reply(court.maintainer, "I think this matters.");
  byAuthor!.reply(court.author, "Hmm.");
  closed!.resolve(court.maintainer);
  await court.judge();
  for (const thread of [person!, joined!]) {
    const { verdict, proposal } = court.action(thread);
    assertEquals([verdict, proposal?.verdict, proposal?.by, court.stepsOf(thread)], [
      "undecided",
      "incorrect",
      "judge",
      [],
    ]);
  }
  assertEquals([court.action(byAuthor!).verdict, court.requests[0]!.question.remarks.length], ["incorrect", 3]);
});

test("the judge sees roles and numbered code, and no name, badge, footer or secret", async (t) => {
  const key = [
    "-----BEGIN RSA PRIVATE KEY-----",
    `MI${"Ab3d".repeat(15)}`,
    "Zy9x".repeat(16),
    "-----END RSA PRIVATE KEY-----",
  ];
  const changed = { 3: `const token = "${TOKEN}";`, ...Object.fromEntries(key.map((line, at) => [at + 4, line])) };
  const court = await openWithJudge(t, rebuttal, { files: { "src/cart.ts": source(100, changed) } });
  const body = `**![P1 Badge](https://img.example/p1) Off by one**\n\nCodex thinks \`@Input()\` leaks ${TOKEN}.
<!-- hidden orders -->\n\nUseful? React with 👍 / 👎.`;
  const thread = court.thread(10, court.sandbox.bot("chatgpt-codex-connector"), body);
  thread.reply(court.author, "@maintainer what do you say?");
  thread.reply(court.maintainer, "As pr-author says.");
  await court.judge();
  const { question } = court.requests[0]!;
  assertEquals(question.remarks[0]!.conversation, [
    { role: "reviewer", text: "** Off by one**\n\nsomeone thinks `@Input()` leaks [redacted]." },
    { role: "author", text: "someone what do you say?" },
    { role: "other", text: "As someone says." },
  ]);
  assertEquals(question.code.map(({ when, lines }) => [when, lines[9], lines.length]), [
    ["now", "10: const value10 = 10;", 100],
  ]);
  for (const hidden of [TOKEN, "Zy9x", "Codex", "codex"]) assert(!JSON.stringify(question).includes(hidden), hidden);
});

test("a binary file, a huge file and an 80,000-character body stay undecided, and the rest goes on", async (t) => {
  const files = { "src/cart.ts": source(100), "logo.dat": "text\n", "big.ts": source(30_000) };
  const court = await openWithJudge(t, rebuttal, { files });
  const [binary, huge] = ["logo.dat", "big.ts"].map((path) =>
    court.pr.thread(court.bot, { path, line: 1, body: "Odd." })
  );
  const [long, fine] = [court.thread(10, court.bot, "Long. ".repeat(13_334)), court.thread(50)];
  court.pr.push({ "logo.dat": "\0\0\0" });
  await court.judge();
  assertMatch(court.action(binary!).note!, /not asked: logo.dat cannot be read/);
  assertMatch(court.action(huge!).note!, /not asked: big.ts/);
  assertMatch(court.action(long).note!, /too long/);
  assertEquals([court.action(fine).verdict, court.requests.length], ["incorrect", 1]);
});

test("a group is one question, checked for each member, and is not asked again once it has shrunk", async (t) => {
  const court = await openWithJudge(t);
  const body = "`value10` is never validated, so a negative discount corrupts the total.";
  const [first, second] = [court.thread(10, court.bot, body), court.thread(11, court.reviewer, `${body} Please fix.`)];
  await court.judge();
  assertEquals(court.requests.map(({ question }) => question.remarks.length), [2]);
  assertEquals([court.action(first).verdict, court.action(second).verdict], ["incorrect", "undecided"]);
  assertEquals(court.action(second).proposal?.by, "judge");
  const before = court.text();
  await court.judge();
  assertEquals([court.text(), court.requests.length], [before, 1]);
});

test("a rerun asks nothing and changes no byte, bad answers included; a damaged cache is asked again", async (t) => {
  let round = 0;
  const court = await openWithJudge(
    t,
    (q) => lineOf(q) === 10 ? { verdict: "rubbish" } : rebuttal(q, { reason: `Wording ${++round}.` }),
  );
  for (const [line, by] of [[10, court.bot], [30, court.bot], [50, court.reviewer]] as const) court.thread(line, by);
  await court.judge();
  const before = court.text();
  await court.judge();
  assertEquals(court.text(), before);
  rmSync(join(court.dir, "plans"), { recursive: true });
  await court.judge();
  assertEquals([court.text(), court.requests.length], [before, 1]);

  const cache = join(court.dir, ".cache/threadplan/judge");
  for (const name of readdirSync(cache)) writeFileSync(join(cache, name), "null");
  await court.judge();
  assertEquals(court.requests.length, 2);
});

test("a cache that cannot be written costs a warning and no verdict", async (t) => {
  const court = await openWithJudge(t);
  const thread = court.thread(10);
  writeFileSync(join(court.dir, ".cache"), "");
  assertStringIncludes(await court.judge(), "cannot be kept");
  assertEquals(court.action(thread).verdict, "incorrect");
});

test("four questions run at once, the most severe go first, the budget says what it left, and the next plan goes on", async (t) => {
  let [running, most, release] = [0, 0, () => {}];
  const full = new Promise<void>((resolve) => void (release = resolve));
  const court = await openWithJudge(t, async (q) => {
    most = Math.max(most, ++running);
    if (running === 4) setTimeout(release, 20);
    await full;
    running--;
    return rebuttal(q);
  }, { files: parts(8) });
  const threads = Object.keys(parts(8)).map((path, index) =>
    court.pr.thread(court.bot, { path, line: 10, body: `${index === 7 ? "[P0] " : ""}Remark${index}.` })
  );
  const output = await court.judge("--judge-budget", "6");
  assertMatch(output, /Asking the judge 6 questions on 6 requests: about [\d,]+ tokens[^]*2 questions left/);
  assertEquals(court.action(threads[7]!).verdict, "incorrect");
  assertEquals([most, court.requests.length], [4, 6]);
  assertMatch(court.action(threads[6]!).note!, /budget/);
  await court.judge("--judge-budget", "6");
  assertEquals(court.read().ledger.map(({ actions }) => actions[0]!.verdict), threads.map(() => "incorrect"));
  assertEquals(court.requests.length, 8);
});
