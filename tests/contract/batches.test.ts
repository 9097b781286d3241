// Deciding many remarks at once: a batch, a level of severity, and the untouched files.
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { decide } from "../../src/mod.ts";
import { nitpicks } from "../app/plan/nitpicks.ts";
import { FIX, openForReplanning, suggesting } from "../app/plan/setup.ts";
import { ourReplies, source } from "../support/stage.ts";
import { contract } from "./forges.ts";

const DOCSTRING = "**Add a docstring here.**\n\nIt has none.";
const CONFIG = { ".threadplan.yaml": "bots: [lint, other, coderabbitai]\n" };

/** Three remarks by one bot under one rule, in two files. */
async function openBatch(t, body = DOCSTRING) {
  const s = await openForReplanning(t, {
    base: CONFIG,
    files: { "src/cart.ts": source(100), "src/tax.ts": source(20) },
  });
  const lint = s.sandbox.bot("lint");
  const members = [
    s.thread(10, lint, body),
    s.thread(50, lint, body),
    s.pr.thread(lint, { path: "src/tax.ts", line: 5, body }),
  ];
  const verdicts = (subjects = members) => subjects.map((one) => s.action(one).verdict);
  const batch = () => s.action(members[0]).batch!;
  const decideAll = (...words: string[]) => s.ok("decide", s.planPath, ...words);
  return { ...s, lint, members, verdicts, batch, decideAll };
}

contract("one reviewer's remarks under one rule share a batch, which is decided only by its name", async (t) => {
  const s = await openBatch(t);
  const others = [
    s.thread(30, s.sandbox.bot("other"), DOCSTRING),
    s.thread(70, s.lint, "**Remove the unused import.**"),
    ...[80, 90].map((line) => s.thread(line, s.reviewer, DOCSTRING)),
  ];
  const { stdout } = await s.ok("plan", s.pr.url);
  await s.replan();
  const name = s.batch();
  assertMatch(name, /^add-a-docstring-[0-9a-f]{4}$/);
  assertEquals([...s.members, ...others].map((one) => s.action(one).batch), [name, name, name, ...Array(4)]);
  assertMatch(stdout, new RegExp(`Batches: .*\n +${name} \\(3 by lint\\): Add a docstring here`));
  assertStringIncludes((await s.ok("show", s.planPath)).stdout, `batch: ${name}`);
  await s.fails(["decide", s.planPath, name, "declined"], /is a batch; to decide all of its members, give --batch/);
  await s.fails(["decide", s.planPath, "--batch", "add-a", "declined"], new RegExp(`did you mean ${name}`));

  await s.decide(s.members[0], "confirmed");
  assertEquals(s.verdicts(), ["confirmed", "undecided", "undecided"]);
  await s.decideAll("--batch", name, "declined", "--reply", "We document modules only.");
  assertEquals(s.verdicts(), ["confirmed", "declined", "declined"]);
  assertEquals(s.verdicts(others), Array(4).fill("undecided"));
  await s.replan();
  assertEquals(s.action(s.members[2]).batch, name);
  await s.publish();
  for (const thread of s.members.slice(1)) {
    assertEquals([ourReplies(thread).length, thread.isResolved], [1, false]);
    assertStringIncludes(ourReplies(thread)[0].body, "We document modules only.");
  }
});

contract("a fixed batch cites each member's own change, and names the members that have none", async (t) => {
  const s = await openBatch(t);
  await s.plan();
  const fixing = ["decide", s.planPath, "--batch", s.batch(), "fixed"];
  await s.fails(fixing, /stays undecided: no change of its own shows that it is fixed/);
  s.pushCart({ 10: FIX, 50: "const documented = 50;" });
  await s.replan();
  await s.fails([...fixing, "--cite", "src/cart.ts:10"], /one place cannot show what became of every member/);

  await s.fails(fixing, /only a hint says that it is fixed; accept it after a look, or give --hints/);
  const { stderr } = await s.ok(...fixing, "--hints");
  assertEquals(s.verdicts(), ["fixed", "fixed", "undecided"]);
  assertEquals(s.members.slice(0, 2).map((one) => s.action(one).evidence), [
    [{ at: "src/cart.ts:10", quote: FIX }],
    [{ at: "src/cart.ts:50", quote: "const documented = 50;" }],
  ]);
  assertStringIncludes(stderr, `${s.keyOf(s.members[2])} is in the batch and stays undecided`);
  await s.fails([...fixing, "--attest", "I wrote them all."], /nothing shows that its file has changed/);
  await s.publish();
  assertEquals(s.members.map((one) => [ourReplies(one).length, one.isResolved]), [[1, true], [1, true], [0, false]]);
});

contract("each member's own suggestion is checked", async (t) => {
  const s = await openBatch(t, `**Use the shared total.**\n\n${suggesting(FIX)}`);
  s.pushCart({ 10: FIX, 50: "const other = 50;" });
  await s.plan("--scope", "nobody");
  const { stderr } = await s.decideAll("--batch", s.batch(), "fixed", "--suggestion");
  assertEquals(s.verdicts(), ["fixed", "undecided", "undecided"]);
  assertEquals(stderr.match(/is in the batch and stays undecided/g)!.length, 2);
});

contract("an attestation covers a batch, except a member with later comments, and lapses for each file", async (t) => {
  const s = await openBatch(t);
  s.members[1].reply(s.reviewer, "This one is public, so it needs one.");
  await s.plan();
  const naming = ["decide", s.planPath, "--batch", s.batch()];
  await s.fails([...naming, "incorrect"], /needs evidence that holds for the whole rule/);
  await s.fails([...naming, "rejection-upheld", "--attest", "So."], /what the author said in one conversation/);
  await s.fails([...naming, "declined", "--accepted", "1"], /names a comment in one conversation/);
  const { stderr } = await s.ok(...naming, "incorrect", "--attest", "Private names need none.");
  assertEquals(s.verdicts(), ["incorrect", "undecided", "incorrect"]);
  assertStringIncludes(stderr, `${s.keyOf(s.members[1])} is in the batch and stays undecided: it has later comments`);

  s.pr.push({ "src/tax.ts": source(21) });
  await s.replan();
  assertEquals(s.members.map(s.mark), [undefined, undefined, "evidence"]);
  await s.ok(...naming, "keep");
  await s.publish();
  assertEquals(s.members.map((one) => one.isResolved), [true, false, true]);
});

contract("a list of decisions and the library name a batch too", async (t) => {
  const s = await openBatch(t);
  await s.plan();
  const from = ["decide", s.planPath, "--from", "-"];
  const declined = { batch: s.batch(), verdict: "declined" as const };
  await s.fails(
    from,
    /no entry or action "nothing"/,
    JSON.stringify([declined, { id: "nothing", verdict: "context" }]),
  );
  await s.fails(from, /batch|id/, JSON.stringify([{ ...declined, id: s.keyOf(s.members[0]) }]));
  assertEquals((await s.run(from, { stdin: JSON.stringify([declined]) })).code, 0);
  assertEquals(s.verdicts(), Array(3).fill("declined"));
  await s.ok("undo", s.planPath);
  await decide(s.planPath, [{ ...declined, verdict: "confirmed" }], { cwd: s.dir, env: s.env });
  assertEquals(s.verdicts(), Array(3).fill("confirmed"));
});

contract("a batch spans threads and the requests of a comment, and each request gets the words", async (t) => {
  const s = await openForReplanning(t, { base: CONFIG });
  const rabbit = s.sandbox.bot("coderabbitai");
  const thread = s.thread(10, rabbit, DOCSTRING);
  const list = s.pr.comment(
    rabbit,
    nitpicks({ 30: "Add a docstring here.", 50: "Sort these imports.", 70: "Add a docstring here." }),
  );
  await s.replan();
  await s.ok("decide", s.planPath, "--batch", s.action(thread).batch!, "declined", "--reply", "Modules only.");
  assertEquals(s.entry(list).actions.map(({ verdict, reply }) => [verdict, reply]), [
    ["declined", "Modules only."],
    ["undecided", undefined],
    ["declined", "Modules only."],
  ]);
  await s.ok("decide", s.planPath, "--severity", "nit", "confirmed");
  assertEquals(s.entry(list).actions[1].verdict, "confirmed");
  await s.replan();
  await s.publish();
  assertEquals(ourReplies(thread).length, 1);
});

contract("--untouched selects the remarks on unchanged files, and closes nothing", async (t) => {
  const s = await openBatch(t);
  const general = s.pr.comment(s.reviewer, "Please explain the rounding.");
  s.pushCart({ 90: FIX });
  const later = s.thread(20);
  await s.plan();
  for (
    const words of [
      ["fixed", "--attest", "Done."],
      ["superseded"],
      ["incorrect", "--cite", "src/tax.ts:5"],
      ["rejection-upheld"],
      ["declined", "--attest", "Not here."],
      ["accept"],
      ["keep"],
    ]
  ) await s.fails(["decide", s.planPath, "--untouched", ...words], /can close a thread.*the fix may be elsewhere/s);
  await s.fails(["decide", s.planPath, "--untouched", "--by", "reviewer", "confirmed"], /No undecided entry/);
  await s.decideAll("--untouched", "--by", "lint", "declined");
  assertEquals(s.verdicts([...s.members, later]), ["undecided", "undecided", "declined", "undecided"]);
  await s.decideAll("--untouched", "confirmed");
  assertEquals(s.verdicts([later, general]), ["confirmed", "undecided"]);
  await s.publish();
  assert([...s.members, later].every((thread) => !thread.isResolved));
});

const LABELS = [
  ["_🧹 Nitpick_ | _🔵 Trivial_\n\n**Sort it.**", "trivial", "nit"],
  ["_⚠️ Potential issue_ | _🟠 Major_\n\n**It leaks.**", "major", "high"],
  ["![medium](https://example.com/medium-priority.svg)\n\nIt is slow.", "medium", "medium"],
  ["### It rounds twice\n\n<!-- **Low Severity** -->\n\nCents drift.", "low", "low"],
  ['<img alt="P2" src="p2.svg"> **It retries forever**', "p2", "medium"],
  ["**![P0 Badge](https://example.com/p0) It drops orders**", "p0", "critical"],
  ["🟡 Nit: the name is long.", "nit", "nit"],
  ["**Bug:** It throws.\n<sub>Severity: HIGH | Confidence: 0.9</sub>", "high", "high"],
  ['<h3><img src="https://example.com/severity_indicator_minor.svg"/>It is unused</h3>', "minor", "low"],
  ["nitpick (non-blocking): a comma is missing.", "nitpick", "nit"],
  ["Super nit: two spaces.", "nit", "nit"],
  ["This is no minor matter.", undefined, undefined],
] as const;

contract("severities share one scale, which selects requests before and after they are decided", async (t) => {
  const s = await openForReplanning(t);
  const threads = LABELS.map(([body], index) => s.thread(8 * index + 1, index > 8 ? s.reviewer : s.bot, body));
  assertMatch((await s.ok("plan", s.pr.url)).stdout, /Nitpicks: 4, which `decide --severity nit`/);
  assertEquals(
    threads.map(s.action).map(({ severity, level }) => [severity, level]),
    LABELS.map((row) => row.slice(1)),
  );
  const having = (verdict: string) => threads.flatMap((one, index) => s.action(one).verdict === verdict ? [index] : []);
  await s.fails(
    ["decide", s.planPath, "--severity", "minor", "declined"],
    /counts as low, and the levels are nit, low/,
  );

  await s.ok("decide", s.planPath, "--severity", "nit", "--by", "reviewer", "--match", "comma", "confirmed");
  await s.ok("decide", s.planPath, "--severity", "nitpick", "--severity", "low", "--path", "src", "declined");
  assertEquals([having("confirmed"), having("declined")], [[9], [0, 3, 6, 8, 10]]);
  for (const index of [0, 3]) threads[index].reply(s.reviewer, "Why not?");
  await s.replan();
  assertEquals(threads.map((one) => s.action(one).level), LABELS.map((row) => row[2]));
  await s.ok("decide", s.planPath, "--severity", "nit", "keep");
  assertEquals([0, 3].map((index) => s.mark(threads[index])), [undefined, "changed"]);
});

contract("an attested fix covers only the members with a change at or beside their lines", async (t) => {
  const s = await openBatch(t);
  s.pushCart({ 9: "/** The tenth. */" });
  await s.plan();
  const { stderr } = await s.decideAll("--batch", s.batch(), "fixed", "--attest", "I wrote the docstrings.");
  assertEquals(s.verdicts(), ["fixed", "undecided", "undecided"]);
  assertStringIncludes(stderr, "stays undecided: nothing has changed at its lines or next to them");
});

contract("one citation serves a linter's code and no title, and a remark with two points is in no batch", async (t) => {
  const s = await openBatch(t, "**Possible null dereference**\n\nIt may be null.");
  const coded = [20, 30].map((line) => s.thread(line, s.lint, "**Tag the fence (MD040).**"));
  const longer = ["It may be null. Also, the total overflows.", "It may be null.\n\n**The total overflows here**"]
    .map((words, index) => s.thread(70 + 10 * index, s.lint, `**Possible null dereference**\n\n${words}`));
  await s.plan();
  assertEquals(longer.map((one) => s.action(one).batch), [undefined, undefined]);
  const citing = ["incorrect", "--cite", "src/cart.ts:9"];
  await s.fails(["decide", s.planPath, "--batch", s.batch(), ...citing], /these remarks share only a title/);
  await s.decideAll("--batch", s.action(coded[0]).batch!, ...citing);
  assertEquals(s.verdicts([s.members[0], ...coded]), ["undecided", "incorrect", "incorrect"]);
});

contract("the points of a split remark keep its level, and its title is none of them", async (t) => {
  const s = await openForReplanning(t);
  const thread = s.thread(
    10,
    s.bot,
    "_🧹 Nitpick_ | _🔵 Trivial_\n\n**Tidy the helper**\n\n1. Rename it.\n2. Add a test.",
  );
  await s.plan();
  await s.ok("decide", s.planPath, s.keyOf(thread).slice(0, -1), "--split");
  assertEquals(s.entry(thread).actions.map(({ level }) => level), ["nit", "nit"]);
  await s.replan();
  await s.ok("decide", s.planPath, "--severity", "nit", "confirmed");
  assertEquals(s.entry(thread).actions.map(({ claim, verdict }) => [claim, verdict]), [
    ["Rename it.", "confirmed"],
    ["Add a test.", "confirmed"],
  ]);
});
