// The remarks that the person's changes may have fixed. A changed line is not a fix, so each is only a question.
import { sha256 } from "../../core/model/hash.ts";
import { formatPlace, parsePlace } from "../../core/model/place.ts";
import type { LineRange } from "../../core/model/review.ts";
import { awaitsFix } from "../../core/plan/left.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { itemsOf } from "../../core/plan/steps.ts";
import { proposalKey } from "../../core/triage/advice/refused.ts";
import { followPlace } from "../../core/triage/anchors/follow.ts";
import {
  flatten,
  isIntact,
  likeness,
  linesAt,
  splitLines,
  surroundings,
  survivingLines,
} from "../../core/triage/anchors/lines.ts";
import { type Choice, citedEvidence } from "../../core/triage/decide/choice.ts";
import { completingCommit, type HistoryFacts } from "../../core/triage/evidence/changing-commit.ts";
import { codeFirst } from "../../core/triage/evidence/code-first.ts";
import { linesOfText } from "../../core/triage/evidence/removed-text.ts";
import type { Facts } from "../../core/triage/facts.ts";
import { challengeOf } from "../../core/triage/models/challenge.ts";
import { actionsIn } from "../../core/triage/requests.ts";
import type { Action, Evidence, Followup } from "../../core/triage/schema.ts";
import { claimsChange, type Verdict } from "../../core/triage/verdicts.ts";
import { type Candidate, relatedTo } from "./related.ts";

export interface ChangedLine {
  sign: "-" | "+" | " ";
  number: number;
  text: string;
}

export interface LikelyFix {
  /** As a decision names it. */
  id: string;
  by: string;
  at?: string;
  claim: string;
  followups: Followup[];
  /** The decision that records `fixed` with `evidence`. */
  choice: Pick<Choice, "verdict" | "cite" | "gone">;
  evidence: Evidence[];
  /** What the person had decided before the change. */
  was: Verdict;
  change: ChangedLine[];
  /** The change is in the remark's file, away from its lines. */
  isElsewhere: boolean;
  /** The change fixed a related remark, in this file. */
  fixedIn?: string;
  /** The same for as long as the remark and the change are, whatever else is committed. */
  fingerprint: string;
  /** Identifies the plan's proposal, which is withdrawn if the person answers no. */
  proposalKey?: string;
  /** Answering no reaffirms `was` at the final commit. */
  isKeptByNo?: boolean;
}

type Request = ReturnType<typeof actionsIn>[number];
type Sign = Pick<LikelyFix, "choice" | "change" | "isElsewhere" | "fixedIn">;

/** `madeForOthers` holds the commits that were made for particular remarks, and so bear only on related ones. */
export function likelyFixesIn(plan: Plan, madeForOthers: ReadonlySet<string>, facts: HistoryFacts): LikelyFix[] {
  const requests = actionsIn(itemsOf(plan));
  const questionOf = (request: Request, sign: Sign | undefined): LikelyFix[] => {
    const { id, index, item: { entry, observation }, action } = request;
    // The question does not show what a challenger holds against the code, and the screen does.
    if (!sign || (action.verdict === "undecided" && challengeOf(action)?.outcome === "disputed")) return [];
    const subject = {
      facts,
      finalSha: plan.target.final_sha,
      observation: { ...observation, anchor: originOf(request) },
    };
    const cited = citedEvidence(sign.choice, subject);
    if (!cited.holds) return [];
    const evidence = sign.choice.verdict === "accept" ? action.proposal?.evidence ?? [] : cited.value;
    if (!sign.fixedIn && madeForOthers.size > 0 && madeForOthers.has(completingCommit(evidence, subject) ?? "")) {
      return [];
    }
    const changed = sign.change.filter(isChanged).map(({ sign, text }) => sign + text);
    return [{
      ...{ ...sign, id, by: entry.by, at: action.at ?? entry.at, claim: action.claim, evidence },
      followups: entry.followups ?? [],
      was: action.verdict,
      proposalKey: proposesChange(action) ? proposalKey(request.item, index, subject.finalSha, facts) : undefined,
      fingerprint: sha256(JSON.stringify([observation.id, action.id ?? index, observation.seen, changed])),
    }];
  };
  const open = requests.filter(({ item }) => item.entry.state === "open");
  const related = changesForRelated(open, plan, facts);
  return open.flatMap((request) => {
    const own = awaitsFix(request.item.entry, request.action)
      ? changeElsewhere(request, requests, plan, facts)
      : changeAtLines(request, plan, facts);
    const asked = questionOf(request, own);
    return asked.length > 0 ? asked : questionOf(request, related.get(request.id));
  });
}

/** By id, for remarks that are undecided or to be fixed: an unpushed change that fixed a related remark. */
function changesForRelated(requests: readonly Request[], { target }: Plan, facts: Facts): Map<string, Sign> {
  const placed = requests.map((request): Request & Candidate => ({
    ...request,
    path: parsePlace(request.action.at ?? request.item.entry.at ?? "").path,
  }));
  const isFixedHere = ({ action }: Request): boolean =>
    action.verdict === "fixed" && !action.stale && !!action.changed_in?.unpushed;
  // Remarks that are already marked fixed still count towards the limit on guesses. Otherwise each yes would bring up
  // a weaker guess.
  const others = (fixed: Request): typeof placed =>
    placed.filter((one) => one.id !== fixed.id && (isWaiting(one) || isFixedHere(one)));
  const isWaiting = ({ item, action }: Request): boolean =>
    action.verdict === "undecided" || awaitsFix(item.entry, action);
  const signs = new Map<string, Sign>();
  for (const fixed of placed.filter(isFixedHere)) {
    const versions = versionsOf(fixed, target.head_sha, target.final_sha, facts);
    if (!versions) continue;
    const { path, lines, before, after } = versions;
    const change = changeAround(lines, before, after).filter(isChanged);
    if (change.length === 0) continue;
    for (const other of relatedTo(fixed, change.map(({ text }) => text), others(fixed)).filter(isWaiting)) {
      const choice = choiceFor(change, path, other, facts);
      if (choice && !signs.has(other.id)) signs.set(other.id, { choice, change, isElsewhere: true, fixedIn: path });
    }
  }
  return signs;
}

/** A change at the remark's lines. It needs a proposal, which `plan` withholds after an objection or a repeated remark. */
function changeAtLines(request: Request, { target }: Plan, facts: Facts): Sign | undefined {
  const { action, action: { proposal } } = request;
  const since = changedSince(action, target.head_sha);
  if (!proposesChange(action) || !since || since === target.final_sha) return undefined;
  const versions = versionsOf(request, since, target.final_sha, facts);
  if (!versions) return undefined;
  const { lines, before, after } = versions;
  // An undecided remark's proposal may rest on a commit that was pushed long ago.
  if (action.verdict === "undecided" && isIntact(before, after, lines)) return undefined;
  // Whoever says that deleting the code fixed the remark means `fixed`, whatever was proposed.
  const gone = (proposal!.evidence ?? []).flatMap((piece) => "gone" in piece ? placeOfGone(piece, request, facts) : []);
  const choice: Sign["choice"] = proposal!.verdict === "fixed" ? { verdict: "accept" } : { verdict: "fixed", gone };
  return { choice, change: changeAround(lines, before, after), isElsewhere: false };
}

/** For a remark that the person will fix: a change to its file that no other remark accounts for. */
function changeElsewhere(request: Request, all: readonly Request[], { target }: Plan, facts: Facts): Sign | undefined {
  const { head_sha: headSha, final_sha: finalSha } = target;
  const decided = request.action.given?.sha ?? headSha;
  const since = decided !== headSha && facts.ancestry(decided, headSha) === "ancestor" ? decided : headSha;
  const versions = since === finalSha ? undefined : versionsOf(request, since, finalSha, facts);
  if (!versions) return undefined;
  const { path, before, after } = versions;
  const keyOf = ({ sign, number }: ChangedLine): string => sign + number;
  const explained = new Set(
    all.filter(({ action }) => proposesChange(action) || ["fixed", "superseded", "confirmed"].includes(action.verdict))
      .filter((other) => parsePlace(originOf(other) ?? "").path === parsePlace(originOf(request)!).path)
      .flatMap((other) => versionsOf(other, since, finalSha, facts)?.lines ?? [])
      .flatMap((lines) => changeAround(lines, before, after).map(keyOf)),
  );
  const change = changeAround({ start: 1, end: before.length }, before, after)
    .filter((line) => isChanged(line) && !explained.has(keyOf(line)));
  const choice = choiceFor(change, path, request, facts);
  return choice && { choice, change, isElsewhere: true };
}

/** Cites the changed line that is most like the remark. */
function choiceFor(change: ChangedLine[], path: string, request: Request, facts: Facts): Sign["choice"] | undefined {
  const alike = ({ text }: ChangedLine): number => likeness(request.action.claim, text);
  const [best] = codeFirst(change.map((one) => ({ ...one, line: one.text })))
    .sort((a, b) => Number(b.sign === "+") - Number(a.sign === "+") || alike(b) - alike(a));
  if (!best) return undefined;
  const proof = best.sign === "+"
    ? { cite: [`${path}:${best.number}`] }
    : { gone: placeOfGone({ gone: best.text, from: path }, request, facts) };
  return { verdict: "fixed", ...proof };
}

/** The remark's lines at `since`, with its file as it was then and as it is now. */
function versionsOf(
  request: Request,
  since: string,
  finalSha: string,
  facts: Facts,
): { path: string; lines: LineRange; before: string[]; after: string[] } | undefined {
  const origin = originOf(request);
  if (!origin) return undefined;
  const followed = followPlace(facts, request.item.observation.reviewed ?? since, since, parsePlace(origin));
  if (!("place" in followed) || !followed.place.lines) return undefined;
  const { path, lines } = followed.place;
  const [then, now] = [linesAt(facts, since, path), linesAt(facts, finalSha, path)];
  return then.holds ? { path, lines, before: then.value, after: now.holds ? now.value : [] } : undefined;
}

/** Where removed text stood in the reviewed commit, which is how a decision names it. Empty if it was not there. */
function placeOfGone({ gone, from }: Extract<Evidence, { gone: string }>, request: Request, facts: Facts): string[] {
  const { reviewed } = request.item.observation;
  const file = reviewed ? linesAt(facts, reviewed, from) : undefined;
  if (!file?.holds) return [];
  const lines = linesOfText(
    flatten(splitLines(gone)),
    file.value,
    parsePlace(originOf(request) ?? "").lines?.start ?? 1,
  );
  return lines ? [formatPlace({ path: from, lines })] : [];
}

function originOf({ action, item }: Request): string | undefined {
  return action.was ?? action.at ?? item.observation.anchor;
}

function proposesChange({ proposal }: Action): boolean {
  return !!proposal && claimsChange(proposal);
}

function isChanged({ sign }: ChangedLine): boolean {
  return sign !== " ";
}

/** The commit after which a change is the person's answer. A verdict that is stale for another reason has to be read. */
function changedSince({ verdict, stale_code, also_stale, given }: Action, headSha: string): string | undefined {
  if (verdict === "undecided") return headSha;
  return stale_code === "code" && !also_stale ? given?.sha : undefined;
}

/** The difference between two versions of a file, at and around some lines of the older one. */
export function changeAround(range: LineRange, before: string[], after: string[]): ChangedLine[] {
  const { start, end } = surroundings(range);
  const shown: ChangedLine[] = [];
  let [old, now] = [0, 0];
  const lastPair: [number, number] = [before.length, after.length];
  for (const [keptOld, keptNow] of [...survivingLines(before, after) ?? [], lastPair]) {
    const isNear = keptOld + 1 >= start && old < end;
    for (; old < keptOld; old++) {
      if (old + 1 >= start && old < end) shown.push({ sign: "-", number: old + 1, text: before[old]! });
    }
    for (; now < keptNow; now++) if (isNear) shown.push({ sign: "+", number: now + 1, text: after[now]! });
    if (old < before.length && old + 1 >= start && old < end) {
      shown.push({ sign: " ", number: now + 1, text: after[now]! });
    }
    [old, now] = [old + 1, now + 1];
  }
  return shown;
}
