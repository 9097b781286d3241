import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { PLAN, source } from "../support/stage.ts";
import { FIX, openForReplanning } from "./plan/setup.ts";

test("an entry is found by its key and by any id or URL of its thread or comments", async (t) => {
  const s = await openForReplanning(t);
  const [thread, other] = [s.thread(5), s.thread(6)];
  const reply = thread.reply(s.reviewer, "Agreed.");
  await s.plan();
  const key = s.keyOf(thread);
  const ids = [thread.comments[0], reply].flatMap((comment) => [comment.id, String(comment.databaseId), comment.url]);
  for (const [index, id] of [key, key.toUpperCase(), `${key}.1`, thread.id, ...ids].entries()) {
    await s.decide({ id }, "confirmed", "--reply", `Take ${index}.`);
    assertEquals(s.entry(thread).reply?.trim(), `Take ${index}.`);
  }
  assertEquals(s.action(other).verdict, "undecided");
  await s.refuses({ id: `${key}.2` }, ["confirmed"], /no entry or action/);
  await s.refuses({ id: key.replace("cart", "crat") }, ["confirmed"], new RegExp(`did you mean ${key}`));
  await s.refuses(other, ["keep"], /no verdict to keep/);
});

test("several actions share one reply, and the thread closes only when all are settled", async (t) => {
  const s = await openForReplanning(t);
  const thread = s.thread(5);
  s.pushCart({ 5: FIX });
  await s.plan();
  s.editEntry(thread, ({ actions }) => actions.push({ ...actions[0], claim: "Rename it." }));
  const [first, second] = [1, 2].map((n) => ({ id: `${s.keyOf(thread)}.${n}` }));
  await s.decide(first, "fixed", "--cite", "src/cart.ts:5");
  await s.decide(thread, "keep");
  assertEquals(s.entry(thread).actions.map((action) => action.verdict), ["fixed", "undecided"]);
  assertEquals(s.stepsOf(thread), ["reply", "react"]);
  await s.decide(second, "incorrect", "--cite", "src/cart.ts:6");
  assertEquals(s.stepsOf(thread), ["reply", "react", "resolve"]);
  assertMatch(s.entry(thread).reply!, /^> Line 5 looks wrong\.\n\nAddressed in [^]*> Rename it\.\n\nI checked/);

  thread.resolve(s.bot);
  await s.decide(second, "confirmed");
  await s.plan();
  assertEquals(s.stepsOf(thread), ["reply", "react", "reopen"]);
  await s.publish();
  await s.replan();
  assertEquals([thread.isResolved, s.mark(thread)], [false, undefined], "our own reopening makes nothing stale");
});

test("bulk selection takes the undecided entries that meet every condition", async (t) => {
  const s = await openForReplanning(t, { files: { "src/cart.ts": source(20), "docs/a.md": source(5) } });
  const threads = [
    s.thread(1, s.bot, "Nit: spacing."),
    s.thread(2, s.bot, "It overflows."),
    s.thread(3, s.reviewer, "nit: naming."),
    s.pr.thread(s.bot, { path: "docs/a.md", line: 1, body: "Nit: a typo." }),
  ];
  const verdicts = () => threads.map((thread) => s.action(thread).verdict);
  await s.plan();
  await s.ok("decide", PLAN, "declined", "--by", `${s.bot.login}[bot]`, "--match", "NIT", "--path", "src/**");
  assertEquals(verdicts(), ["declined", "undecided", "undecided", "undecided"]);
  await s.ok("decide", PLAN, "context", "--path", "*.ts");
  assertEquals(verdicts(), ["declined", "context", "context", "undecided"]);
  await s.fails(["decide", PLAN, "context", "--by", "copilot-pull"], /No undecided entry/);

  threads[0].reply(s.bot, "Still there.");
  await s.plan();
  assertEquals([s.mark(threads[0]), s.stepsOf(threads[0])], ["changed", []]);
  await s.ok("decide", PLAN, "keep", "--path", "src");
  assertEquals([s.mark(threads[0]), s.stepsOf(threads[0])], [undefined, ["reply"]]);
});

test("--from - records all of its decisions or none", async (t) => {
  const s = await openForReplanning(t);
  const [a, b] = [s.thread(5), s.thread(6)];
  await s.plan();
  const argv = ["decide", PLAN, "--from", "-"];
  const list = (second: object) => JSON.stringify([{ id: a.id, verdict: "confirmed" }, { id: b.id, ...second }]);
  await s.fails(argv, /needs evidence/, list({ verdict: "incorrect" }));
  await s.fails(argv, /slash command/, list({ verdict: "declined", reply: "/close" }));
  await s.fails(argv, /no entry/, list({ id: "nothing", verdict: "context" }));
  await s.fails(argv, /standard input/, list({ verdict: "context", force: true }));
  await s.fails(argv, /standard input/, "[{");
  assertEquals((await s.run(argv, { stdin: list({ verdict: "incorrect", cite: ["src/cart.ts:6"] }) })).code, 0);
  assertEquals([s.stepsOf(a), s.stepsOf(b)], [["reply", "react"], ["reply", "resolve"]]);
});

test("a template follows its verdict until it is edited", async (t) => {
  const config = 'templates:\n  confirmed: "Stimmt: {at}."\n  declined: "Nicht hier: {claim}"\n';
  const s = await openForReplanning(t, { base: { ".threadplan.yaml": config } });
  const thread = s.thread(5);
  const reply = () => s.entry(thread).reply?.trim();
  await s.plan();
  await s.decide(thread, "confirmed");
  assertEquals(reply(), "Stimmt: `src/cart.ts:5`.");
  s.editEntry(thread, ({ actions }) => actions[0].verdict = "declined");
  await s.plan();
  assertEquals(reply(), "Nicht hier: Line 5 looks wrong.");
  await s.decide(thread, "context");
  assertEquals([reply(), s.stepsOf(thread)], [undefined, []]);
  await s.decide(thread, "confirmed");
  s.editEntry(thread, (entry) => entry.reply = "Mine.");
  await s.decide(thread, "confirmed");
  await s.plan();
  assertEquals(reply(), "Mine.");
  await s.decide(thread, "declined");
  assertEquals([reply(), s.action(thread).set_aside], ["Nicht hier: Line 5 looks wrong.", ["Mine."]]);
});

test("a reply is typed, read from a file or left out, and live text is refused with its line", async (t) => {
  const s = await openForReplanning(t);
  const thread = s.thread(5);
  await s.plan();
  writeFileSync(join(s.dir, "reply.md"), "\uFEFFOne.\r\n\r\nTwo.\r\n");
  await s.decide(thread, "declined", "--reply-file", "reply.md");
  assertEquals(s.entry(thread).reply?.trim(), "One.\n\nTwo.");
  await s.decide(thread, "incorrect", "--cite", "src/cart.ts:5", "--no-reply");
  assertEquals(s.stepsOf(thread), ["resolve"]);
  await s.refuses(thread, ["declined", "--reply-file", "absent.md"], /no file absent\.md/);
  await s.refuses(thread, ["declined", "--reply-file", "reply.md", "--reply", "x"], /only one of/);

  assertStringIncludes((await s.decide(thread, "declined", "--reply", "@some/file.md")).stderr, "--reply-file");
  await s.decide(thread, "declined", "--reply", "I will /merge it later.");
  const token = ["ghp", "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"].join("_");
  for (const line of ["/merge", "@coderabbitai review", "<!-- threadplan:v1 {} -->", `Use ${token}`]) {
    assert(!(await s.refuses(thread, ["declined", "--reply", `Fine.\n${line}`], /line 2/)).includes(token));
  }
  await s.refuses(thread, ["declined", "--reply", "", "--attest", "Ask @coderabbitai"], /wake that bot/);
});
