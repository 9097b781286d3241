// A bot with no profile, about which threadplan can only guess.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals, assertMatch } from "@std/assert";
import { parse } from "yaml";
import type { Stage } from "../support/stage.ts";
import { contract } from "./forges.ts";
import { listen, openWithListeningBots } from "./round.ts";
import { applies } from "./setup.ts";

const LOGIN = "acme-review";
const PUSH = "--allow-push";
const before = (stage: Stage) => [1, 2].map((line) => stage.thread(line, stage.sandbox.bot(LOGIN)));

/** What a person copies from the terminal: the rest of the line, from `automations:` on. */
const copied = (printed: string) => /automations: .*/.exec(printed)![0];

const PLACES: Record<string, (stage: Stage, line: string) => unknown> = {
  "the base branch's .threadplan.yaml": (stage, line) => stage.repo.commit("main", { ".threadplan.yaml": line }),
  "the plan's policy": (stage, line) => stage.edit((text) => text.replace(/^policy:\n/m, `policy:\n  ${line}\n`)),
};

for (const [place, paste] of Object.entries(PLACES)) {
  contract(`the printed declaration, pasted into ${place}, starts no review early`, async (t) => {
    const round = await openWithListeningBots(t, { threads: 0, before });
    const { stage } = round;
    round.reviewers.push(listen(stage, LOGIN, ["push"]));
    await applies(stage, 4, PUSH);
    const { stdout } = await stage.run(["plan", stage.planPath]);
    assert(copied(stdout).includes("woken_by: [push]") && !stdout.includes("paused"), stdout);

    await paste(stage, copied(stdout));
    assertEquals((await stage.plan()).blockers, []);
    await applies(stage, 0, PUSH);
    assertEquals(round.wakings().length, 1);
    round.assertLaw();
  });
}

const OURS = ".github/workflows/ours.yml";
const KEYED = "{ run: ./x, env: { LLM_KEY: x } }";
const REVIEWDOG = "{ uses: reviewdog/action-eslint@v1 }";
const workflow = (on: string, ...jobs: string[]) =>
  `on: [${on}]\njobs: { ${jobs.map((job, index) => `j${index}: { ${job} }`).join(", ")} }`;
const waysOut = (stage: Stage) => stage.read().blockers[0].ways_out.join("\n");

test("a workflow that may skip a review event is offered woken_by, which starts no review early", async (t) => {
  const job = `if: "github.event_name == 'pull_request' || vars.ON_REPLY", steps: [${REVIEWDOG}]`;
  const round = await openWithListeningBots(t, {
    base: { [OURS]: workflow("pull_request, pull_request_review", job) },
  });
  const { stage } = round;
  // The variable is not set, so the job runs on a push alone.
  round.reviewers.push(listen(stage, LOGIN, ["push"]));
  assertMatch(copied(waysOut(stage)), /woken_by: \[push\]/);
  stage.repo.commit("main", { ".threadplan.yaml": copied(waysOut(stage)) });
  await stage.plan();
  await applies(stage, 0, PUSH);
  assertEquals(round.wakings().length, 1);
  round.assertLaw();
});

for (const on of ["pull_request_review", "pull_request, pull_request_review"]) {
  test(`a script that certainly runs on ${on} is offered only another effect`, async (t) => {
    const round = await openWithListeningBots(t, {
      bots: [["push"]],
      base: { [OURS]: workflow(on, `steps: [${KEYED}]`) },
    });
    const { stage } = round;
    const script = listen(stage, LOGIN, on.includes(",") ? ["push", "reply"] : ["reply"]);
    assertMatch(waysOut(stage), /If you know that \S+ours.yml does not review, push or merge/);
    const [declaration] = parse(copied(waysOut(stage))).automations;
    assertEquals([declaration.effect, declaration.woken_by], ["ci", undefined]);

    // The configuration has the key already, so the item joins its list.
    assertMatch(waysOut(stage), /If an automations list is there already, add each item in braces/);
    const config = `automations:\n  - { name: watcher-0, woken_by: [push], reason: ours }\n  - ${
      /\{ .* \}/.exec(waysOut(stage))![0]
    }`;
    stage.repo.commit("main", { ".threadplan.yaml": config });
    await stage.plan();
    await applies(stage, 0, PUSH);
    round.assertLaw();
    // The plan still says what the script really heard.
    assert(script.wakings.some(({ event }) => event.name === "pull_request_review.submitted"));
    const own = stage.read().triggers.automations.filter(({ name }) => name === OURS);
    assert(own.some((row) => row.effect === "ci" && row.trigger === "triggering" && row.writes.includes("submit")));
  });
}

for (
  const [behaviour, text] of Object.entries({
    "runs a known reviewer, and a script on every reply": workflow(
      "pull_request, pull_request_review",
      `if: "github.event_name == 'pull_request'", steps: [${REVIEWDOG}]`,
      `steps: [${KEYED}]`,
    ),
    "may run a known reviewer, and hears no push": workflow(
      "pull_request_review",
      `if: vars.ON, steps: [${REVIEWDOG}]`,
    ),
  })
) {
  test(`no declaration is offered for a workflow that ${behaviour}`, async (t) => {
    const round = await openWithListeningBots(t, { bots: [["push"]], base: { [OURS]: text } });
    round.reviewers.push(listen(round.stage, LOGIN, ["reply"]));
    assert(!waysOut(round.stage).includes("automations"), waysOut(round.stage));
    await applies(round.stage, 4, PUSH);
    assertEquals(round.wakings(), []);
  });
}

contract("no declaration is offered that denies what is known to wake a bot", async (t) => {
  const { stage } = await openWithListeningBots(t, { bots: [["push", "reply"]] });
  const ways = stage.read().blockers[0].ways_out.join("\n");
  assert(ways.startsWith("Push first") && !/automations|paused/.test(ways), ways);
});

// A new title is a second write on every forge.
const UNPUSHED = { threads: 0, before, push: false, metadata: ["title" as const] };

contract("with no push, a guess that a bot hears replies is a warning", async (t) => {
  const { stage } = await openWithListeningBots(t, UNPUSHED);
  const { stderr } = await stage.ok("plan", stage.planPath);
  assertMatch(stderr, /Warning: Nothing shows whether acme-review reviews on a reply/);
  assert(stage.read().steps.some((step) => step.trigger === "unknown" && step.covered));
  assertMatch(
    (await stage.ok("apply", stage.planPath, "--dry-run")).stdout,
    /may wake acme-review, which is only a guess/,
  );
  await applies(stage, 0);
  assertEquals(stage.pr.threads.map((thread) => thread.comments.length), [2, 2]);
});

contract("the decision that makes a guess matter brings the warning, and its declaration ends it", async (t) => {
  const { stage } = await openWithListeningBots(t, { ...UNPUSHED, before: undefined });
  const [thread] = before(stage);
  assert(!(await stage.ok("plan", stage.planPath)).stderr.includes("Nothing shows"));
  const stdin = JSON.stringify([{
    id: thread.id,
    verdict: "incorrect",
    cite: ["src/cart.ts:1"],
    reply: "It is right.",
  }]);
  const { stderr } = await stage.run(["decide", stage.planPath, "--from", "-"], { stdin });
  writeFileSync(join(stage.dir, "mine.yaml"), copied(stderr));
  assert(!(await stage.ok("plan", stage.planPath, "--config", "mine.yaml")).stderr.includes("Nothing shows"));
  assert(stage.read().steps.every((step) => step.trigger === "non-triggering"));
});

contract("a strict plan is blocked by the same guess", async (t) => {
  const { stage } = await openWithListeningBots(t, { ...UNPUSHED, config: { strict: true } });
  assertMatch((await applies(stage, 4)).report.error.details[0], /may wake acme-review.*Whichever goes first/);
  assertEquals(stage.sandbox.writes, []);
});

contract("two guesses share one line to paste", async (t) => {
  const two = (stage: Stage) => [1, 2].map((line) => stage.thread(line, stage.sandbox.bot(`bot-${line}`)));
  const { stage } = await openWithListeningBots(t, { ...UNPUSHED, before: two });
  const { stderr } = await stage.ok("plan", stage.planPath);
  stage.repo.commit("main", { ".threadplan.yaml": stderr.match(/automations: .*/g)!.join("\n") });
  assert(!(await stage.ok("plan", stage.planPath)).stderr.includes("Nothing shows"));
  assertEquals(stage.read().policy.automations.map(({ name }) => name), ["bot-1", "bot-2"]);
});

test("tests with a model's key leave it a guess whether another workflow reviews", async (t) => {
  const base = {
    [OURS]: workflow("pull_request_review", "steps: [{ uses: acme/bot@v1 }]"),
    ".github/workflows/test.yml": workflow("push", `steps: [${KEYED}]`),
  };
  const byWorkflow = (stage: Stage) => [1, 2].map((line) => stage.thread(line, stage.sandbox.bot("github-actions")));
  const open = async (more) =>
    (await openWithListeningBots(t, { threads: 0, before: byWorkflow, base, ...more })).stage;
  assertMatch((await open({})).read().blockers[0].problem, /replies may wake \S+ours.yml/);

  const unpushed = { ...UNPUSHED, before: byWorkflow, bots: [["metadata"]] };
  assertMatch((await open({ ...unpushed, config: { strict: true } })).read().blockers[0].problem, /ours.yml/);
  const stage = await open(unpushed);
  assertMatch(
    (await stage.ok("plan", stage.planPath)).stderr,
    /Nothing shows whether \S+ours.yml reviews.*\nautomations: .*effect: ci/,
  );
  await applies(stage, 0);
});
