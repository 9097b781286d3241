import { join } from "node:path";
import process from "node:process";
import { assertEquals, assertMatch } from "@std/assert";
import { contract } from "../../contract/forges.ts";
import { THIS_RUNTIME } from "../../support/process.ts";
import { HAS_PTY, onPty } from "../../support/pty.ts";
import { ourReplies } from "../../support/stage.ts";
import { openForRound } from "./setup.ts";

if (HAS_PTY) {
  contract("two rounds with `round` alone: a quit half way, a fix by hand, and a reviewer who objects", async (t) => {
    const stage = await openForRound(t, {
      base: { "plans/pr-7.yaml": "# an earlier pull request\n", ".gitignore": "pty.*\n" },
    });

    const threads = [10, 40].map((line) => stage.thread(line, stage.reviewer));
    const DENO_DIR = process.env.DENO_DIR ?? join(process.env.HOME ?? stage.dir, ".cache", "deno");
    const start = () => {
      const where = { cwd: stage.dir, env: { ...stage.env, DENO_DIR }, columns: 80, rows: 24 };
      const pty = onPty(t, [...THIS_RUNTIME, "round", "--pace", "0", "--timeout", "2"], where);
      return { ...pty, on: (pattern: RegExp, keys: string) => pty.sees(pattern).then(() => pty.type(keys)) };
    };
    const asks = (question: string) => new RegExp(`${question}[^\\n]*(\\n[^\\n]*)?\\] *\\s*$`);

    // The person will fix the first remark, and leaves.
    const first = start();
    await first.on(/Line 10 looks wrong[^]*Enter open/, "\rcq");
    await first.on(asks("What now"), "q");
    const left = await first.end();
    assertEquals([left.code, left.restored, stage.sandbox.writes], [0, true, []]);
    assertMatch(left.screen, /1 request to decide; 1 remark to fix/);

    const fix = { 10: "const total = subtotal - discount;" };
    await stage.fixByHand(fix);
    const second = start();
    // Keys that are typed before a question is shown do not answer it.
    second.type("n\r");
    await second.on(/Line 10 looks wrong[^]*10\+ const total[^]*Fixed \(1 of 1\)/, "y");
    await second.on(/Line 40 looks wrong[^]*Enter open/, "\rdIt is on purpose.\rq");
    await second.on(asks("Push these commits"), "y\r");
    await second.on(asks("Publish this"), "y\r");
    await second.sees(asks("Wait for the bots"));
    assertEquals(threads.map((one) => ourReplies(one).length), [1, 1]);
    assertEquals(stage.pr.head, await stage.git("rev-parse", "HEAD"));

    // The objection starts the second round, in which the person gives in.
    threads[1].reply(stage.reviewer, "No, the tax has to be rounded.");
    second.type("y");
    await second.on(/Line 40 looks wrong[^]*Enter open/, "\r");
    await second.on(/the tax has to be rounded/, "cq");
    await second.sees(asks("What now"));
    stage.change({ ...fix, 40: "const tax = round(total * rate);" });
    second.type("c");
    await second.on(asks("Commit them as"), "y");
    await second.on(/40\+ const tax[^]*Fixed \(1 of 1\)/, "y");
    await second.on(asks("Push these commits"), "y\r");
    await second.on(asks("Publish this"), "y\r");
    await second.on(asks("Wait for the bots"), "n");

    const { code, restored } = await second.end();
    assertEquals([code, restored], [0, true]);
    assertEquals(threads.map((one) => [ourReplies(one).length, one.isResolved]), [[1, true], [2, true]]);
    assertEquals([stage.pr.head, await stage.git("status", "--porcelain")], [await stage.git("rev-parse", "HEAD"), ""]);
    assertEquals((await stage.git("log", "-4", "--reverse", "--format=%s")).split("\n"), [
      "Mend the cart",
      "Plan the answers to this round",
      "Replace `value40 = 40` with `tax = round(total * rate)` in src/cart.ts",
      "Plan the answers to this round",
    ]);
  });
}
