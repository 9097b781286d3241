import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import type { EntryChange } from "../../src/core/plan/diff/schema.ts";
import { parsePlan } from "../../src/core/plan/yaml/codec.ts";
import { gitIn } from "../support/clone.ts";
import { openSandbox, ourReplies, source, type Stage } from "../support/stage.ts";
import { contract, driverOf } from "./forges.ts";

/** The author's clone, and CI with a read-only token and no state of its own. */
async function openTeam(stage: Stage) {
  const cwd = join(stage.dir, "clone");
  await stage.repo.clone(cwd, stage.pr.branch);
  const forge = driverOf(stage);
  const token = forge.readOnlyToken(stage, stage.sandbox.bot(forge.ciBot));
  let runs = 0;
  const person = async (...argv: string[]) => {
    const result = await stage.run(argv, { cwd });
    assertEquals(result.code, 0, `${argv.join(" ")}\n${result.stdout}${result.stderr}`);
    return result;
  };
  const text = () => readFileSync(join(cwd, stage.planPath), "utf8");
  return {
    ...gitIn(cwd, stage.env),
    cwd,
    person,
    text,
    read: () => parsePlan(text(), stage.planPath).value,
    async ci() {
      const dir = join(stage.dir, `ci-${++runs}`);
      mkdirSync(dir);
      const page = join(dir, "summary.md");
      const env = { ...forge.ciEnv(stage, token, page), XDG_STATE_HOME: join(dir, "state") };
      const result = await stage.run(["plan", stage.pr.url, "--from", "head", "--detailed-exitcode"], {
        cwd: dir,
        env,
      });
      assert(result.code === 0 || result.code === 2, result.stderr);
      const file = join(dir, stage.planPath);
      forge.uploadPlan(stage, readFileSync(file, "utf8"));
      const summary = forge.jobSummary
        ? readFileSync(page, "utf8")
        : (await stage.ok("show", file, "--format", "markdown")).stdout;
      return { code: result.code, summary, file };
    },
  };
}

contract(
  "three rounds: CI plans, a person decides, fixes, commits and applies, and the bots answer",
  async (t, forge) => {
    const stage = await openSandbox(t);
    const { pr, sandbox, reviewer } = stage;
    const rabbit = sandbox.bot("coderabbitai");
    const { wakings } = sandbox.reviewer(rabbit, { on: forge.events.push });
    const [bug, wrong, question] = [
      stage.thread(5, rabbit),
      stage.thread(20),
      stage.thread(40, reviewer, "Why forty?"),
    ];
    const team = await openTeam(stage);
    const { person } = team;
    const key = ({ id }: { id: string }) => team.read().snapshot.find((one) => one.id === id)!.entry;
    const changes = async () => {
      const { conversations } = JSON.parse((await person("diff", stage.planPath, "--format", "json")).stdout);
      return Object.fromEntries(
        conversations.map(({ key, events, verdicts }: EntryChange) => [key, [
          ...events,
          ...verdicts.some(({ before }) => before) ? ["verdict"] : [],
        ]]),
      );
    };
    const publish = async () => {
      const tip = await team.commit("Plan this round", { plans: undefined });
      await person("apply", stage.planPath, "--yes", "--allow-push");
      return tip;
    };

    assertStringIncludes((await team.ci()).summary, "Undecided (3 conversations)");
    await person("plan", "--from", "artifact");
    assertEquals(await changes(), { [key(bug)]: ["new"], [key(wrong)]: ["new"], [key(question)]: ["new"] });
    await person(
      "decide",
      stage.planPath,
      wrong.id,
      "incorrect",
      "--cite",
      "src/cart.ts:20",
      "--reply",
      "Twenty is right.",
    );
    await person("decide", stage.planPath, question.id, "answered", "--reply", "It is the page size.");
    writeFileSync(
      join(team.cwd, stage.planPath),
      team.text().replace("ledger:", "# Ask design about the page size.\nledger:"),
    );
    const firstFix = await team.commit("Name the fifth value", {
      "src/cart.ts": source(100, { 5: "const five = 5;" }),
    });
    await person("plan", "--with-push");
    await person("decide", stage.planPath, bug.id, "fixed", "--cite", "src/cart.ts:5");
    const firstTip = await publish();
    assertEquals([pr.head, team.read().target.final_sha], [firstTip, firstFix]);
    assertStringIncludes(ourReplies(bug)[0].body, `prepared in ${firstFix.slice(0, 7)}`);

    bug.reply(rabbit, "Thanks.\n\n<!-- <review_comment_addressed> -->");
    question.reply(reviewer, "Then name it, please.");
    const onPlan = pr.thread(rabbit, {
      path: stage.planPath,
      line: 4,
      body: "Generated files should not be committed.",
    });
    const second = stage.thread(60, rabbit);
    assertMatch((await team.ci()).summary, /Stale: decide again[^]*Then name it, please/);
    await person("plan", "--from", "artifact");
    assertEquals(await changes(), {
      [key(bug)]: ["answered", "resolved"],
      [key(wrong)]: ["answered", "resolved"],
      [key(question)]: ["changed", "answered", "verdict"],
      [key(second)]: ["new"],
      [key(onPlan)]: ["new"],
    });
    assertEquals(team.read().ledger.find((entry) => entry.key === key(onPlan))!.actions[0].verdict, "context");
    await team.commit("Name the page size", {
      "src/cart.ts": source(100, { 5: "const five = 5;", 40: "const PAGE = 40;" }),
    });
    await person("plan", "--with-push");
    await person(
      "decide",
      stage.planPath,
      question.id,
      "fixed",
      "--cite",
      "src/cart.ts:40",
      "--reply",
      "Named it PAGE.",
    );
    await person("decide", stage.planPath, second.id, "confirmed", "--reply", "Yes; next round.");
    await publish();

    wrong.reopen(reviewer);
    second.comments[0].edit(rabbit, "Line 60 looks wrong, and so does 61.");
    await team.ci();
    await person("plan", "--from", "artifact");
    assertEquals(await changes(), {
      [key(wrong)]: ["reopened", "verdict"],
      [key(question)]: ["answered", "resolved"],
      [key(second)]: ["changed", "answered", "verdict"],
    });
    await person("decide", stage.planPath, wrong.id, "keep");
    await person("decide", stage.planPath, second.id, "keep");
    await publish();

    await person("plan");
    assertEquals([team.read().steps, team.read().disagreements], [[], undefined]);
    assertEquals((await team.ci()).code, 0);
    for (
      const words of ["# Ask design about the page size.", "Twenty is right.", "Named it PAGE.", "Yes; next round."]
    ) {
      assertStringIncludes(team.text(), words);
    }
    assertEquals([bug, wrong, question, second].map((thread) => [ourReplies(thread).length, thread.isResolved]), [
      [1, true],
      [1, true],
      [2, true],
      [1, false],
    ]);
    assertEquals(wakings.map(({ comments }) => comments.filter((body) => body.includes("threadplan:v1")).length), [
      3,
      5,
    ]);
  },
);

contract(
  "a plan that CI made with a read-only token applies under a person's, and exits 2 while it has steps",
  async (t) => {
    const stage = await openSandbox(t);
    const thread = stage.thread(5, stage.bot, "Rename it.\n```suggestion\nconst five = 5;\n```");
    stage.pr.push({ "src/cart.ts": source(100, { 5: "const five = 5;" }) });
    const team = await openTeam(stage);
    const { code, file } = await team.ci();
    assertEquals([code, stage.sandbox.writes.length], [2, 0]);
    await team.person("apply", file, "--yes");
    assertEquals([ourReplies(thread)[0].author, thread.isResolved], [stage.author, true]);
    assertEquals((await team.ci()).code, 0);
  },
);

contract("pushing the plan's own commits changes nothing, and a commit that also changes code does", async (t) => {
  const stage = await openSandbox(t);
  const thread = stage.thread(5);
  const team = await openTeam(stage);
  await team.person("plan");
  await team.commit("Plan", { plans: undefined });
  await team.git("push");
  stage.pr.check("tests", { conclusion: "success" });
  await team.person("decide", stage.planPath, thread.id, "incorrect", "--check", "tests");
  const text = team.text();
  await team.person("plan");
  assertEquals(team.text(), text);

  // Elsewhere there is no clone, and the forge has to say what each commit changed.
  await stage.plan();
  assertEquals(stage.read().target, team.read().target);
  await team.person("apply", stage.planPath, "--dry-run");
  await team.commit("Plan, and more", { plans: undefined, "notes.md": "More.\n" });
  await team.git("push");
  assertEquals((await stage.run(["apply", stage.planPath, "--yes"], { cwd: team.cwd })).code, 3);
});

contract(
  "a plan kept at a path of the person's choosing may be committed too, but not another pull request's",
  async (t, forge) => {
    const stage = await openSandbox(t);
    const thread = stage.thread(5);
    const team = await openTeam(stage);
    await team.person("plan", "--out", "review/mine.yaml");
    await team.person("decide", "review/mine.yaml", thread.id, "confirmed");
    await team.commit("Plan", { review: undefined });
    await team.git("push");
    await team.person("apply", "review/mine.yaml", "--dry-run");
    await team.commit("Another plan", { [`plans/${forge.prefix}-2.yaml`]: "version: 1\n" });
    await team.git("push");
    assertEquals((await stage.run(["apply", "review/mine.yaml", "--yes"], { cwd: team.cwd })).code, 3);
  },
);

contract("a shallow, detached merge ref of a fork's pull request gives the same plan as no clone", async (t, forge) => {
  const stage = await openSandbox(t);
  const fork = stage.repo.fork(stage.stranger);
  const pr = stage.repo.openPullRequest({
    author: stage.stranger,
    from: fork,
    branch: "tax",
    files: { "tax.ts": source(9) },
  });
  pr.thread(stage.bot, { path: "tax.ts", line: 2, body: "Rename it.\n```suggestion\nconst two = 2;\n```" });
  const code = pr.push({ "tax.ts": source(9, { 2: "const two = 2;" }) });
  pr.push({ [`plans/${forge.prefix}-2.yaml`]: "# planned elsewhere\n" });
  await stage.ok("plan", pr.url, "--out", "bare.yaml");

  const cwd = join(stage.dir, "runner");
  mkdirSync(cwd);
  const { git } = gitIn(cwd, stage.env);
  await git("init");
  await git("remote", "add", "origin", `${stage.repo.url}.git`);
  await git("fetch", "--depth=1", "origin", forge.headRef(2));
  const merge = await git(
    "commit-tree",
    "FETCH_HEAD^{tree}",
    "-p",
    "FETCH_HEAD",
    "-m",
    `Merge ${pr.head} into ${pr.base}`,
  );
  await git("checkout", "--detach", merge);
  const env = forge.ciRequestEnv(stage, 2);
  const { stderr } = await stage.run(["plan", "--out", "ci.yaml"], { cwd, env });
  assertEquals(stderr, "");
  const text = readFileSync(join(cwd, "ci.yaml"), "utf8");
  assertEquals(text, readFileSync(join(stage.dir, "bare.yaml"), "utf8"));
  assertMatch(text, new RegExp(`final_sha: "?${code}[^]*decided_by: rule`));
  assertMatch(
    (await stage.run(["plan", "--out", "ci.yaml", "--with-push"], { cwd, env })).stderr,
    /only a fast-forward/,
  );
});

contract("refreshing a plan neither swaps nor drops its push when something else is checked out", async (t) => {
  const stage = await openSandbox(t);
  const team = await openTeam(stage);
  const fix = await team.commit("Fix", { "a.ts": "a\n" });
  await team.person("plan", "--with-push");
  await team.git("checkout", "-b", "wip");
  await team.commit("Unrelated", { "b.ts": "b\n" });
  for (const checkout of ["wip", stage.pr.head]) {
    await team.git("checkout", checkout);
    assertMatch((await stage.run(["plan", stage.planPath], { cwd: team.cwd })).stderr, /not what is checked out here/);
    assertEquals(team.read().target.final_sha, fix);
  }
  await team.git("checkout", "wip");
  assertMatch(
    (await team.person("plan", stage.planPath, "--with-push")).stderr,
    /Fix; Unrelated[^]*those of the branch wip/,
  );
  await team.person("plan", stage.planPath, "--no-push");
  assertEquals(team.read().steps, []);
});
