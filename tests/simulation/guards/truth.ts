// Promise 9, and promises 5 and 8 where another plan has replied.
import { CALM, deeds, faults, GITHUB, type Guard, PUSH, skip, swap } from "./guard.ts";

export const TRUTH: Guard[] = [
  {
    name: "a verdict is stale once its lines change",
    promise: "9",
    patch: swap('change === "lines"', "false"),
    backstops: ["a reply names the commit of its verdict"],
    aim: { ...CALM, twists: ["fixes by hand"], threads: 4 },
  },
  {
    name: "a reply names the commit of its verdict",
    promise: "9",
    patch: swap("made?.sha ?? finalSha", "finalSha"),
    aim: { ...CALM, twists: ["fixes by hand"], threads: 4 },
  },
  {
    name: "a fix names the commit that made it",
    promise: "9",
    patch: swap("find(action.evidence ?? [], { finalSha, observation, conversation, facts })", "finalSha"),
    aim: { ...CALM, twists: ["fixes by hand"], threads: 4 },
  },
  {
    name: "only an unpushed fix is called prepared",
    promise: "9",
    patch: swap("!!changed_in.unpushed", "true"),
    aim: { ...CALM, ...PUSH, watcher: "push", twists: ["fixes by hand"], threads: 4 },
  },
  {
    name: "a prepared fix that was pushed by hand is held",
    promise: "9",
    patch: skip("function isOutdatedByPush(", "false"),
    aim: { ...CALM, ...PUSH, watcher: "push", twists: ["fixes by hand"], threads: 4 },
  },
  {
    name: "a template for an edited verdict is refused",
    promise: "9",
    patch: skip("function checkDrafts(", "[]"),
    aim: { ...CALM, twists: ["a verdict edited by hand"], onDisk: false },
  },
  {
    name: "an edited verdict drops the old evidence",
    promise: "9",
    patch: swap("isEditedByHand(written)", "false"),
    aim: { ...CALM, twists: ["a verdict edited by hand"], onDisk: false },
  },
  {
    name: "the summary counts what is open",
    promise: "9",
    patch: swap('entry.state === "open"', "false"),
    aim: { ...CALM, rereview: true, watcher: undefined, threads: 6 },
  },
  {
    name: "plan marks a decision stale over an unseen reply",
    promise: "5",
    patch: swap("round.unseen.length > 0", "false"),
    aim: { ...CALM, twists: ["a colleague before apply"] },
  },
  {
    name: "other words do not say what typed words say",
    promise: "8",
    patch: swap("holdsTypedWords(item)", "false"),
    aim: { ...CALM, twists: ["a colleague before apply", "an older plan"], onDisk: false },
  },
  {
    name: "another person's reply is not edited",
    promise: "liveness",
    patch: swap("published.theirs", "false"),
    aim: { ...CALM, twists: ["a colleague before apply"] },
  },
  {
    name: "words for one verdict are not posted under another",
    promise: "9",
    patch: swap("published?.earlier ?? []", "[]"),
    aim: {
      ...CALM,
      twists: ["a colleague after apply", "a colleague before apply", "an older plan", "a change of mind"],
      onDisk: false,
    },
  },
  {
    name: "decide reads what apply has published",
    promise: "liveness",
    patch: swap("changing.every((item) => sentFor(item).length === 0)", "true"),
    aim: { ...CALM, twists: ["a change of mind"] },
  },
  {
    name: "an empty draft that was found is not added to",
    promise: "5",
    patch: swap("own.visible()?.comments.length === 0", "false"),
    aim: {
      ...GITHUB,
      ...faults(1, "crash with a late write"),
      onlyAt: "ThreadReply",
      ...deeds(2, "comment in a thread"),
      threads: 3,
      stormyApplies: 3,
      losesJournals: true,
      lag: { ms: 1500 },
      draft: undefined,
      rival: false,
      rounds: 1,
    },
  },
];
