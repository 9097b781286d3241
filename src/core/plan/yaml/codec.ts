import planSchema from "../../../../schemas/plan.schema.json" with { type: "json" };
import { isRecord } from "../../../lib/collections.ts";
import { type ParsedDocument, readDocument } from "../../../lib/documents/read.ts";
import { branchFor, fieldsOf, type Schema } from "../../../lib/documents/schema.ts";
import { parseSyntax } from "../../../lib/documents/syntax.ts";
import { hasTooManyTokens } from "../../../lib/documents/tokens.ts";
import { fits } from "../../../lib/documents/validate.ts";
import { ThreadplanError } from "../../../lib/errors.ts";
import { LIMITS, spelt } from "../../../lib/limits.ts";
import { pairEntries } from "../pairing.ts";
import type { Plan, Target } from "../schema.ts";
import { type Annotations, annotationsOf, commentsBeyond, identities, type YamlComment } from "./comments.ts";
import { readQuickly } from "./fast-reader.ts";
import { layOut, unfoldedIn } from "./layout.ts";
import { addressesIn } from "./notes.ts";
import { type TypedNote, typedNotes, withNoteHashes } from "./typed-notes.ts";

/** The editor hint names this file, which is written beside the plan. */
export const PLAN_SCHEMA_FILE = "plan.schema.json";

// These are told from a person's comments by their exact text, so a reworded line would stay behind in older plans.
const GENERATED: readonly YamlComment[] = [
  { address: [], place: "above", text: `# yaml-language-server: $schema=./${PLAN_SCHEMA_FILE}` },
  { address: [], place: "above", text: "# Edit verdict, evidence and reply in the ledger. Your comments are kept." },
  {
    address: [],
    place: "above",
    text: "# After a hand edit, run `threadplan plan FILE` to bring the steps up to date.",
  },
  { address: ["steps"], place: "above", text: "# Derived from here on: do not edit." },
];

const GENERATED_TEXTS = GENERATED.map((comment) => comment.text);

const FIX_AND_RETRY = "correct the file and run the command again";

/** The last plan that was read with no comment of a person's. Writing its successor need not parse it again. */
let uncommented: { text: string; blocks: Annotations["blocks"] } | undefined;

export function parsePlan(text: string, file: string): ParsedDocument<Plan> {
  const quick = readQuickly(text);
  let thorough: ParsedDocument<Plan> | undefined;
  const read = (): ParsedDocument<Plan> =>
    thorough ??= readDocument<Plan>(text, { file, schema: planSchema, next: FIX_AND_RETRY });
  if (!quick || !fits(quick.value, planSchema as object)) return read();
  if (quick.comments.every((comment) => GENERATED_TEXTS.includes(comment))) {
    uncommented = { text, blocks: addressesIn(quick.value, quick.blocks) };
  }
  return { value: quick.value as Plan, lineOf: (path) => read().lineOf(path) };
}

/** Reads only the target, so that a plan with a faulty hand edit still says whose it is. */
export function peekTarget(text: string): Target | undefined {
  const head = /^target:.*\n(?:(?:[ #].*)?\n)*/m.exec(text.replaceAll("\r\n", "\n"))?.[0] ?? text;
  try {
    const value = readQuickly(head)?.value ?? parseSyntax(head, { file: "a plan", next: FIX_AND_RETRY }).root?.toJSON();
    return isRecord(value) && isTarget(value.target) ? value.target : undefined;
  } catch {
    return undefined;
  }
}

function isTarget(value: unknown): value is Target {
  return isRecord(value) && [value.url, value.base_ref, value.head_ref].every((field) => typeof field === "string") &&
    [value.head_sha, value.final_sha].every((sha) => /^[0-9a-f]{40,64}$/.test(String(sha)));
}

/**
 * The same plan and texts always give the same bytes. The comments of `previousText` follow the nodes they stood by,
 * and so do those that only the texts of merged plans have. A note that was typed into any of these texts is kept too.
 */
export function formatPlan(plan: Plan, previousText = "", ...mergedTexts: string[]): string {
  const { comments: own, blocks } = annotationsIn(previousText);
  const notes = [previousText, ...mergedTexts].map((text) => typedNotesIn(text, plan));
  const [ownNotes = [], ...mergedNotes] = notes.map((typed) => typed.flatMap(({ comments }) => comments));
  const comments = mergedTexts.reduce(
    (known, merged, index) => {
      const theirs = [...annotationsIn(merged).comments, ...mergedNotes[index]!];
      return known.concat(commentsBeyond(known, underKeysOf(plan, theirs, merged)));
    },
    [...own, ...ownNotes],
  );
  const ordered = inSchemaOrder(withNoteHashes(plan, notes.flat()), planSchema as object) as Plan;
  const text = layOut(ordered, { comments: [...GENERATED, ...comments], blocks }, unfoldedIn(previousText));
  assertReadsBack(text, ordered);
  return text;
}

function annotationsIn(text: string): Annotations {
  if (text === uncommented?.text) return { comments: [], blocks: uncommented.blocks };
  return annotationsOf(parseSyntax(text, { file: "the previous plan", next: FIX_AND_RETRY }), GENERATED_TEXTS);
}

function typedNotesIn(text: string, plan: Plan): TypedNote[] {
  return /\bnote["']? *:/.test(text) ? typedNotes(parsePlan(text, "the previous plan").value, plan) : [];
}

/** Another plan can know a conversation by another key. */
function underKeysOf(plan: Plan, comments: readonly YamlComment[], text: string): YamlComment[] {
  if (comments.length === 0) return [];
  const names = new Map(
    pairEntries(plan, parsePlan(text, "the merged plan").value).flatMap(([ours, theirs]) =>
      ours && theirs ? [[identities([theirs.entry])[0], identities([ours.entry])[0]]] : []
    ),
  );
  return comments.map((comment) => {
    const name = comment.address[0] === "ledger" && names.get(comment.address[1]);
    return name ? { ...comment, address: comment.address.with(1, name) } : comment;
  });
}

function inSchemaOrder(value: unknown, declared: Schema = {}): unknown {
  if (Array.isArray(value)) {
    const { items } = branchFor(declared, value);
    return value.map((item) => inSchemaOrder(item, items));
  }
  if (!isRecord(value)) return value;
  const present = Object.keys(value).filter((name) => value[name] !== undefined);
  const knowsAll = ({ properties = {} }: Schema): boolean => present.every((name) => Object.hasOwn(properties, name));
  const schema = declared.anyOf?.find(knowsAll) ?? declared;
  // A field that the schema lacks stays, for reading back to refuse.
  const names = knowsAll(schema) ? fieldsOf(schema) : present;
  const ordered: Record<string, unknown> = {};
  for (const name of names) {
    if (value[name] !== undefined) ordered[name] = inSchemaOrder(value[name], schema.properties?.[name]);
  }
  return ordered;
}

function tooLarge({ ledger }: Plan, limit: string): ThreadplanError {
  return new ThreadplanError("invalid-plan", {
    problem: `The new plan, with ${ledger.length} entries, would pass the limit of ${limit}`,
    next: "plan fewer reviewers at a time, lower max_findings in the configuration, or shorten the longest replies",
  });
}

function assertReadsBack(text: string, plan: Plan): void {
  if (new TextEncoder().encode(text).length > LIMITS.fileBytes) throw tooLarge(plan, spelt(LIMITS.fileBytes));
  let details: readonly string[] | undefined;
  try {
    if (JSON.stringify(parsePlan(text, "new plan").value) === JSON.stringify(plan)) return;
  } catch (error) {
    if (!(error instanceof ThreadplanError)) throw error;
    if (hasTooManyTokens(text)) throw tooLarge(plan, `${spelt(LIMITS.yamlTokens)} YAML tokens`);
    details = error.explanation.details;
  }
  throw new ThreadplanError("invalid-plan", {
    problem: "The new plan would not read back as it was meant",
    details,
    next: "check any value or limit named above; if it is not of your making, report this as a bug in threadplan",
  });
}
