// The answers that a judge and a challenger have to give, and how they are read.
import { type Checked, fails, holds } from "../core/triage/facts.ts";
import { isRecord } from "../lib/collections.ts";
import { validate } from "../lib/documents/validate.ts";
import { challengerInstructions, CHOICES, type Guidance, judgeInstructions, MOST_LOOKS } from "./instructions.ts";
import type { Briefing } from "./port.ts";
import type { JudgeQuestion, Look } from "./question.ts";

type Fields = Record<string, unknown>;

export interface Role extends Briefing {
  name: "judge" | "challenger";
  /** The schema of the answer to one remark. */
  answer: Fields;
}

export interface ChallengerAnswer {
  outcome: "upheld" | "disputed";
  reason: string;
}

/** Either what the judge wants to see, or its answer to each remark. A remark that it left out has none. */
type Reply = { look: Look[] } | { answers: (Checked<Fields> | undefined)[] };

const [TEXT, NUMBER] = [{ type: "string" }, { type: "integer" }];

// Every field required, none extra and no length keywords: the subset that strict structured output accepts.
function exactly(properties: Record<string, object>): Fields {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

function listOf(items: object): Fields {
  return { type: "array", items };
}

const TOOLS: Look["tool"][] = ["read", "read_reviewed", "diff", "search", "check"];
const LOOKS = listOf(exactly({ tool: { type: "string", enum: TOOLS }, of: TEXT, line: NUMBER, review: NUMBER }));
const LOOKING = exactly({ look: LOOKS });
const VERDICT = {
  verdict: { type: "string", enum: CHOICES },
  reason: TEXT,
  citations: listOf({
    anyOf: [exactly({ path: TEXT, line: NUMBER, quote: TEXT }), exactly({ path: TEXT, gone: TEXT })],
  }),
};
const OUTCOME = { reason: TEXT, outcome: { type: "string", enum: ["upheld", "disputed"] } };

export function roleOf(name: Role["name"], answersEach: boolean, guidance: Guidance): Role {
  const fields = name === "judge" ? VERDICT : OUTCOME;
  const answers = answersEach ? { answers: listOf(exactly({ remark: TEXT, ...fields })) } : fields;
  return {
    name,
    instructions: name === "judge" ? judgeInstructions(answersEach, guidance) : challengerInstructions(guidance),
    schema: exactly({ id: TEXT, look: LOOKS, ...answers }),
    answer: exactly(fields),
  };
}

/** The reply to a question in what a judge printed. One bad answer in it spoils no other. */
export function readReply(
  text: string,
  { id: asked, remarks }: Pick<JudgeQuestion, "id" | "remarks">,
  role: Role,
  answersEach: boolean,
): Checked<Reply> {
  const outer = objectIn(text);
  // An agent's command line wraps the model's words in a report of its own.
  const inner = outer && !("verdict" in outer) ? outer.structured_output ?? outer.result ?? outer : outer;
  const found = typeof inner === "string" ? objectIn(inner) : inner;
  if (!isRecord(found)) return fails("it is not one JSON object");
  const { id, look: wanted, ...rest } = found;
  const look = wanted ?? [];
  if (id !== asked) return fails("it answers another question");
  if (!Array.isArray(look) || look.length > 0) {
    const filled = Array.isArray(look)
      ? look.slice(0, MOST_LOOKS).map((one) => ({ line: 0, review: 0, ...one }))
      : look;
    const looks = fitted({ look: filled }, LOOKING);
    return looks as Checked<Reply>;
  }
  if (!answersEach || (remarks.length === 1 && !("answers" in rest))) {
    return holds({ answers: remarks.map(() => readAnswer(rest, role)) });
  }
  if (!Array.isArray(rest.answers)) return fails("it has no list of answers");
  const given = rest.answers.filter(isRecord);
  return holds({
    answers: remarks.map(({ remark }) => {
      const own = given.flatMap(({ remark: named, ...answer }) => named === remark ? [answer] : []);
      return own.length > 1 ? fails("it answers this remark twice") : own[0] && readAnswer(own[0], role);
    }),
  });
}

export function readAnswer(answer: Fields, role: Role): Checked<Fields> {
  if ([answer, answer.citations].flat().some((part) => isRecord(part) && "attest" in part)) {
    return fails("it attests, which only a person can");
  }
  if (role.name === "judge") return fitted({ citations: [], ...answer }, role.answer);
  const checked = fitted(answer, role.answer);
  return checked.holds && !String(answer.reason).trim() ? fails("it gives no reason") : checked;
}

function fitted(value: Fields, schema: Fields): Checked<Fields> {
  const [fault] = validate(value, schema).problems;
  return fault ? fails(`it does not fit the schema (${fault.path?.join(".")}: ${fault.text})`) : holds(value);
}

/** The whole text, or else its only fenced block. Of two answers we could not tell which was meant. */
function objectIn(text: string): Record<string, unknown> | undefined {
  const parts = text.split(/^ {0,3}```[a-z]*[ \t\r]*$/im);
  return parseObject((parts.length === 3 ? parts[1]! : text).trim());
}

export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
