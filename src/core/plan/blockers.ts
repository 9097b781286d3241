import { groupBy } from "../../lib/collections.ts";
import { BOTS } from "../model/bots/known-bots.ts";
import { replyText } from "../triage/replies/replies.ts";
import type { Entry } from "../triage/schema.ts";
import { withDeclarations } from "../triggers/declarations.ts";
import { declarationsFor } from "../triggers/offered-declarations.ts";
import { arrange, type Conflict, wantedOf } from "../triggers/order.ts";
import type { Declaration, Triggers } from "../triggers/schema.ts";
import type { WriteKind } from "../triggers/writes.ts";
import { hasExpiredUnread, isReplacedBy, isUnsettled } from "./replacements.ts";
import type { Blocker, Plan, Unverified } from "./schema.ts";

/** The steps that have no safe order, and what is known about them. */
type Order = Pick<Plan, "steps" | "triggers" | "policy">;

// GitHub takes 65,536 characters, and each part has a marker.
const REVIEW_BODY_LIMIT = 65_000;
const MARKER_LENGTH = 450;
const MOST_NAMED = 8;

const NAMES: Readonly<Record<string, string>> = {
  push: "the push",
  submit: "the review that publishes the replies",
  reply: "the reply to",
  finding: "the finding",
  comment: "the general comment on",
  edit: "the edit of our reply to",
  metadata: "the new",
};

/** `check` compares a stored problem with the derived one, so other words would make saved plans invalid. */
const NO_SAFE_ORDER = "Only one write can come last, but ";

const WRITES: Readonly<Record<WriteKind, string>> = {
  "push": "a push",
  "submit": "a batch of replies",
  "comment": "a comment",
  "edit": "an edit of a comment",
  "metadata": "a new title or description",
  "react": "a reaction",
  "resolve": "resolving a thread",
  "reopen": "reopening a thread",
  "request-review": "a review request",
  "command": "a bot command",
  "delete": "deleting a comment",
};

export function blockersOf(plan: Omit<Plan, "blockers">, conflicts: readonly Conflict[]): Blocker[] {
  const strict = plan.policy.strict ? [...unverifiedBlockers(plan.unverified ?? []), ...strictBlockers(plan)] : [];
  return [...orderBlockers(conflicts, plan), ...sizeBlockers(plan), ...strict];
}

export function unverifiedBlockers(unverified: readonly Unverified[]): Blocker[] {
  return [...groupBy(unverified, ({ code }) => code)].map(([code, group]) => ({
    code,
    ...explainUnverified(code, listed(group.map(({ about }) => about), ", "), group.length > 1),
  }));
}

function explainUnverified(code: Unverified["code"], about: string, isPlural: boolean): Blocker {
  switch (code) {
    case "checks-unreadable":
      return {
        problem: `This token cannot read the checks (${about}), so a strict plan could miss what they report.`,
        ways_out: ["Plan again with a token that may read checks."],
      };
    case "review-running":
      return {
        problem: `${about} ${isPlural ? "are" : "is"} still reviewing, so more feedback may come.`,
        ways_out: [`Plan again when ${isPlural ? "they have" : "it has"} ended.`],
      };
    case "malformed-marker":
      return {
        problem: `A marker of ours cannot be read, so what it answered could be answered twice: ${about}.`,
        ways_out: [
          "Restore the hidden last line from the comment's edit history, and plan again.",
          "Remove that line or the whole comment, and plan again. Its request then counts as unanswered.",
        ],
      };
  }
}

export function orderBlockers(conflicts: readonly Conflict[], order: Order): Blocker[] {
  if (conflicts.length === 0) return [];
  const clauses = conflicts.map((conflict) => whoIsWoken(conflict, NAMES, ", "));
  return [{ problem: `${NO_SAFE_ORDER}${listed(clauses, "; ")}.`, ways_out: waysOut(conflicts, order) }];
}

/** The plan's blockers, with each problem in fuller words than the plan stores. */
export function explainedBlockers(plan: Order & Pick<Plan, "blockers">): Blocker[] {
  return plan.blockers.map((blocker) => ({ ...blocker, problem: explainProblem(blocker, plan) }));
}

function explainProblem({ problem }: Blocker, { steps, triggers }: Order): string {
  const conflicts = problem.startsWith(NO_SAFE_ORDER) ? arrange(wantedOf(steps), triggers).conflicts : [];
  if (conflicts.length === 0) return problem;
  const names = { ...NAMES, submit: "posting the replies" };
  const sentences = conflicts.slice(0, MOST_NAMED).map((conflict) => whoIsWoken(conflict, names, " and "))
    .map((clause) => `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`);
  return [
    ...sentences,
    ...conflicts.length > MOST_NAMED ? [`There are ${conflicts.length} such writes in all.`] : [],
    "Whichever goes first, what it wakes could see only part of your work.",
  ].join(" ");
}

function whoIsWoken({ write, wakes }: Conflict, names: typeof NAMES, separator: string): string {
  const subject = [names[write.do], write.entry].filter(Boolean).join(" ");
  const woken = [...new Set(wakes.map((row) => row.name))].join(separator);
  return `${subject} ${write.trigger === "unknown" ? "may wake" : "wakes"} ${woken}`;
}

/** Each is enough by itself, and none needs a merge to the base branch. */
function waysOut(conflicts: readonly Conflict[], order: Order): string[] {
  const others = conflicts.filter(({ write }) => write.do !== "push");
  const pushes = others.length < conflicts.length;
  // A bot's pause covers its automatic reviews, and not a text that addresses it.
  const pauses = BOTS.filter((bot) =>
    bot.pause &&
    conflicts.filter(({ wakes }) => wakes.some((row) => row.bot !== bot.id || !row.writes.includes("push"))).length < 2
  );
  const afterPush = others.filter(({ wakes }) => order.policy.strict || wakes.some(({ guess }) => !guess));
  const pushFirst = "Push first yourself, let the bots finish, and plan again with --no-push";
  return [
    pushes
      ? `${pushFirst}${afterPush.length > 1 ? "; then publish one of the other writes in each round" : ""}.`
      : "Publish one of these writes in each round.",
    ...pauses.map((bot) =>
      `Pause ${bot.name} with the comment "${bot.pause}", and plan again. ` +
      'If you have paused it in another way, declare it as "paused".'
    ),
    ...conflicts.some(({ wakes }) => wakes.every((row) => row.name === "auto-merge"))
      ? ["Turn auto-merge off, and plan again."]
      : [],
    // One write that wakes can go last.
    ...conflicts.filter(({ wakes }) => wakes.some((row) => !row.only)).length <= 1
      ? ["Reword the text that addresses it, and plan again."]
      : [],
    ...declarationWays(conflicts, order),
  ];
}

/** The declarations that settle the doubts, if that is enough. */
function declarationWays(conflicts: readonly Conflict[], { steps, triggers, policy }: Order): string[] {
  const wakers = conflicts.filter(({ write }) => write.do !== "push").flatMap(({ wakes }) => wakes);
  const declarations = declarationsFor(wakers, triggers.automations, policy.automations);
  const automations = withDeclarations(declarations, [], [], triggers.automations);
  if (declarations.length === 0 || arrange(wantedOf(steps), { ...triggers, automations }).conflicts.length > 0) {
    return [];
  }
  return [declarationText(declarations)];
}

/** It ends with one line of YAML that fits both the configuration and a plan's policy. */
function declarationText(declarations: readonly Declaration[]): string {
  const claims = declarations.map(({ name, woken_by }) =>
    woken_by
      ? `only ${woken_by.map((kind) => WRITES[kind]).join(" or ")} wakes ${name}`
      : `${name} does not review, push or merge`
  );
  const items = declarations.map(({ name, effect, woken_by, reason }) => {
    const fields = [effect && `effect: ${effect}`, woken_by && `woken_by: [${woken_by.join(", ")}]`].filter(Boolean);
    return `{ name: ${JSON.stringify(name)}, ${fields.join(", ")}, reason: "${reason}" }`;
  });
  return `If you know that ${claims.join(" and that ")}, add the line below to .threadplan.yaml on the base branch, ` +
    "or indent it under policy in the plan, and plan again. If an automations list is there already, add each item " +
    `in braces to that list instead.\nautomations: [${items.join(", ")}]`;
}

/** What a person is told in place of a block. All guesses share one warning, so that there is one line to paste. */
export function waiverWarnings({ automations }: Triggers): string[] {
  const waived = automations.filter((row) => row.waived && row.writes.some((kind) => kind !== "push"));
  const names = [...new Set(waived.map(({ name }) => name))];
  if (names.length === 0) return [];
  const warning = `Nothing shows whether ${names.join(" or ")} reviews on a reply. ` +
    `If ${names.length > 1 ? "one" : "it"} does, it may start before every reply is public.`;
  const declarations = declarationsFor(waived, automations);
  return [declarations.length > 0 ? `${warning} ${declarationText(declarations)}` : warning];
}

function sizeBlockers({ steps, ledger }: Omit<Plan, "blockers">): Blocker[] {
  const riders = new Set(steps.filter((step) => step.via).map((step) => step.entry));
  const length = ledger.filter((entry) => riders.has(entry.key))
    .reduce((sum, entry) => sum + (replyText(entry)?.length ?? 0) + MARKER_LENGTH, 0);
  if (length <= REVIEW_BODY_LIMIT) return [];
  return [{
    problem:
      `The general comments have to share one review body, and need ${length} of its ${REVIEW_BODY_LIMIT} characters.`,
    ways_out: ["Shorten them, or answer some in a later round."],
  }];
}

function strictBlockers({ ledger, replacements = [] }: Omit<Plan, "blockers">): Blocker[] {
  const keys = (entries: readonly Entry[]): string => listed(entries.map(({ key }) => key), ", ");
  const open = keys(ledger.filter((entry) => entry.state !== "deleted" && isUnsettled(entry)));
  const expired = keys(
    ledger.filter((entry) => hasExpiredUnread(entry) && !replacements.some((one) => isReplacedBy(entry, one))),
  );
  const undecided: Blocker = {
    code: "undecided",
    problem: `A strict plan leaves nothing undecided, uncertain or stale: ${open}.`,
    ways_out: ["Decide those entries."],
  };
  const unreplaced: Blocker = {
    code: "output-expired",
    problem: `These check outputs expired unread, and no later run replaces them: ${expired}.`,
    ways_out: ["Run those checks again on the final commit, and plan again once they have passed."],
  };
  return [...open ? [undecided] : [], ...expired ? [unreplaced] : []];
}

function listed(names: readonly string[], separator: string): string {
  const rest = names.length - MOST_NAMED;
  return [...names.slice(0, MOST_NAMED), ...rest > 0 ? [`and ${rest} more`] : []].join(separator);
}
