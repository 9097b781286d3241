// Checks the answers of a judge or an agent: against the code, and as text that will be committed and published.
import { maskerFor } from "../core/model/text/secrets.ts";
import { visible } from "../core/model/text/escape.ts";
import { checkTypedTexts } from "../core/model/text/typed-text.ts";
import { citedPath, citedText } from "../core/triage/models/doubts.ts";
import { judged, LONGEST_RAW_TEXT, type ModelAnswer, type Ruling } from "../core/triage/models/judgment.ts";
import type { Facts } from "../core/triage/facts.ts";
import type { LiveRequest, TriageContext } from "../core/triage/requests.ts";
import type { Evidence } from "../core/triage/schema.ts";
import { type Environment, redact } from "../lib/environment.ts";
import type { Session } from "./session/session.ts";

const LONGEST_PROBLEM = 240;
/** A shorter piece of a secret also stands in innocent text. */
const SHORTEST_SECRET = 8;

/** One ruling for each answer, in order. A problem is one short line, and holds no secret. */
export async function ruleOnAnswers(
  cases: readonly { request: LiveRequest; answer: ModelAnswer }[],
  shared: Omit<TriageContext, "facts">,
  session: Pick<Session, "withFacts">,
  env: Environment,
): Promise<Ruling[]> {
  const ruled = await session.withFacts((facts) =>
    cases.map(({ request, answer }) => {
      const ruling = judged(request, answer, { ...shared, facts });
      const evidence = ruling.holds && answer.verdict !== "uncertain" ? evidenceIn(ruling.value).filter(citedPath) : [];
      return { ruling, evidence, files: evidence.map((piece) => fileOf(piece, request, shared.finalSha, facts)) };
    })
  );
  const words = cases.map(({ answer }) =>
    [answer.reason, answer.reply ?? ""].map((text) => text.slice(0, LONGEST_RAW_TEXT))
  );
  const problems = ruled.flatMap(({ ruling }) => ruling.holds ? [] : ruling.problem);
  // Whole files, since a quote can begin in the middle of a secret.
  const citedFiles = [...new Set(ruled.flatMap(({ files }) => files))];
  const maskKnown = await maskerFor([...citedFiles, ...words.flat(), ...problems]);
  const mask = (text: string): string => redact(maskKnown(text), env);
  const maskedFiles = new Map(citedFiles.map((file) => [file, mask(file)]));
  const unfit = await checkTypedTexts(words.flat());

  return ruled.map(({ ruling, evidence, files }, index): Ruling => {
    const quotes = evidence.map(citedText);
    const hasSecret = [...words[index]!, ...quotes].some((text) => mask(text) !== text) ||
      quotes.some((quote, at) => showsMaskedText(quote, files[at]!, maskedFiles.get(files[at]!)!));
    if (hasSecret) return { holds: false, code: "secret", problem: "it repeats a secret" };
    for (const [offset, code] of (["reason", "reply"] as const).entries()) {
      const [found] = unfit[2 * index + offset]!;
      const problem = found && String(found.message).replace(/^The text/, `its ${code}`).replace(/[;.][^;.]*\.?$/, "");
      if (problem) return { holds: false, code, problem };
    }
    if (ruling.holds) return ruling;
    return { ...ruling, problem: visible(mask(ruling.problem).replace(/\s+/g, " ").slice(0, LONGEST_PROBLEM)) };
  });
}

function evidenceIn({ decision, advice }: LiveRequest): Evidence[] {
  return (decision.verdict === "undecided" ? advice.proposal?.evidence : decision.evidence) ?? [];
}

function fileOf(piece: Evidence, { item }: LiveRequest, finalSha: string, facts: Facts): string {
  const file = facts.file("gone" in piece ? item.observation.reviewed! : finalSha, citedPath(piece));
  return file.kind === "text" ? file.text : "";
}

/** Whether a line of the quote is in the file only as a part of a secret, such as one line of a private key. */
function showsMaskedText(quote: string, file: string, masked: string): boolean {
  return masked !== file &&
    quote.split("\n").some((line) => line.length >= SHORTEST_SECRET && file.includes(line) && !masked.includes(line));
}
