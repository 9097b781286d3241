import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { FORGES } from "../../src/cli/demo/forges.ts";
import { startReviewers } from "../../src/cli/demo/reviewers.ts";
import { setScene } from "../../src/cli/demo/scene.ts";
import type { Account, PullRequest } from "../../src/sandbox/mod.ts";
import { exec, THIS_RUNTIME } from "../support/process.ts";
import { openSandbox } from "../support/stage.ts";

test("the demo runs the whole job on a merge request, with short paths where the temporary folder is a link", async (t) => {
  const { dir, env } = await openSandbox(t);
  const TMPDIR = join(dir, "link");
  mkdirSync(join(dir, "real"));
  symlinkSync(join(dir, "real"), TMPDIR);
  const where = { cwd: dir, env: { ...env, TMPDIR } };
  const { code, stdout, stderr } = await exec([...THIS_RUNTIME, "demo", "--forge", "gitlab"], where);
  assertEquals(code, 0, stderr);
  assertMatch(stdout, /Wrote plans\/mr-123\.yaml for http:\/\/127\.0\.0\.1:\d+\/acme\/shop\/-\/merge_requests\/123/);
  assertStringIncludes(stdout, "Posted 4 replies, added 2 reactions and resolved 3 threads");
  assertStringIncludes(stdout, "The forge received 0 writes.");
  assertEquals(stdout.match(/^ +- key: /gm)?.length, 1);
  assertMatch(stdout, /Held: (coupons-\w+) .* (\d+)\nNote: read \1 \(src\/coupons\.ts:8\) at http\S+#note_\2\n/);
  assertMatch(stdout, /run: threadplan round\n$/);
  assertMatch(stdout, /CodeRabbit woke at \w+, and could see 5 replies of ours/);
});

for (const forge of Object.values(FORGES)) {
  test(`on ${forge.name}, the served demo's reviewers answer by the code that is pushed`, async (t) => {
    const sandbox = await forge.start({});
    t.after(() => sandbox.close());
    const scene = setScene(sandbox, forge);
    const { pr, repo, author, threads: { rounding, expiry, emptyCart, stacking } } = scene;
    startReviewers(sandbox, forge, scene);
    const answerTo = (thread: typeof expiry, words: string) => {
      thread.reply(author, words);
      return thread.comments.at(-1)!.body;
    };
    const push = (from: string, to: string) =>
      pr.push({ "src/coupons.ts": repo.read(pr.head, "src/coupons.ts")!.replace(from, to) }, "Change the coupons");
    const opened = () => pr.threads.slice(5).map(({ comments: [{ author, body }] }) => `${author.login}: ${body}`);

    assertStringIncludes(answerTo(rounding, "Fixed."), "<review_comment_addressed>");
    assertStringIncludes(answerTo(expiry, "Fixed."), "Let it last until midnight UTC.");
    assertStringIncludes(answerTo(expiry, "It is on purpose."), "<review_comment_withdrawn>");
    assertEquals(answerTo(emptyCart, "It starts at 0."), "It starts at 0.");
    answerTo(stacking, "No.");
    assertEquals([stacking.isResolved, expiry.isResolved], [true, false]);

    push("coupon.expires < new Date()", "endOfDay(coupon.expires) < Date.now()");
    assertEquals(opened(), []);
    rounding.resolve(author);
    push("Math.round(subtotal * coupon.percent / 100)", "subtotal * coupon.percent / 100");
    push("code: string", "name: string");
    assertEquals(opened().length, 1);
    assertMatch(opened()[0], /^coderabbitai[^]*not rounded/);

    pr.comment(author, "@coderabbitai pause");
    push("endOfDay(coupon.expires)", "coupon.expires.setUTCHours(24)");
    assertEquals(opened().length, 2);
    assertMatch(opened()[1], /^shop-lint[^]*setter/);

    expiry.resolve(author);
    (pr as PullRequest).requestReview(author as Account, sandbox.bot(forge.ownBot) as Account);
    assertMatch(opened()[2], new RegExp(`^${forge.ownBot}[^]*Copy the date first`));
  });
}
