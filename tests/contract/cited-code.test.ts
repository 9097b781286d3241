// Which code a reply cites, which commit it names for it, and where its links lead.
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { openSandbox, ourReplies, source, type Stage } from "../support/stage.ts";
import { contract } from "./forges.ts";
import { commitLocally, gitIn, openWithListeningBots } from "./round.ts";
import { applies } from "./setup.ts";

const CART = "src/cart.ts";
const short = (sha: string) => sha.slice(0, 7);
const actionOf = (stage: Stage, thread) => stage.entry(thread).actions[0];
const answer = (thread) => ourReplies(thread)[0].body;

contract("a committed plan is no place to which removed code moved", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(10);
  const removal = stage.pr.push({ [CART]: source(100, { 10: "" }) });
  await stage.plan();
  await stage.decide(thread, "fixed", "--gone", `${CART}:10`);
  stage.pr.push({ "plans/pr-9.yaml": stage.text(), "elsewhere/review.yml": stage.text(), "notes.md": "More.\n" });
  await stage.plan();
  assertEquals(actionOf(stage, thread).stale, undefined);
  stage.pr.push({ "settings.yaml": `run: ${actionOf(stage, thread).evidence[0].gone}\n` });
  await stage.plan();
  assertEquals(actionOf(stage, thread).stale, "evidence: that text moved to settings.yaml");
  stage.pr.push({ "settings.yaml": "run: nothing\n" });
  await stage.plan();
  await applies(stage, 0);
  assertStringIncludes(answer(thread), `Addressed in ${short(removal)}.`);
});

contract("a link opens the commit that the reply names, with that commit's line numbers", async (t) => {
  const stage = await openSandbox(t);
  const [incorrect, fixed] = [10, 50].map((line) => stage.thread(line));
  const text = source(100, { 50: "const value50 = checked(50);" });
  const named = stage.pr.push({ [CART]: text });
  await stage.plan();
  await stage.decide(incorrect, "incorrect", "--cite", `${CART}:11`, "--only");
  await stage.decide(fixed, "fixed", "--cite", `${CART}:50`, "--only");
  stage.pr.push({ [CART]: `// One.\n// Two.\n${text}` });
  await stage.plan();
  await applies(stage, 0);
  for (const [thread, line] of [[incorrect, 11], [fixed, 50]] as const) {
    for (const part of [` ${short(named)}`, `[\`${CART}:${line}\`]`, `/blob/${named}/${CART}#L${line})`]) {
      assertStringIncludes(answer(thread), part);
    }
  }
});

contract("a link opens an unpushed commit only if no public one has the lines", async (t) => {
  const { stage, threads } = await openWithListeningBots(t, { bots: [["push"]] });
  const head = stage.pr.head;
  const fix = gitIn(stage)("rev-parse", "HEAD");
  commitLocally(stage, source(100, { 1: "const fixed = 0;", 70: "// One.\n// Two." }));
  await stage.plan("--with-push");
  await stage.decide(threads[1], "incorrect", "--cite", `${CART}:81`, "--reply", "");
  await applies(stage, 0, "--allow-push");
  assertStringIncludes(answer(threads[0]), `/blob/${fix}/${CART}#L1)`);
  assertStringIncludes(answer(threads[1]), `/blob/${head}/${CART}#L80)`);
});

contract("a fix names no commit after which the remark's lines changed again", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.pr.thread(stage.reviewer, { path: CART, startLine: 10, line: 11, body: "Lock it once." });
  stage.pr.push({ [CART]: source(100, { 10: "lock().lock();", 11: "release(value11);" }) });
  await stage.plan();
  await stage.decide(thread, "fixed", "--cite", `${CART}:11`);
  stage.pr.push({ [CART]: source(100, { 10: "lock();", 11: "release(value11);" }) });
  const last = stage.pr.push({ [CART]: source(100, { 10: "lock();", 11: "release(value11);", 60: "other();" }) });
  await stage.plan();
  await applies(stage, 0);
  assertStringIncludes(answer(thread), `Addressed as of ${short(last)}.`);
});

contract("removed code is linked by its lines, and names even a large commit that removed it", async (t) => {
  const stage = await openSandbox(t);
  const kept = { 5: 'const id = task["task_id"];' };
  const reviewed = stage.pr.push({ [CART]: source(100, { ...kept, 20: 'task["task_id"];' }) });
  const [line, block] = [20, 40].map((number) => stage.thread(number));
  stage.pr.push({ [CART]: source(100, { ...kept, 20: 'return task["task_id"];' }) });
  await stage.plan();
  const { stderr } = await stage.run(["decide", stage.planPath, stage.keyOf(line), "fixed", "--gone", `${CART}:20`]);
  assertStringIncludes(stderr, "that text is still in");

  const others = Object.fromEntries(Array.from({ length: 25 }, (_, n) => [`src/part${n}.ts`, `part(${n});\n`]));
  const removal = stage.pr.push({ ...others, [CART]: source(100, { ...kept, 20: "", 40: "", 41: "" }) });
  stage.pr.push({ "notes.md": "More.\n" });
  await stage.plan();
  await stage.decide(line, "fixed", "--gone", `${CART}:20`, "--only");
  await stage.decide(block, "fixed", "--gone", `${CART}:40-41`, "--only");
  await applies(stage, 0);
  assertStringIncludes(answer(block), `Addressed in ${short(removal)}.`);
  // An earlier commit had already rewritten this line.
  assertStringIncludes(answer(line), `Addressed as of ${short(stage.pr.head)}.`);
  assertStringIncludes(answer(line), `Code was removed from \`${CART}\` ([line 20 as reviewed](`);
  assertStringIncludes(answer(line), '#L20)): `task["task_id"];`.');
  assertStringIncludes(answer(block), `Code was removed from \`${CART}\` ([lines 40-41 as reviewed](`);
  assertStringIncludes(answer(block), `/blob/${reviewed}/${CART}#L40-`);
});

contract("a hint cites what is new in a block, and not only its head", async (t) => {
  const stage = await openSandbox(t);
  stage.pr.push({ [CART]: source(100, { 10: "except Exception:", 11: "  pass" }) });
  const thread = stage.thread(10, stage.reviewer, "Do not swallow errors with `except Exception`.");
  stage.pr.push({ [CART]: source(100, { 10: "except Exception as exc:", 11: "  log.warning(exc)" }) });
  await stage.plan();
  assertEquals(actionOf(stage, thread).proposal.evidence, [{ at: `${CART}:11`, quote: "log.warning(exc)" }]);
});

contract("a quote that moved and stands twice is called ambiguous", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(10);
  const text = source(100, { 10: "check(total);", 80: "check(total);" });
  stage.pr.push({ [CART]: text });
  await stage.plan();
  await stage.decide(thread, "fixed", "--cite", `${CART}:10`);
  stage.pr.push({ [CART]: `// One.\n${text}` });
  await stage.plan();
  assert(actionOf(stage, thread).stale.endsWith("it stands at lines 11 and 81, so cite the one that you mean"));
});
