import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { ourReplies, PLAN, source } from "../../support/stage.ts";
import { CART, openWithClone, suggestion } from "./setup.ts";

const TEN = "const value10 = 0;";

test("fix and then apply --allow-push closes the thread, citing the pushed commit", async (t) => {
  const shop = await openWithClone(t);
  const thread = shop.thread(10, shop.bot, suggestion(TEN));
  await shop.confirm(thread);
  await shop.commit("Plan the replies", { [PLAN]: undefined });
  await shop.git("config", "user.name", "the-user");
  appendFileSync(join(shop.dir, "README.md"), "uncommitted\n");

  assertStringIncludes(await shop.fix(0), "The fixes are unchecked");
  assertEquals(await shop.subjects(), ["Plan the replies", "Replace `10` with `0` in value10 in src/cart.ts"]);
  assertEquals(await shop.git("log", "-1", "--format=%an %cn"), "the-user the-user");
  assertEquals([shop.file(), shop.file("README.md")], [source(100, { 10: TEN }), "# shop\nuncommitted\n"]);
  assertEquals(shop.entry(thread).actions[0]!.evidence, [{ suggestion: shop.read().snapshot[0]!.comments[0]!.id }]);
  assertStringIncludes(await shop.fix(0), "nothing to fix");

  const final = await shop.git("rev-parse", "HEAD");
  const { code, stderr } = await shop.apply("--allow-push");
  assertEquals([code, shop.pr.head, thread.isResolved], [0, final, true], stderr);
  assertStringIncludes(ourReplies(thread)[0]!.body, final.slice(0, 7));
});

test("suggestions follow shifted lines, keep line endings, go by surface, and need their anchor", async (t) => {
  const crlf = (text: string) => text.replaceAll("\n", "\r\n");
  const files = { "docs/cart.md": "One\n", "spec/cart.ts": "one();\n", [CART]: crlf(source(60)) };
  const shop = await openWithClone(t, { files });
  const on = (path: string, line: string) => shop.pr.thread(shop.bot, { path, line: 1, body: suggestion(line) });
  const threads = [
    on("docs/cart.md", "Two"),
    on("spec/cart.ts", "two();"),
    shop.thread(10, shop.bot, suggestion(TEN, "const extra = 1;")),
    shop.thread(25, shop.bot, suggestion("")),
    shop.thread(40, shop.bot, suggestion("const value40 = 0;")),
    shop.thread(55, shop.bot, suggestion("const value55 = 0;")),
  ];
  await shop.commit("Shift", { [CART]: crlf(`// cart\n${source(60, { 55: "const other = 55;" })}`) });
  await shop.plan("--with-push");
  await shop.confirm(...threads);

  assertStringIncludes(await shop.fix(5), "the lines that its suggestion replaces have changed");
  const changed = { 10: `${TEN}\nconst extra = 1;`, 40: "const value40 = 0;", 55: "const other = 55;" };
  assertEquals(shop.file(), crlf(`// cart\n${source(60, changed).replace("const value25 = 25;\n", "")}`));
  assertEquals((await shop.subjects()).slice(2), [
    "Remove value25 from src/cart.ts",
    "Replace `40` with `0` in value40 in src/cart.ts",
    "Replace `one` with `two` in spec/cart.ts",
    "Replace `One` with `Two` in docs/cart.md",
  ]);
  assertEquals(shop.verdicts(...threads), ["fixed", "fixed", "fixed", "fixed", "fixed", "confirmed"]);
});

test("a group gets one commit, and a request in a review's body gets the diff that it proposes", async (t) => {
  const shop = await openWithClone(t);
  const body = suggestion(TEN).replace("This is wrong.", "`value10` must start at zero.");
  const group = [shop.thread(10, shop.bot, body), shop.thread(10, shop.reviewer, body)];
  const review = shop.pr.review(shop.sandbox.bot("coderabbitai"), {
    body: [
      "<details>\n<summary>🧹 Nitpick comments (1)</summary><blockquote>\n",
      `<details>\n<summary>${CART} (1)</summary><blockquote>\n`,
      "`68-72`: **Rename the seventieth.**\n",
      "```diff\n-const value70 = 70;\n+const seventy = 70;\n```\n",
      "</blockquote></details>\n\n</blockquote></details>",
    ].join("\n"),
  });
  await shop.confirm(...group, review);
  await shop.fix(0);
  assertEquals(shop.file(), source(100, { 10: TEN, 70: "const seventy = 70;" }));
  assertEquals([(await shop.subjects()).length, shop.verdicts(...group, review)], [2, ["fixed", "fixed", "fixed"]]);
});

test("nothing changes on a dry run, without approval, for an unread comment, or once the head has moved", async (t) => {
  const shop = await openWithClone(t);
  const thread = shop.thread(10, shop.bot, suggestion(TEN));
  await shop.confirm(thread);
  const before = shop.text();
  assertStringIncludes(await shop.fix(0, ["--dry-run"]), `+ ${TEN}`);
  assertStringIncludes(await shop.fix(4, []), "--yes");
  await shop.fix(4, [], { prompt: () => Promise.resolve("n") });
  thread.reply(shop.reviewer, "Wait, that would break the total.");
  assertStringIncludes(await shop.fix(5), "the conversation has changed");
  shop.repo.commit(shop.pr.branch, { "other.ts": "1\n" });
  assertStringIncludes(await shop.fix(3), "The head moved");
  assertEquals([shop.text(), shop.file()], [before, source(100)]);
});

test("uncommitted work in the way leaves the commits on a branch, which apply can push", async (t) => {
  const shop = await openWithClone(t);
  const thread = shop.thread(10, shop.bot, suggestion(TEN));
  await shop.confirm(thread);
  await shop.git("config", "merge.autoStash", "true");
  const mine = source(100, { 90: "// mine" });
  writeFileSync(join(shop.dir, CART), mine);

  const [, branch] = /git merge --ff-only (\S+)/.exec(await shop.fix(0))!;
  assertEquals([shop.file(), await shop.subjects(), shop.verdicts(thread)], [mine, [], ["fixed"]]);
  assertEquals((await shop.apply("--allow-push")).code, 0);
  assertEquals([shop.pr.head, thread.isResolved], [await shop.git("rev-parse", branch!), true]);
});

test("another branch that is checked out is not moved", async (t) => {
  const shop = await openWithClone(t);
  await shop.confirm(shop.thread(10, shop.bot, suggestion(TEN)));
  await shop.git("switch", "--no-track", "-c", "elsewhere");
  assertStringIncludes(await shop.fix(0), "is not what is checked out");
  assertEquals(await shop.git("rev-parse", "elsewhere"), shop.pr.head);
});

test("a reply typed for confirmed is kept in the file and not published, and no hook runs", async (t) => {
  const shop = await openWithClone(t);
  const thread = shop.thread(10, shop.bot, suggestion(TEN));
  await shop.plan();
  await shop.decide(thread, "confirmed", "--reply", "Still broken.\nI will look next week.");
  const trace = join(shop.home, "hook-ran");
  await shop.git("config", "core.hooksPath", shop.home);
  for (const hook of ["pre-commit", "post-commit", "post-checkout", "post-merge", "reference-transaction"]) {
    writeFileSync(join(shop.home, hook), `#!/bin/sh\ntouch ${trace}\n`, { mode: 0o755 });
  }
  assertStringIncludes(await shop.fix(0), "your reply was written before the fix");
  assert(!existsSync(trace));
  await shop.plan();
  assertStringIncludes(shop.entry(thread).reply!, "Addressed in");
  assertStringIncludes(shop.text(), "# I will look next week.");
});

test("of two confirmed suggestions that contradict each other, neither is committed", async (t) => {
  const shop = await openWithClone(t);
  const asking = (words: string, line: string) => suggestion(line).replace("This is wrong.", words);
  const threads = [
    shop.thread(10, shop.bot, asking("Increase the retry timeout.", "const value10 = 60;")),
    shop.thread(10, shop.reviewer, asking("Reduce the retry timeout.", TEN)),
  ];
  await shop.confirm(...threads);
  assertStringIncludes(await shop.fix(5), `it may contradict ${shop.keyOf(threads[1]!)}, which is confirmed too`);
  assertEquals([await shop.subjects(), shop.verdicts(...threads)], [[], ["confirmed", "confirmed"]]);
});

test("of two unrelated suggestions for one line, the second does not overwrite the first", async (t) => {
  const shop = await openWithClone(t);
  const asking = (words: string, line: string) => suggestion(line).replace("This is wrong.", words);
  const threads = [
    shop.thread(10, shop.bot, asking("Round to cents.", "const value10 = 60;")),
    shop.thread(10, shop.reviewer, asking("Log the order.", TEN)),
  ];
  await shop.confirm(...threads);
  await shop.fix(5);
  assertEquals([(await shop.subjects()).length, shop.verdicts(...threads)], [1, ["fixed", "confirmed"]]);
});
