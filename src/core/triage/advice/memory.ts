import { groupBy } from "../../../lib/collections.ts";
import { trimReply } from "../../model/hash.ts";
import { formatPlace, parsePlace, type Place, shortSha } from "../../model/place.ts";
import { severityOf } from "../../model/requests/find-requests.ts";
import { type ActionParts, partsOf } from "../action-parts.ts";
import { withGiven } from "../decide/given.ts";
import { hasLaterComments } from "../decide/group-decisions.ts";
import { checkEvidence } from "../evidence/evidence.ts";
import { ruleOn } from "../ledger/rules.ts";
import { isInScope, isTakenOnTrust } from "../policy.ts";
import { isTyped, type Item, saysNoReply } from "../replies/replies.ts";
import {
  actionsIn,
  awaitsDecision,
  evidenceContextOf,
  type LiveRequest,
  type TriageContext,
  withAdvice,
} from "../requests.ts";
import { isDismissal, isSpoken, needsEvidence } from "../verdicts.ts";
import { type OutsideVerdict, withCrossReferences } from "./cross-reference.ts";
import { areSeparateFindings } from "./groups.ts";
import { withProposal } from "./proposals.ts";
import { type Gist, gistOf, isNear, isSameProblem, isSameTitle } from "./similarity.ts";

/** A person's standing decision on a remark that has a place. */
interface Precedent extends ActionParts {
  id: string;
  item: Item;
  place: Place;
  gist(): Gist;
}

/** Answers a remark that repeats one which a person dismissed, for as long as its file is unchanged. */
export function withMemory(
  requests: readonly LiveRequest[],
  items: readonly Item[],
  context: TriageContext,
  verdicts: readonly OutsideVerdict[] = [],
): LiveRequest[] {
  const precedents = groupBy(precedentsIn(items, requests), ({ place }) => place.path);
  const answered = requests.map((request) => {
    const nearby = precedents.get(request.place?.path ?? "") ?? [];
    if (awaitsDecision(request)) return recall(request, false, nearby, context) ?? request;
    if (!isUnpublishedMemory(request)) return request;
    const blank = forgotten(request, context);
    if (!awaitsDecision(blank)) return blank;
    // While it had a verdict, it was given no proposal.
    const advised = withCrossReferences([withProposal(blank, requests, context)], verdicts, context)[0]!;
    return recall(advised, true, nearby, context) ?? advised;
  });
  const touched = new Set(answered.filter((one, index) => one !== requests[index]).map(({ item }) => item));
  return [...groupBy(answered, ({ item }) => item)].flatMap(([item, own]) => {
    if (!touched.has(item)) return own;
    // As the ledger would date it in the next round.
    const dismisses = own.some(({ decision }) => isDismissal(decision.verdict));
    const decided = dismisses ? item.observation.decided ?? context.finalSha : undefined;
    const dated = { ...item, observation: { ...item.observation, decided } };
    return own.map((request) => ({ ...request, item: dated }));
  });
}

function precedentsIn(items: readonly Item[], requests: readonly LiveRequest[]): Precedent[] {
  const live = new Map(requests.map((request) => [request.id, request]));
  return actionsIn(items).flatMap(({ id, item, action }) => {
    if (action.decided_by !== "person" || action.stale || !isSpoken(action.verdict)) return [];
    // Of a deleted conversation, only what the plan says is left.
    const { place, text } = live.get(id) ?? { place: parsePlace(action.at ?? item.entry.at ?? ""), text: action.claim };
    let gist: Gist | undefined;
    return place?.path ? [{ ...partsOf(action), id, item, place, gist: (): Gist => gist ??= gistOf(text) }] : [];
  });
}

/** A verdict that is recalled from our own marker was copied from no action. */
function isUnpublishedMemory({ decision, index, item: { entry, observation } }: LiveRequest): boolean {
  const stated = observation.published?.verdict.split(",") ?? [];
  const isPublished = stated.some((part) => part.includes(":") ? part.startsWith(`${index + 1}:`) : index === 0);
  return decision.decided_by === "memory" && !!decision.given?.from && entry.state === "open" && !isPublished;
}

/** The request as it would stand had nothing been remembered. */
function forgotten(request: LiveRequest, context: TriageContext): LiveRequest {
  const { asked, advice: { at, was, anchor }, item, conversation: { opening, thread } } = request;
  const severity = thread
    ? severityOf(opening.comment.body)
    : opening.comment.requests?.find(({ id }) => id === asked.id)?.severity;
  const ruling = !isTyped(item) && !asked.reply && isInScope(opening.author, context.policy.scope) &&
    ruleOn(request.conversation, context.pullAuthor, evidenceContextOf(request, context));
  const { seen } = item.observation;
  return {
    ...request,
    decision: ruling ? { ...ruling, seen, decided_by: "rule" } : { verdict: "undecided", seen },
    advice: { at, was, anchor, severity },
  };
}

function recall(
  request: LiveRequest,
  wasRemembered: boolean,
  precedents: readonly Precedent[],
  context: TriageContext,
): LiveRequest | undefined {
  const { item, conversation, place } = request;
  if (item.entry.state !== "open" || item.observation.reopened || hasLaterComments(item)) return undefined;
  const source = sourceFor(request, precedents);
  const decided = source?.item.observation.decided;
  if (!source || !decided) return undefined;
  // An entry has the date of its latest dismissal, and the file may have changed after an earlier one.
  const checkedAt = source.decision.given?.sha ?? decided;
  if (![decided, checkedAt].every((sha) => isUnchanged(place!.path, sha, context))) return undefined;

  const { verdict, evidence = [] } = source.decision;
  const attested = evidence.filter((piece) => "attest" in piece);
  const shown = evidence.filter((piece) => !("attest" in piece || "suggestion" in piece));
  const checked = checkEvidence(verdict, shown, evidenceContextOf(request, context));
  if (!checked.holds || (needsEvidence(verdict) && shown.length + attested.length === 0)) return undefined;

  const note = `${source.id} was decided ${verdict}, and the file is unchanged since ${shortSha(decided)}.`;
  // Its reply names the commit that the person checked, so that has to be in the branch still.
  const namesLostCommit = verdict === "incorrect" && checkedAt !== context.finalSha &&
    context.facts.ancestry(checkedAt, context.finalSha) !== "ancestor";
  // An attestation is what closes a declined thread, and only a person can give it. A review body is never closed.
  const needsAttestation = attested.length > 0 && (needsEvidence(verdict) ? shown.length === 0 : !!conversation.thread);
  // A verdict that nobody gave must not publish a person's draft.
  const holdsDraft = (isTyped(item) || !!request.asked.reply) && !wasRemembered;
  const isOurs = isInScope(conversation.opening.author, context.policy.scope);
  if (needsAttestation || shown.some(isTakenOnTrust) || holdsDraft || namesLostCommit || !isOurs) {
    const offered = [...checked.value, ...attested];
    const evidence = offered.length > 0 ? offered : undefined;
    return withAdvice(request, { proposal: { verdict, by: "memory", reason: note, evidence } });
  }
  const reason = typedReply(source) ?? (attested.map((piece) => piece.attest).join(" ") || source.decision.reason);
  const cited = shown.length > 0 ? checked.value : undefined;
  const decision = { ...request.decision, verdict, decided_by: "memory" as const, evidence: cited, reason, note };
  return { ...request, decision: withGiven(decision, checkedAt, source.id) };
}

/** The dismissal that a request repeats, unless a person has also decided the same problem in another way. */
function sourceFor(
  { item, place, text, asked: { claim } }: LiveRequest,
  precedents: readonly Precedent[],
): Precedent | undefined {
  const near = precedents.filter((one) =>
    one.item !== item && isNear(one.place.lines, place?.lines) &&
    !areSeparateFindings(one.item, one.place.lines, item, place?.lines)
  );
  if (!near.some(({ decision }) => isDismissal(decision.verdict))) return undefined;
  const gist = gistOf(text);
  const same = near.filter((one) =>
    isSameProblem(one.gist(), one.item.entry.state === "deleted" && one.asked.claim === claim ? one.gist() : gist) ||
    (isRaisedAgain(one, item, place!) && isSameTitle(one.gist(), gist, formatPlace(one.place) === formatPlace(place!)))
  );
  const [first] = same;
  return first && isDismissal(first.decision.verdict) &&
      same.every(({ decision }) => decision.verdict === first.decision.verdict)
    ? first
    : undefined;
}

/** What one reviewer says twice in one round is two findings, however alike their titles are. */
function isRaisedAgain({ item: first, place: { lines } }: Precedent, item: Item, place: Place): boolean {
  const reviewed = first.observation.reviewed;
  return first.entry.by === item.entry.by && (!reviewed || reviewed !== item.observation.reviewed) && !!lines &&
    isNear(lines, place.lines, 0);
}

function isUnchanged(path: string, since: string, { facts, finalSha }: TriageContext): boolean {
  if (since === finalSha) return true;
  const [then, now] = [facts.file(since, path), facts.file(finalSha, path)];
  return then.kind === "text" && now.kind === "text" && then.text === now.text;
}

/** A reply that covers several actions explains more than this one. */
function typedReply({ item, asked: { reply } }: Precedent): string | undefined {
  if (reply && !saysNoReply({ ...item.entry, reply })) return trimReply(reply);
  return item.entry.actions.length === 1 && isTyped(item) && !saysNoReply(item.entry)
    ? trimReply(item.entry.reply!)
    : undefined;
}
