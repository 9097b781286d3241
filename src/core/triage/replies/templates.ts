// The answer that a template gives to one request.
import { trimReply } from "../../model/hash.ts";
import { nounAt } from "../../model/noun.ts";
import { shortSha, withoutCommits } from "../../model/place.ts";
import { ascii, inert, inlineCode } from "../../model/text/escape.ts";
import { describeEvidence, speaksFor } from "../evidence/describe.ts";
import type { Action, Entry, Observation, Policy } from "../schema.ts";
import { isModel, isSpoken, type SpokenVerdict, VERDICTS } from "../verdicts.ts";
import type { FormerWords } from "./former-words.ts";
import { filled, IMPERSONAL, say, TEXTS, UNDATED } from "./texts.ts";

/** A policy, with what else the words of a plan's replies depend on. */
export interface ReplyContext extends Policy {
  /** Uses the words of an earlier release. It serves only to recognise a reply that is public already. */
  former?: FormerWords;
  pullUrl?: string;
  /** The replies go out before the push, so their words have to stay true if it fails. */
  precedesPush?: boolean;
}

export function templateAnswer(
  action: Action,
  { entry, observation: { reviewed } }: { entry: Entry; observation: Observation },
  finalSha: string,
  wording: ReplyContext,
): string | undefined {
  const { verdict, given } = action;
  if (!isSpoken(verdict)) return undefined;
  // After a hand edit, whatever was recorded with the verdict belongs to the one that it replaced.
  const { reason, evidence = [], changed_in, links, given: made }: Partial<Action> = given && given.verdict !== verdict
    ? {}
    : action;
  if (action.decided_by === "findings" && reason) return reportAnswer(action, reason, entry, wording);
  const [words] = evidence;
  if (action.decided_by === "configuration" && words && "attest" in words) return words.attest;
  // guard: a reply names the commit of its verdict
  const checkedAt = made?.sha ?? finalSha;
  // A verdict with a reason came from a model or from memory, so the person may have given this request only a glance.
  const isSecondHand = isModel(action.decided_by) || !!reason;
  const impersonal = isSecondHand && !wording.former ? IMPERSONAL[verdict] : undefined;
  const { template, sha } = verdict === "fixed"
    ? wordsForFix(changed_in, checkedAt, callsFixUnpushed({ changed_in, given: made }, finalSha, wording), wording)
    : { template: wording.templates?.[verdict] ?? impersonal ?? TEXTS[verdict][0], sha: shortSha(checkedAt) };
  const quotedIn = changed_in?.sha ?? finalSha;
  const described = evidence.filter((piece) => speaksFor(verdict, piece))
    .map((piece) =>
      wording.former?.describe?.(piece) ??
        describeEvidence(piece, { pullUrl: wording.pullUrl, quotedIn, reviewed, links }, wording.templates)
    );
  const values: Record<string, string> = {
    sha,
    evidence: [...reason ? [reason.trim()] : [], ...new Set(described)].join(" "),
    at: entry.at ? inlineCode(entry.at) : "",
    claim: inert(ascii(action.claim)),
    noun: nounAt(entry.url),
  };
  return trimReply(filled(template, values));
}

/** A report gives its reason in English, so a configured text takes its place. */
function reportAnswer(
  { verdict, evidence = [] }: Action,
  reason: string,
  { finding }: Entry,
  { templates }: Policy,
): string {
  const name = verdict === "fixed"
    ? "finding-resolved"
    : verdict === "confirmed"
    ? "finding-returned"
    : "finding-stands";
  const sha = evidence.find((piece) => "findings" in piece)?.sha ?? finding?.reported?.sha;
  if (!templates?.[name] || !finding || !sha) return reason;
  const pointer = /^Re: \S+\n\n/.exec(reason)?.[0] ?? "";
  return pointer + say(name, templates, { name: inlineCode(finding.tool), sha: shortSha(sha) });
}

/** Whether the template for a fix says that its commit is not pushed yet. */
export function callsFixUnpushed(
  { changed_in, given }: Partial<Action>,
  finalSha: string,
  { precedesPush }: ReplyContext,
): boolean {
  // guard: only an unpushed fix is called prepared
  return !!precedesPush && (changed_in ? !!changed_in.unpushed : (given?.sha ?? finalSha) === finalSha);
}

function wordsForFix(
  changed: Action["changed_in"],
  checkedAt: string,
  isUnpushed: boolean,
  { templates = {}, former }: ReplyContext,
): { template: string; sha: string } {
  const name = isUnpushed ? "prepared" : "fixed";
  const own = templates[name];
  if (former?.head) return { template: own ?? TEXTS[name][0], sha: shortSha(former.head(checkedAt, changed?.sha)) };
  if (changed) return { template: own ?? TEXTS[name][0], sha: shortSha(changed.sha) };
  // A person's own template presents its commit as the one that made the fix, and that one is not known.
  if (own) return { template: own, sha: say("or-earlier", templates, { sha: shortSha(checkedAt) }) };
  return { template: (isUnpushed && former?.undatedPrepared) || UNDATED[name], sha: shortSha(checkedAt) };
}

/** The verdicts with whose template `text` begins. */
export function verdictsOpening(text: string, entry: Entry, { templates = {} }: Policy): SpokenVerdict[] {
  const general = withoutCommits(text);
  const opens = (template?: string): boolean => {
    const opening = template?.replaceAll("{noun}", nounAt(entry.url)).split(/\{(?:evidence|at|claim)\}/, 1)[0]?.trim();
    return !!opening && general.startsWith(opening);
  };
  return VERDICTS.filter(isSpoken).filter((verdict) =>
    [templates[verdict] ?? TEXTS[verdict][0], ...verdict === "fixed" ? [templates.prepared ?? TEXTS.prepared[0]] : []]
      .some(opens)
  );
}

export function quoteClaim(action: Pick<Action, "claim">): string {
  return `> ${inert(ascii(action.claim)).replace(/\s+/g, " ")}`;
}
