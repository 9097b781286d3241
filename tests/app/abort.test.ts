import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assert, assertEquals, assertRejects } from "@std/assert";
import { planPull } from "../../src/app/plan-pulls.ts";
import { verify } from "../../src/app/verify/verify.ts";
import { parsePullUrl } from "../../src/forge/address.ts";
import { connect } from "../../src/forge/connect.ts";
import { httpTransport } from "../../src/forge/http/transport.ts";
import { systemClock } from "../../src/lib/clock.ts";
import { ThreadplanError } from "../../src/lib/errors.ts";
import { withSignal } from "../../src/lib/runtime.ts";
import * as library from "../../src/mod.ts";
import { openSandbox } from "../support/stage.ts";

/** A runtime that is aborted once the server has handled a request for which `isLast` holds. */
function abortingAfter(stage, isLast) {
  const controller = new AbortController();
  const http = httpTransport(stage.sandbox.url, {});
  const sent = [];
  async function transport(request) {
    const response = await http(request);
    if (isLast(sent.push(request))) controller.abort();
    request.signal.throwIfAborted();
    return response;
  }
  const runtime = { env: stage.env, cwd: stage.dir, clock: stage.clock, transport, progress() {} };
  return { sent, runtime: withSignal(runtime, controller.signal) };
}

/** A runtime on the real clock that is aborted during its first wait. */
function abortingInWait(stage) {
  const controller = new AbortController();
  const progress = (news) => news.kind === "waiting" && setTimeout(() => controller.abort(), 10);
  return withSignal({ env: stage.env, cwd: stage.dir, clock: systemClock, progress }, controller.signal);
}

async function assertAborts(call) {
  assertEquals((await assertRejects(call, ThreadplanError)).code, "aborted");
}

for (const forge of ["github", "gitlab"]) {
  describe(`an abort on ${forge}`, () => {
    test("at any request of a plan stops it, and leaves the earlier plan as it was", async (t) => {
      const stage = await openSandbox(t, { forge });
      stage.thread(5);
      await stage.plan();
      const files = () => [stage.text(), readdirSync(join(stage.dir, "plans"))];
      const before = files();
      stage.thread(6);
      const whole = abortingAfter(stage, () => false);
      await planPull({ pull: stage.pr.url, out: "whole.yaml" }, whole.runtime);
      assert(whole.sent.length > 2);
      for (let last = 1; last <= whole.sent.length; last++) {
        const { runtime } = abortingAfter(stage, (count) => count === last);
        await assertAborts(() => planPull({ pull: stage.pr.url }, runtime));
        assertEquals(files(), before);
      }
    });

    test("ends the wait of verify at once, with a report", async (t) => {
      const stage = await openSandbox(t, { forge });
      await stage.plan();
      const start = Date.now();
      const { outcome, error } = await verify(stage.planPath, { intervalMs: 30_000 }, abortingInWait(stage));
      assertEquals([outcome, error.code], ["error", "aborted"]);
      assert(Date.now() - start < 20_000);
    });

    test("ends the wait for the bots, and no plan is written", async (t) => {
      const stage = await openSandbox(t, { forge });
      await assertAborts(() => planPull({ pull: stage.pr.url, waitMs: 600_000 }, abortingInWait(stage)));
      assert(!readdirSync(stage.dir).includes("plans"));
    });

    test("makes a write's outcome unknown, and keeps the next write from being sent", async (t) => {
      const stage = await openSandbox(t, { forge });
      const { runtime, sent } = abortingAfter(stage, () => stage.sandbox.writes.length > 0);
      const { reader, writer } = await connect(parsePullUrl(stage.pr.url), runtime);
      const { pull } = await reader.readReview();
      const [first] = await writer.send(pull, [{ do: "comment", body: "One" }]);
      const count = sent.length;
      const [second] = await writer.send(pull, [{ do: "comment", body: "Two" }]);
      assertEquals([first.kind, second.kind], ["unknown", "unknown"]);
      assertEquals([stage.sandbox.writes.length, sent.length], [1, count]);
    });
  });
}

test("the library's signal cuts off a request that the server never answers", async (t) => {
  const stage = await openSandbox(t);
  const controller = new AbortController();
  const server = createServer(() => controller.abort());
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => {
    server.closeAllConnections();
    server.close();
  });
  const host = `127.0.0.1:${server.address().port}`;
  const options = { cwd: stage.dir, env: { ...stage.env, GH_HOST: host }, signal: controller.signal };
  const start = Date.now();
  await assertAborts(() => library.plan(`http://${host}/acme/shop/pull/1`, options));
  assert(Date.now() - start < 20_000);
  await assertAborts(() => library.check(stage.planPath, options));
});
