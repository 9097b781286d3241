import { test } from "node:test";
import { assert, assertEquals } from "@std/assert";
import { assess, neediestFirst, toPullStatus } from "../../../src/core/status/assess.ts";
import { Dice } from "../../simulation/dice.ts";

const [author, ann, bob] = ["author", "ann", "bob"].map((login) => ({ login, bot: false }));
const HIDDEN = { unavailable: "forbidden" };
const PULL = { author, draft: false, conflicts: false, tipSha: "a", reportedSha: "a" };
const MERGE = { gate: "open", reason: "", approval: "none", awaited: [], unnamedAwaited: 0 };
const CLEAR = {
  ...{ pull: PULL, conversations: [], merge: MERGE, changeRequests: [], checks: { failing: [], running: [] } },
  ...{ unreviewed: [], unpublishedSteps: 0, unpushedCommits: 0 },
};

const said = (by, role = "feedback") => ({ role, author: by, comment: { author: by, url: "review" } });
const body = (...remarks) => ({ opening: remarks[0], remarks, replies: [] });
const thread = (...remarks) => ({ ...body(...remarks), thread: { resolved: false } });
const threads = (...conversations) => ({ conversations });
const merge = (fields) => ({ merge: { ...MERGE, ...fields } });
const pull = (fields) => ({ pull: { ...PULL, ...fields } });
const objects = { changeRequests: [{ by: ann, url: "review" }] };
const [unanswered, answered] = [thread(said(ann)), thread(said(ann), said(author))];
const finding = { ...thread(said(bob), said(bob, "ours")), finding: { posted: said(bob) } };

const CASES = [
  ["waits on nothing", {}, "nobody"],
  ["hands an answered thread over", threads(answered), "reviewers: open-threads 1"],
  ["leaves the author to close their own thread", threads(thread(said(author))), "you: open-threads 1"],
  ["keeps the turn for one unanswered thread", threads(answered, unanswered), "you: open-threads 2"],
  ["counts a teammate's published reply", threads(thread(said(ann), said(bob, "ours"))), "reviewers: open-threads 1"],
  [
    "looks past a bot's thanks",
    threads(thread(said(ann), said(author), said(ann, "acknowledgement"))),
    "reviewers: open-threads 1",
  ],
  ["does not take a tool's note for an answer", threads(finding), "you: open-threads 1"],
  ["leaves a bare objection with the author", objects, "you: changes-requested ann"],
  [
    "hands back an objection on asking again",
    { ...objects, ...merge({ awaited: [ann] }) },
    "reviewers: changes-requested ann",
  ],
  [
    "hands back an objection whose threads are answered",
    { ...objects, ...threads(answered, body(said(ann))) },
    "reviewers: changes-requested ann, open-threads 1",
  ],
  ["believes a refusal that names nobody", merge({ approval: "refused" }), "you: changes-requested"],
  [
    "counts the approvals left",
    merge({ approval: "required", approvalsLeft: 2, gate: "blocked" }),
    "reviewers: review-required 2",
  ],
  ["does not wait for a second opinion after an approval", merge({ approval: "given", awaited: [bob] }), "nobody"],
  ["names a block that nothing explains", merge({ gate: "blocked" }), "you: blocked"],
  ["believes the forge that checks run", merge({ gate: "checks-running" }), "ci: checks-running"],
  ["distrusts the state of an older head", pull({ reportedSha: "old" }), "ci: unknown mergeability"],
  [
    "leaves the turn to someone who is known to have it",
    { checks: HIDDEN, ...threads(answered) },
    "reviewers: open-threads 1, unknown checks",
  ],
];

for (const [behaviour, facts, expected] of CASES) {
  test(`assess() ${behaviour}`, () => {
    const { turn, waiting_on } = toPullStatus({ url: "", ...assess({ ...CLEAR, ...facts }) });
    const waits = waiting_on.map((wait) => Object.values(wait).join(" ")).join(", ");
    assertEquals([turn, waits].filter(Boolean).join(": "), expected);
  });
}

/** For each fact, values that must keep a pull request from being ready. */
const TROUBLES = {
  pull: [{ draft: true }, { conflicts: true }, { conflicts: undefined }].map((one) => pull(one).pull),
  conversations: [[answered], [unanswered]],
  merge: [
    HIDDEN,
    ...["computing", "behind", "checks-running", "blocked"].map((gate) => ({ ...MERGE, gate })),
    ...["required", "refused", "unknown"].map((approval) => ({ ...MERGE, approval })),
  ],
  changeRequests: [HIDDEN, [{}], objects.changeRequests],
  checks: [HIDDEN, { failing: ["a"], running: [] }, { failing: [], running: ["a"] }],
  unreviewed: [[{ by: "bot", reason: "limit" }]],
  unpublishedSteps: [HIDDEN, 1],
  unpushedCommits: [HIDDEN, 2],
};

test("assess() is ready only without any trouble, and reports whatever was not read", () => {
  const all = Array.from({ length: 1000 }, (_, seed) => {
    const dice = new Dice(seed, "status");
    const troubles = Object.entries(TROUBLES).filter(() => dice.percent(25)).map((
      [name, some],
    ) => [name, dice.pick(some)]);
    const result = assess({ ...CLEAR, ...Object.fromEntries(troubles) });
    const isClear = troubles.length === 0;
    assertEquals(
      [result.ready, result.turn === "nobody", result.waits.length === 0],
      Array(3).fill(isClear),
      `seed ${seed}`,
    );
    const unknowns = new Set(result.waits.filter(({ code }) => code === "unknown").map(({ who }) => who));
    assert(unknowns.size >= troubles.filter(([, value]) => value === HIDDEN).length, `seed ${seed}`);
    return result;
  });
  const turns = neediestFirst(all).map(({ turn }) => turn);
  assertEquals(turns.filter((turn, index) => turn !== turns[index - 1]), ["you", "nobody", "reviewers", "ci"]);
});
