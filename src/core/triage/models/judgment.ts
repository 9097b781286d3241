// What becomes of the answer of a model, be it a judge or an agent. Nothing in it is believed: it is checked, and where
// checking cannot vouch for it, it is only proposed.
import { sameActor } from "../../model/actors.ts";
import { trimReply } from "../../model/hash.ts";
import { formatPlace, parsePlace } from "../../model/place.ts";
import { ascii, inert, outsideCode, withoutLinks, withoutTags } from "../../model/text/escape.ts";
import { flatten, splitLines } from "../anchors/lines.ts";
import { isPlanFile } from "../anchors/plan-files.ts";
import { type Choice, citedEvidence, tidyPlace } from "../decide/choice.ts";
import { checkEvidence, type EvidenceContext } from "../evidence/evidence.ts";
import { whyCommitIsMissing } from "../evidence/named-commits.ts";
import { type Checked, fails, holds } from "../facts.ts";
import { NO_REPLY } from "../replies/replies.ts";
import { awaitsDecision, evidenceContextOf, type LiveRequest, type TriageContext, withAdvice } from "../requests.ts";
import type { Evidence, Proposal } from "../schema.ts";
import { type Model, needsEvidence, type Verdict } from "../verdicts.ts";
import { citedPath, citedText, DOUBT_WORDS, doubtsAbout, withDoubts } from "./doubts.ts";

export const MAX_REASON_LENGTH = 500;
/** A longer reason or reply is refused even if it is mostly white space, so no more has to be searched for secrets. */
export const LONGEST_RAW_TEXT = 20_000;
const MOST_CITATIONS = 5;
const LONGEST_REPLY = 4000;
const LONGEST_CITATION = 1000;

type JudgeCitation = { path: string; line: number; quote: string } | { path: string; gone: string };

export interface JudgeAnswer {
  verdict: Exclude<Verdict, "undecided">;
  reason: string;
  citations: JudgeCitation[];
}

/** A judge quotes the code. An agent gives places, and the quotes are read from there. */
export interface ModelAnswer extends JudgeAnswer, Pick<Choice, "cite" | "gone" | "suggestion" | "check"> {
  /** A judge, if absent. */
  by?: Model;
  /** Words to publish in place of the template's. They are kept only with a proposal. */
  reply?: string;
  /** It is a proposal even if nothing speaks against it. */
  onlyProposes?: boolean;
}

/** The request with the answer recorded, or which part of the answer is unsound, and why. */
export type Ruling =
  | { holds: true; value: LiveRequest }
  | { holds: false; code: "verdict" | "reason" | "reply" | "citation" | "secret"; problem: string };

/** Once we have replied, the judge is asked again only after a person writes. A reworded reason would be a new reply. */
export function isForJudge(request: LiveRequest): boolean {
  const { thread, replies, spokeSince } = request.conversation;
  if (request.advice.proposal?.by === "agent") return false;
  return awaitsDecision(request) && !thread?.resolved && (replies.length === 0 || spokeSince === "people");
}

/** The request still undecided, with the reason. What an earlier judge proposed is withdrawn. */
export function leftUndecided(request: LiveRequest, note: string): LiveRequest {
  const { proposal } = request.advice;
  return withAdvice(request, { note, proposal: proposal?.by === "judge" ? undefined : proposal });
}

/** The request with the answer as its verdict or its proposal. `app/model-answers.ts` adds the search for secrets. */
export function judged(request: LiveRequest, answer: ModelAnswer, context: TriageContext): Ruling {
  const { verdict, by = "judge" } = answer;
  const checkedReason = checkReason(answer.reason, context);
  if (!checkedReason.holds) return { ...checkedReason, code: "reason" };
  const reason = checkedReason.value;
  if (verdict === "uncertain") return { holds: true, value: leftUncertain(request, reason, by) };
  if (verdict.startsWith("rejection-") && !authorHasReplied(request, context)) {
    return { holds: false, code: "verdict", problem: `it says "${verdict}", but the author has refused nothing` };
  }
  const checkedReply = checkReply(answer.reply ?? "", context);
  if (!checkedReply.holds) return { ...checkedReply, code: "reply" };
  const reply = checkedReply.value;
  const checked = checkCitations(answer, evidenceContextOf(request, context));
  if (!checked.holds) return { ...checked, code: "citation" };

  const evidence = checked.value.length > 0 ? checked.value : undefined;
  const doubts = doubtsAbout({ verdict, evidence, reason, reply }, request, context);
  if (doubts.length > 0 || answer.onlyProposes) {
    const made = by === "agent" && { sha: context.finalSha };
    const proposal = withDoubts({ verdict, by, reason, evidence, ...reply && { reply }, ...made }, doubts);
    return { holds: true, value: withModelProposal(request, proposal) };
  }
  const decision = { verdict, seen: request.item.observation.seen, decided_by: by, evidence, reason };
  const note = `The ${by} found it ${verdict}.`;
  return { holds: true, value: { ...request, decision: { ...request.decision, ...decision, note } } };
}

export function withModelProposal(request: LiveRequest, proposal: Proposal): LiveRequest {
  const [doubt] = proposal.doubts ?? [];
  const note = doubt && `The ${proposal.by} only proposes: ${DOUBT_WORDS[doubt]}.`;
  return withAdvice(request, { note, proposal, unsettled_by: undefined });
}

/** The request stays undecided. An earlier proposal is kept, but becomes a hint if the same model made it. */
function leftUncertain(request: LiveRequest, reason: string, by: Model): LiveRequest {
  const { proposal } = request.advice;
  const doubts = [...new Set([...proposal?.doubts ?? [], "uncertain" as const])];
  return withAdvice(request, {
    note: `The ${by} is uncertain: ${reason}`,
    unsettled_by: by,
    proposal: proposal?.by === by ? { ...proposal, hint: true, doubts } : proposal,
  });
}

/** The reason is published under a person's name, so it is one line of prose that leads nowhere. */
function checkReason(raw: string, context: TriageContext): Checked<string> {
  const reason = raw.replace(/\s+/g, " ").trim();
  if (!reason) return fails("it gives no reason");
  if (reason.length > MAX_REASON_LENGTH || raw.length > LONGEST_RAW_TEXT) {
    return fails(`its reason is longer than ${MAX_REASON_LENGTH} characters`);
  }
  return checkProse(ascii(reason), "reason", context);
}

function checkReply(raw: string, context: TriageContext): Checked<string> {
  const reply = trimReply(raw);
  if (reply.trim().toLowerCase() === NO_REPLY) return fails("only a person can leave a remark without a reply");
  if (reply.length > LONGEST_REPLY || raw.length > LONGEST_RAW_TEXT) {
    return fails(`its reply is longer than ${LONGEST_REPLY} characters`);
  }
  return checkProse(reply, "reply", context);
}

function checkProse(text: string, part: "reason" | "reply", { finalSha, facts }: TriageContext): Checked<string> {
  // A reply may hold blocks of code, whose fences `inert` would escape.
  const safe = withoutTags(part === "reason" ? inert(text) : outsideCode(text, inert));
  // Escaping a fence can turn code into prose, so links are looked for in what would be published.
  if (withoutLinks(safe) !== safe) return fails(`its ${part} holds a link`);
  if (whyCommitIsMissing(text, finalSha, facts)) return fails(`its ${part} names a commit that is not in the branch`);
  return holds(safe);
}

function checkCitations(answer: ModelAnswer, subject: EvidenceContext): Checked<Evidence[]> {
  const { verdict, citations, cite = [], gone = [], suggestion, check } = answer;
  const paths = [...citations, ...[...cite, ...gone].map(tidyPlace).map(parsePlace)].map(({ path }) => path);
  if (paths.length > MOST_CITATIONS) return fails(`it has more than ${MOST_CITATIONS} citations`);
  // First, so that no such path is ever looked up.
  if (!paths.every(isInRepository)) return fails("a citation's path does not start at the top of the repository");
  const read = citedEvidence({ verdict, cite, gone, suggestion, check }, subject);
  if (!read.holds) return read;
  const cited = [...citations.map(evidenceOf), ...read.value];
  if (cited.length === 0 && needsEvidence(verdict)) return fails(`it says "${verdict}" and cites nothing`);
  if (cited.filter(citedPath).map(citedText).some((text) => !text || text.length > LONGEST_CITATION)) {
    return fails("a citation is blank or too long");
  }
  // A plan repeats remarks and verdicts, so it would prove whatever it says.
  const plan = cited.map(citedPath).find((path) => isPlanFile(subject.facts, subject.finalSha, path));
  return plan ? fails(`${plan} is a plan, which is no evidence`) : checkEvidence(verdict, cited, subject);
}

export function isInRepository(path: string): boolean {
  return !/\p{Cc}/u.test(path) && path.split(/[/\\]/).every((part) => !["", ".", "..", ".git"].includes(part));
}

function evidenceOf(citation: JudgeCitation): Evidence {
  if ("gone" in citation) return { gone: flatten(splitLines(citation.gone)), from: citation.path };
  const quote = flatten(splitLines(citation.quote));
  const lines = { start: citation.line, end: citation.line + quote.split("\n").length - 1 };
  return { at: formatPlace({ path: citation.path, lines }), quote };
}

function authorHasReplied({ conversation }: LiveRequest, { pullAuthor }: TriageContext): boolean {
  return conversation.remarks.slice(1).some(({ role, author }) => role === "feedback" && sameActor(author, pullAuthor));
}
