import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { setup } from "./setup.ts";

const note = (line) => ({ path: "src/cart.ts", line, message: `Note ${line}` });

test("a queued run completes later, and its workflow run follows", async (t) => {
  const { sandbox, clock, api, pr } = await setup(t);
  const run = pr.check("test", { workflow: ".github/workflows/ci.yml", event: "push", status: "queued" });
  pr.check("scan", { app: "scanner" });
  const workflowRuns = async (sha) =>
    (await api.rest("GET", `/actions/runs?head_sha=${sha}`)).body.workflow_runs
      .map((item) => [item.path, item.event, item.status, item.conclusion, item.check_suite_id]);
  sandbox.schedule(1000, () => run.complete({ conclusion: "failure", title: "Red", summary: "One", text: "More" }));
  assertEquals(await workflowRuns(pr.head), [[".github/workflows/ci.yml", "push", "queued", null, run.suite.id]]);
  await clock.sleep(1000);
  assertEquals((await workflowRuns(pr.head))[0].slice(2, 4), ["completed", "failure"]);
  assertEquals(await workflowRuns(pr.base), []);
  const { body } = await api.rest("GET", `/check-runs/${run.id}`);
  assertEquals(body.output, { title: "Red", summary: "One", text: "More", annotations_count: 0 });
  assertEquals([body.completed_at, body.app.slug], ["2026-01-02T00:00:01Z", "github-actions"]);
});

test("the latest filter hides an earlier run only within its suite", async (t) => {
  const { api, pr } = await setup(t);
  const first = pr.check("test", { conclusion: "failure" });
  const [rerun, other] = [pr.check("test", { suite: first.suite }), pr.check("test")];
  const ids = async (query) =>
    (await api.rest("GET", `/commits/${pr.head}/check-runs${query}`)).body.check_runs.map(({ id }) => id);
  assertEquals(await ids(""), [other.id, rerun.id]);
  assertEquals(await ids("?filter=all"), [other.id, rerun.id, first.id]);
});

for (const [annotationsReversed, expected] of [[false, 3], [true, 1]]) {
  test(`annotations grow, come in pages and have no id (reversed: ${annotationsReversed})`, async (t) => {
    const { api, pr } = await setup(t, { switches: { annotationsReversed } });
    const run = pr.check("lint", { annotations: [note(1), note(2)] }).update({ annotations: [note(3)] });
    const { body } = await api.rest("GET", `/check-runs/${run.id}/annotations?per_page=2&page=2`);
    assertEquals(body.map((item) => [item.start_line, "id" in item]), [[expected, false]]);
  });
}

for (const [expiredChecks, summaries, status] of [["absent", [], 404], ["emptied", [null], 200]]) {
  test(`an expired run is ${expiredChecks}`, async (t) => {
    const { api, pr } = await setup(t, { switches: { expiredChecks } });
    const run = pr.check("lint", { summary: "One note", annotations: [note(1)] }).expire();
    const { body } = await api.rest("GET", `/commits/${pr.head}/check-runs`);
    assertEquals(body.check_runs.map(({ output }) => output.summary), summaries);
    assertEquals((await api.rest("GET", `/check-runs/${run.id}/annotations`)).status, status);
  });
}
