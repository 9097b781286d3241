import { trimReply } from "../../core/model/hash.ts";
import { shortSha } from "../../core/model/place.ts";
import { inlineCode } from "../../core/model/text/escape.ts";
import type { Difference, EntryChange } from "../../core/plan/diff/schema.ts";
import type { Plan, Step } from "../../core/plan/schema.ts";
import type { Action } from "../../core/triage/schema.ts";
import type { AutomationRule } from "../../core/triggers/schema.ts";
import { tally } from "../../lib/collections.ts";
import { bullets, prose, table } from "./markdown.ts";
import {
  counted,
  doubtsAbout,
  evidenceLabel,
  indent,
  leftLabel,
  proposalLabel,
  stepTally,
  verdictLabel,
} from "./words.ts";

export function differenceAsText(difference: Difference): string {
  const { url, compared } = difference;
  const rounds = compared && `${compared.before ?? "(no earlier version)"} -> ${compared.after}`;
  const asText = (change: EntryChange): string => {
    const events = change.events.length > 0 ? `: ${change.events.join(", ")}` : "";
    const heading = `${change.key}  ${change.at ?? change.kind}  by ${change.by}${events}`;
    return `${heading}\n${indent([change.claim, ...changeLines(change)].join("\n"), "  ")}`;
  };
  return [
    [url, rounds, ...overviewLines(difference)].filter(Boolean).join("\n"),
    ...partsOf(difference).map(({ title, changes }) => `${title}\n${changes.map(asText).join("\n\n")}`),
  ].join("\n\n");
}

/** For a job summary or a comment, so other people's text is made inert and cannot break out of its cell. */
export function differenceAsMarkdown(difference: Difference): string {
  const { compared } = difference;
  const asRow = (change: EntryChange): string[] => [
    [keyLink(change), inlineCode(change.at ?? change.kind), prose(change.by)].join("<br>"),
    change.events.join(", "),
    [change.claim, ...changeLines(change)].map(prose).join("<br>"),
  ];
  return [
    `## What changed${compared?.before ? ` since ${inlineCode(compared.before)}` : ""}`,
    bullets(overviewLines(difference)),
    ...partsOf(difference).map(({ title, changes }) =>
      `### ${title}\n\n${table(["Entry", "On the forge", "Details"], changes.map(asRow))}`
    ),
  ].join("\n\n");
}

/** The changes that are listed in full. The person's own published answers are only counted, in the overview. */
function partsOf({ conversations }: Difference): { title: string; changes: EntryChange[] }[] {
  return ([["Needs you", "needs-you"], ["Other changes", undefined]] as const).flatMap(([title, wanted]) => {
    const changes = conversations.filter(({ standing }) => standing === wanted);
    return changes.length > 0 ? [{ title: `${title} (${counted(changes.length, "conversation")})`, changes }] : [];
  });
}

/** Empty when the plan has none. */
export function disagreementLines({ disagreements = [], ledger }: Plan): string[] {
  if (disagreements.length === 0) return [];
  const actionsOf = new Map(ledger.map(({ key, actions }) => [key, actions]));
  return [
    `${counted(disagreements.length, "disagreement")}: yours stands, and deciding the action again clears it`,
    ...disagreements.flatMap(({ entry, action, source, evidence = [], reply, ...theirs }) => {
      const actions = actionsOf.get(entry) ?? [];
      const ours = actions[action - 1]?.verdict;
      const verdict = verdictLabel({ claim: "", seen: "", ...theirs });
      const says = ours === theirs.verdict
        ? `has ${reply === undefined ? "other evidence" : "another reply"}`
        : `says ${verdict}${ours ? `, yours ${ours}` : ""}`;
      return [
        `  ${entry}${actions.length > 1 ? `.${action}` : ""}: ${source} ${says}`,
        ...evidence.map((piece) => `    evidence: ${evidenceLabel(piece)}`),
        ...reply === undefined ? [] : marked(trimReply(reply), "    | "),
      ];
    }),
  ];
}

function overviewLines(difference: Difference): string[] {
  const { head, final, policy, as, triggers, blockers, steps, order, left } = difference;
  const published = difference.conversations.filter(({ standing }) => standing === "published");
  const conversations = difference.conversations.filter(({ standing }) => standing !== "published");
  const closed = published.filter(({ events }) => events.includes("resolved")).length;
  const events = [...tally(conversations.flatMap((change) => change.events))].map(([name, count]) =>
    `${count} ${name}`
  );
  const verdicts = conversations.flatMap((change) => change.verdicts).length;
  const replies = conversations.filter((change) => change.reply || change.action_replies).length;
  const edits = [verdicts && counted(verdicts, "verdict"), replies && counted(replies, "reply", "replies")].filter(
    Boolean,
  );
  const holds = conversations.filter((change) => change.resolve).length;
  const lines = [
    events.length > 0 && `Conversations: ${events.join(", ")}`,
    published.length > 0 &&
    `Your answers were published in ${counted(published.length, "conversation")}${
      closed > 0 ? `, and ${counted(closed, "thread is", "threads are")} now resolved` : ""
    }.`,
    edits.length > 0 && `Changed in the ledger: ${edits.join(", ")}`,
    holds > 0 && `Changed whether to resolve: ${counted(holds, "thread")}`,
    head && `Head: ${arrow(head, shortSha)}`,
    final && `To push: ${arrow(final, shortSha)}`,
    ...policy.map((change) => `Policy ${change.setting}: ${arrow(change, settingLabel)}`),
    as && `Triggers are classified for: ${arrow(as, String)}`,
    ...triggers.map((change) => `Trigger ${change.name}: ${arrow(change, reactionsLabel)}`),
    steps.added.length > 0 && `New steps: ${stepTally(steps.added)}`,
    steps.removed.length > 0 && `Steps done or dropped: ${stepTally(steps.removed)}`,
    order && `Order: ${arrow(order, (phases) => phases.map(phaseLabel).join(", "))}`,
    ...blockers.added.map(({ problem }) => `Now blocked: ${problem}`),
    ...blockers.removed.map(({ problem }) => `No longer blocked: ${problem}`),
  ].filter((line): line is string => !!line);
  return [
    ...lines.length > 0 ? lines : ["Nothing changed."],
    ...left === undefined ? [] : [`Left: ${leftLabel(left)}`],
  ];
}

function changeLines({ comments, verdicts, reply, action_replies = [], resolve }: EntryChange): string[] {
  return [
    ...comments.map(({ id, change, by, says, marked }) =>
      `comment ${id} by ${by} ${change}${marked ? " from another plan" : ""}: ${says}`
    ),
    ...verdicts.flatMap(verdictLines),
    ...action_replies.flatMap((change) => replyLines(`reply to request ${change.action}:`, change)),
    ...reply ? replyLines("reply:", reply) : [],
    ...resolve ? [`resolve: ${arrow(resolve, String)}`] : [],
  ];
}

function replyLines(heading: string, { before, after }: NonNullable<EntryChange["reply"]>): string[] {
  return [heading, ...marked(before, "  - "), ...marked(after, "  + ")];
}

function verdictLines({ action, before, after }: EntryChange["verdicts"][number]): string[] {
  const label = (one: Action): string =>
    `${verdictLabel(one)}${one.stale ? " (stale)" : one.second_look ? " (second look)" : ""}`;
  const [was = [], now = []] = [before, after].map((one) => one?.evidence?.map(evidenceLabel));
  const [earlierDoubts = [], doubts = []] = [before, after].map((one) => one && doubtsAbout(one));
  const isSame = before && after && label(before) === label(after);
  const verdict = isSame || !before ? label(after!) : arrow({ before, after }, label);
  return [
    action > 1 ? `verdict ${action} (${(after ?? before)!.claim}): ${verdict}` : `verdict: ${verdict}`,
    ...doubts.filter((line) => !earlierDoubts.includes(line)).map((line) => `  ${line}`),
    ...after?.proposal
      ? [`  ${proposalLabel(after.proposal)}: ${after.proposal.verdict}: ${after.proposal.reason}`]
      : [],
    ...was.filter((piece) => !now.includes(piece)).map((piece) => `  - evidence: ${piece}`),
    ...now.filter((piece) => !was.includes(piece)).map((piece) => `  + evidence: ${piece}`),
  ];
}

function arrow<T>({ before, after }: { before?: T; after?: T }, label: (value: T) => string): string {
  return [before, after].map((value) => value === undefined ? "(none)" : label(value)).join(" -> ");
}

function marked(text: string | undefined, mark: string): string[] {
  return text === undefined ? [] : indent(text, mark).split("\n");
}

function settingLabel(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

function reactionsLabel(rows: readonly AutomationRule[]): string {
  const woken = rows.filter(({ trigger }) => trigger !== "non-triggering").map(({ writes, trigger, paused }) =>
    `${trigger === "unknown" ? "may be woken" : "woken"} by ${writes.join(", ")}${paused ? " (paused)" : ""}`
  );
  return `${rows[0]?.effect}, ${woken.join("; ") || "not woken"}`;
}

function phaseLabel({ do: kind, via, trigger, covered }: Step): string {
  const marks = [trigger !== "non-triggering" && trigger, covered && "paused or waived", via && "in the review"].filter(
    Boolean,
  );
  return marks.length > 0 ? `${kind} (${marks.join(", ")})` : kind;
}

function keyLink({ key, url }: EntryChange): string {
  return /^https?:\/\/[^\s()<>]+$/.test(url) ? `[${key}](${url})` : key;
}
