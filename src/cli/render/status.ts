import type { AssessedPull } from "../../app/status/status.ts";
import { nounAt } from "../../core/model/noun.ts";
import type { Unread, Wait } from "../../core/status/assess.ts";
import { counted } from "./words.ts";

const MOST_NAMES = 4;

const UNREAD: Record<Unread, string> = {
  "pull-request": "everything about it",
  "mergeability": "whether the forge would merge it",
  "reviews": "the reviewers' verdicts",
  "checks": "the checks",
  "plan": "whether the plan is published",
  "local-commits": "whether every commit is pushed",
};

/** `isNamed` says that the next command has to name the pull request too. */
export function statusAsText(pull: AssessedPull, isNamed: boolean): string {
  const next = nextOf(pull, isNamed);
  return [
    headingOf(pull),
    verdictOf(pull),
    ...pull.waits.filter(({ turn }) => turn !== "nobody").flatMap((
      wait,
    ) => [`  - ${describe(wait)}`, ...closingLines(wait)]),
    ...pull.lacksBranch ? ["No clone here has its branch, so any unpushed commits elsewhere are unknown."] : [],
    ...next ? [`Next: ${next}`] : [],
  ].join("\n");
}

export function inboxAsText(pulls: readonly AssessedPull[]): string {
  if (pulls.length === 0) return "You have no open pull or merge requests on this host.";
  // One row can stand for several that the token may not see.
  const sizeOf = ({ waits: [first] }: AssessedPull): number => first?.who === "pull-request" && first.count || 1;
  const total = (some: readonly AssessedPull[]): number => some.reduce((sum, pull) => sum + sizeOf(pull), 0);
  const yours = total(pulls.filter(({ turn }) => turn === "you"));
  const rows = pulls.map((pull) =>
    [
      headingOf(pull),
      `  ${verdictOf(pull)}`,
      ...pull.waits.map((wait) => `  - ${describe(wait)}`),
      ...pull.turn === "you" ? [`  Next: ${nextOf(pull, true)}`] : [],
    ].join("\n")
  );
  return [`${total(pulls)} open, and ${yours || "none"} ${yours > 1 ? "need" : "needs"} you.`, ...rows].join("\n\n");
}

function headingOf({ url, title }: AssessedPull): string {
  return title ? `${title} (${url})` : url;
}

function verdictOf({ ready, turn, waits, otherAuthor }: AssessedPull): string {
  if (ready) return "It can be merged.";
  if (turn === "nobody") return describe(waits[0]!);
  const verdict = waits.every(({ code }) => code === "unknown")
    ? "It is not known whether it can be merged."
    : "It is not ready to merge.";
  const whose = { you: otherAuthor ? `${otherAuthor}'s` : "your", reviewers: "the reviewers'", ci: "CI's" }[turn];
  return `${verdict} It is ${whose} turn.`;
}

function describe({ code, who, count, turn, answered = 0, details = [] }: Wait): string {
  const are = (noun: string): string => `${counted(count!, noun)} ${count === 1 ? "is" : "are"}`;
  const more = details.length > MOST_NAMES ? ` and ${details.length - MOST_NAMES} more` : "";
  const names = details.slice(0, MOST_NAMES).join(", ") + more;
  switch (code) {
    case "merged":
      return "It has been merged.";
    case "closed":
      return "It was closed without being merged.";
    case "draft":
      return "It is a draft.";
    case "conflicts":
      return "It conflicts with the base branch.";
    case "behind":
      return "It has to be brought up to date with the base branch.";
    case "changes-requested":
      return `${who ?? "A reviewer"} requested changes${turn === "you" ? "" : ", and has yet to look again"}.`;
    case "open-threads":
      if (answered === count) return `${are("thread")} answered, and still open.`;
      return `${are("thread")} open${answered > 0 ? `, and ${count! - answered} of them not answered` : ""}.`;
    case "proposals":
      return `${counted(count!, "proposal")} of a model ${count === 1 ? "waits" : "wait"} for you in the plan.`;
    case "unpublished-steps":
      return `${are("step")} planned and not published.`;
    case "unpushed-commits":
      return `${are("commit")} not pushed.`;
    case "checks-failing":
      return `${are("check")} failing: ${names}.`;
    case "checks-running":
      return count ? `${are("check")} running: ${names}.` : "The checks are running.";
    case "review-required":
      return who ? `An approval is required, and ${who} has been asked.` : "An approval is required.";
    case "review-requested":
      return `${who ?? counted(count!, "team")} ${(count ?? 1) === 1 ? "has" : "have"} been asked for a review.`;
    case "bot-not-reviewed":
      return `${who} has not reviewed the head (${names}).`;
    case "blocked":
      return `A rule of the repository holds it back (${names}).`;
    case "unknown":
      return `Unknown: ${count ? counted(count, "more pull request") : UNREAD[who as Unread]} (${names}).`;
  }
}

/** Says who can close the threads that are answered. */
function closingLines({ owed = 0, toClose = 0, withReviewers = 0 }: Wait): string[] {
  const line = (count: number, what: string): string[] =>
    count > 0 ? [`    ${count} ${count === 1 ? "waits" : "wait"} for ${what}.`] : [];
  return [
    ...line(owed, "a fix that was promised"),
    ...line(toClose, "the author, who may close a bot's thread or their own"),
    ...line(withReviewers, "the reviewer to agree, or to resolve"),
  ];
}

function nextOf({ url, ready, turn, waits, isPlanUnreadable }: AssessedPull, isNamed: boolean): string | undefined {
  const command = (name: string): string => `threadplan ${name}${isNamed ? ` ${url}` : ""}`;
  if (ready) return `merge the ${nounAt(url)}`;
  if (turn === "nobody") return undefined;
  if (turn !== "you") return `wait, then run ${command("status")} again`;
  const has = (...codes: Wait["code"][]): boolean =>
    waits.some((wait) => codes.includes(wait.code) && (wait.turn ?? "you") === "you");
  if (has("proposals", "unpublished-steps", "unpushed-commits")) return command("round");
  if (has("open-threads")) {
    const { count, answered, owed, decided } = waits.find(({ code }) => code === "open-threads")!;
    const steps = count !== answered ? [] : [
      ...owed ? ["make the promised fixes"] : [],
      ...decided ? ["close the bots' threads in threadplan review (l lists them, D closes)"] : [],
    ];
    return steps.length > 0 ? `${steps.join(", ")}, then run ${command("round")}` : command("round");
  }
  if (has("changes-requested")) return `${command("round --rereview")} to ask for a new review`;
  if (has("conflicts", "behind")) return "bring the base branch into yours, and push";
  if (has("checks-failing")) return "fix what fails and push, or run the checks again";
  if (has("draft")) return "mark it as ready for review";
  if (has("bot-not-reviewed")) return "ask the bot for a review, or do without one";
  if (has("blocked")) return `open the ${nounAt(url)} to see which rule it is`;
  if (isPlanUnreadable) return "correct the plan's file, or delete it";
  return url === new URL(url).origin ? "use a token that may read all of your repositories" : command("doctor");
}
