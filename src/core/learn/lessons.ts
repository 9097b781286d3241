import { actorNamed } from "../model/actors.ts";
import { parsePlace } from "../model/place.ts";
import { ruleKey } from "../model/rule.ts";
import { ascii, inert, visible } from "../model/text/escape.ts";
import { cosine, isNear } from "../triage/advice/similarity.ts";
import { isSameBot } from "../triage/advice/standing-answers.ts";
import { termsOf, withoutNames } from "../triage/advice/tokenize.ts";
import type { StandingAnswer } from "../triage/schema.ts";
import { isDismissal } from "../triage/verdicts.ts";
import type { Lesson } from "./schema.ts";
import { OUTCOMES, type PastDecision } from "./track-records.ts";

type Kind = ReadonlySet<string>;

export const LESSONS_FILE = "REVIEW-LESSONS.md";

const MAX_BYTES_FOR_MODEL = 4096;
const EXAMPLE = /^- [a-z-]+, from .*\n?/gm;
const SAME_KIND = 0.6;
const RECURS = { pulls: 2, places: 3 };
const MAX_EXAMPLES = 5;
const WRITTEN = /<!-- lesson (project|general): ([^<>\n]+) -->/g;

/** A rule that a standing answer declines, or that one of `answers` would, needs no lesson as well. */
export function lessonsOf(cases: readonly PastDecision[], answers: readonly StandingAnswer[] = []): Lesson[] {
  const isAnswered = ({ by, rule, isStanding }: PastDecision): boolean =>
    !!isStanding ||
    answers.some((one) =>
      isSameBot({ ...actorNamed(by), bot: true }, one.bot) && ruleKey(one.rule) === ruleKey(rule ?? "")
    );
  const lessons = (scope: Lesson["scope"], some: readonly PastDecision[], advice: string): Lesson[] =>
    byKind(some).filter(recurs).sort((a, b) => b.length - a.length).map((alike) => ({
      scope,
      rule: `${advice}: "${headline(alike[0]!.claim)}"`,
      examples: alike.map(({ url, by, at, claim, verdict }) => ({ url, by, at, claim, verdict })),
    }));
  const right = cases.filter(({ verdict }) => OUTCOMES[verdict] === "right");
  const dismissed = cases.filter((one) => isDismissal(one.verdict) && !isAnswered(one));
  return [
    ...lessons("project", right, "Check for this before asking for a review"),
    ...lessons("general", dismissed, "Check this against the code before acting on it, since it is often dismissed"),
  ];
}

/** The lessons that a file lacks. They are recognised by its hidden lines, so a person may reword the rest. */
export function unwritten(lessons: readonly Lesson[], text: string): Lesson[] {
  const written = [...text.matchAll(WRITTEN)].map(([, scope, terms]) => ({ scope, kind: new Set(terms!.split(" ")) }));
  return lessons.filter(({ scope, examples }) =>
    !written.some((one) => one.scope === scope && examples.some(({ claim }) => isSameKind(one.kind, kindOf(claim))))
  );
}

export function lessonAsMarkdown({ scope, rule, examples }: Lesson): string {
  const line = (text: string): string => inert(ascii(text)).replace(/\s+/g, " ");
  return [
    `## ${scope === "project" ? "Project rule" : "Triage rule"}`,
    `<!-- lesson ${scope}: ${[...kindOf(examples[0]!.claim)].join(" ")} -->`,
    line(rule),
    examples.slice(0, MAX_EXAMPLES).map(({ url, by, at, claim, verdict }) =>
      line(`- ${verdict}, from ${by}${at ? ` at ${at}` : ""}: ${claim} (${url})`)
    ).join("\n"),
  ].join("\n\n");
}

/** A lessons file without what is hidden or meant for its editor. If it is too long, the examples are dropped first. */
export function lessonsForModel(markdown: string): { text: string; isCut: boolean } {
  const tidy = (text: string): string => text.replace(/\n{3,}/g, "\n\n").trim();
  const shown = markdown.replaceAll("\r\n", "\n").replace(/^Proposed by .* from past plans\..*/m, "").replace(
    /<!--[^]*?(?:-->|$)/g,
    "",
  );
  const whole = tidy(visible(shown).replace(EXAMPLE, (line) => line.replace(/ \(https?:\S+\)$/m, "")));
  const fitting = (text: string): string =>
    text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(MAX_BYTES_FOR_MODEL)).read);
  const text = fitting(whole) === whole ? whole : tidy(whole.replace(EXAMPLE, ""));
  const start = fitting(text);
  if (start === text) return { text, isCut: false };
  // Half a lesson could say something else.
  const end = ["\n#", "\n", " "].map((mark) => start.lastIndexOf(mark)).find((at) => at > start.length / 2);
  return { text: start.slice(0, end).trim(), isCut: true };
}

function headline(claim: string): string {
  return (claim.split(/[.:!?] /).find((part) => termsOf(part).length > 1) ?? claim).replace(/\.$/, "");
}

/** What a remark says, without the identifiers that it names. */
function kindOf(claim: string): Kind {
  const said = withoutNames(headline(claim));
  const terms = termsOf(said);
  // One term says too little, so such a sentence has to recur word for word.
  return new Set(terms.length === 1 ? [(said.toLowerCase().match(/[a-z]+/g) ?? terms).join("-")] : terms);
}

function isSameKind(a: Kind, b: Kind): boolean {
  return cosine(a, b) >= SAME_KIND;
}

/** Each case joins the first one of its kind. Only those that share a term with it are compared. */
function byKind(cases: readonly PastDecision[]): PastDecision[][] {
  const clusters: { kind: Kind; cases: PastDecision[] }[] = [];
  const byTerm = new Map<string, typeof clusters>();
  for (const one of cases) {
    const kind = kindOf(one.claim);
    const candidates = new Set([...kind].flatMap((term) => byTerm.get(term) ?? []));
    const found = [...candidates].find((cluster) => isSameKind(cluster.kind, kind));
    if (found) {
      found.cases.push(one);
      continue;
    }
    const cluster = { kind, cases: [one] };
    clusters.push(cluster);
    for (const term of kind) byTerm.get(term)?.push(cluster) ?? byTerm.set(term, [cluster]);
  }
  return clusters.map((cluster) => cluster.cases);
}

/** Remarks of several reviewers on the same line count as one case. */
export function recurs(alike: readonly PastDecision[]): boolean {
  if (new Set(alike.map(({ pull }) => pull)).size >= RECURS.pulls) return true;
  const places = alike.map(({ at }) => parsePlace(at ?? ""));
  const distinct = places.filter((place, index) =>
    places.findIndex((other) => other.path === place.path && isNear(other.lines, place.lines)) === index
  );
  return distinct.length >= RECURS.places;
}
