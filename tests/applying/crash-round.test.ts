// The crash matrix for the writes of a whole round. Replies and transitions are disturbed in crash.test.ts.
import { test } from "node:test";
import { assertEquals } from "@std/assert";
import { killApply, LAG, LOSSES } from "../support/crash.ts";
import { matrixTest } from "../support/matrix.ts";
import { openRound, type Round, TITLE } from "./round.ts";
import { OPEN, RESOLVE, STAGE, states, SUBMIT } from "./setup.ts";

const FLAGS = ["--allow-push", "--lease"];
const COMMAND = "@coderabbitai review";
const LEASE_REF = "refs/threadplan/lease/1";
const REPO = "POST /repos/{owner}/{repo}";

/** Each write request of an undisturbed run, named if the matrix disturbs it. */
const WRITES: [operation: string, name?: string][] = [
  [`${REPO}/git/trees`],
  [`${REPO}/git/commits`],
  ["updateRefs", "taking the lease"],
  [OPEN],
  [STAGE],
  [SUBMIT],
  ["updatePullRequest", "the title"],
  ["addReaction"],
  ["receive-pack", "the push"],
  [RESOLVE],
  ["addComment", "the summary"],
  [`${REPO}/pulls/{number}/requested_reviewers`, "the review request"],
  ["addComment", "the command"],
  ["updateRefs", "releasing the lease"],
];

async function open(t) {
  const round = await openRound(t, {
    bots: [["push"]],
    threads: 1,
    metadata: ["title"],
    flags: ["--rereview"],
    config: { commands: ["coderabbit"] },
    base: { ".coderabbit.yaml": "reviews: { auto_review: { enabled: false } }\n" },
    before: (stage) => stage.thread(2, stage.sandbox.bot("coderabbitai")),
  });
  const { sandbox, bot } = round.stage;
  const rabbit = sandbox.bot("coderabbitai");
  const reviews = (account) => ({ delayMs: 60_000, act: (pull) => pull.review(account, { body: "Looks right." }) });
  round.reviewers.push(
    sandbox.reviewer(bot, { on: ["pull_request.review_requested"], ...reviews(bot) }),
    sandbox.reviewer(rabbit, { on: [], calledBy: COMMAND, ...reviews(rabbit) }),
  );
  return round;
}

function assertPublished({ stage: { pr, repo }, reviewers, final, assertLaw }: Round) {
  assertEquals([pr.head, pr.title, states(pr.threads)], [final, TITLE, ["1 resolved", "1 resolved"]]);
  assertEquals(pr.comments.map(({ body }) => body.slice(0, 15)), ["I have answered", COMMAND.slice(0, 15)]);
  assertEquals(reviewers.map(({ wakings }) => wakings.length), [1, 1, 1]);
  assertEquals(repo.git.refs.has(LEASE_REF), false);
  assertLaw();
}

/** Reruns, and adds --resume only where the report asks for it. */
async function finish({ stage }: Round) {
  let { code, stdout } = await stage.apply(...FLAGS);
  if (code === 5 && stdout.includes("--resume")) ({ code, stdout } = await stage.apply(...FLAGS, "--resume"));
  assertEquals(code, 0, stdout);
  await stage.sandbox.settle();
}

test("an undisturbed round sends exactly the write requests that the matrix knows", async (t) => {
  const round = await open(t);
  await finish(round);
  assertEquals(round.stage.sandbox.writes.map(({ operations }) => operations[0]), WRITES.map(([first]) => first));
  assertPublished(round);
});

for (const [index, [operation, name]] of WRITES.entries()) {
  if (!name) continue;
  // After a write, having no journal is the harder case. Only the journal can claim a lease, though.
  for (const [at, journal] of [["before", true], ["after", operation === "updateRefs"]] as const) {
    matrixTest(`killed ${at} ${name}, ${journal ? "with" : "without"} the journal, with lagging reads`, async (t) => {
      const round = await open(t);
      const { stage } = round;
      await killApply(stage, index, at, () => stage.sandbox.faults.lag = LAG, FLAGS);
      if (!journal) {
        stage.loseJournal();
        // Waiting for the lease to expire would also outwait the lag.
        stage.repo.git.setRef(LEASE_REF, undefined);
      }
      await finish(round);
      assertPublished(round);
    });
  }

  // The push's losses are in push.test.ts.
  if (operation !== "receive-pack") {
    matrixTest(`${name} lands late`, async (t) => {
      const round = await open(t);
      round.stage.sandbox.faults.add(LOSSES["lands late"], { when: (request) => request.writeIndex === index });
      await finish(round);
      assertEquals(round.stage.sandbox.faults.unspent, []);
      assertPublished(round);
    });
  }
}
