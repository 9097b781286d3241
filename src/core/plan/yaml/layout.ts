// Lays a plan out as YAML: what stands on one line, what takes a block, and where each comment goes. The lines are
// joined here, because the library's tree of nodes costs many times as much; it still spells each text.
import { isProse } from "../../../lib/documents/prose.ts";
import type { Entry } from "../../triage/schema.ts";
import type { Plan } from "../schema.ts";
import type { Annotations } from "./comments.ts";
import { type Notes, notesOn } from "./notes.ts";
import { commentString, type ScalarPosition, spell, withComment } from "./scalars.ts";

const SHORT_LIST_CHARACTERS = 120;

/** The keys of the entries that take a block in a text that `layOut` wrote. */
export function unfoldedIn(text: string): string[] {
  return [...text.matchAll(/^ {2}- key: "?([a-z0-9-]+)/gm)].map(([, key]) => key!);
}

/**
 * Fields come out in the order in which the objects hold them. An entry in `wasUnfolded` keeps its block when it is
 * settled, because folding it would change every one of its lines.
 */
export function layOut(plan: Plan, annotations: Annotations, wasUnfolded: readonly string[]): string {
  const unfolded = new Set([...plan.steps.map((step) => step.entry), ...wasUnfolded]);
  const [keyOf, textInFlow, textInLine] = [speller({ isKey: true }), speller({ inFlow: true }), speller({})];

  /** `role` is the fields that lead to the value, with `*` for a list item, such as `ledger.*.actions`. */
  function block(value: object, role: string, notes: Notes | undefined, indent: string): string {
    const [isList, inner] = [Array.isArray(value), `${indent}  `];
    const lines: string[] = [];
    for (const name of Object.keys(value)) {
      const member = value[name as keyof object];
      const own = notes?.children.get(name);
      const ownRole = `${role}${role && "."}${isList ? "*" : name}`;
      const comment = own?.beside;
      const line = inLine(member, ownRole, own, inner);
      if (own) lines.push(...own.above.map(commentString));
      if (line !== undefined) {
        lines.push(isList ? `- ${line}` : `${keyOf(name)}: ${line}`);
      } else if (isList) {
        lines.push(...comment ? [commentString(comment)] : [], `- ${block(member, ownRole, own, inner)}`);
      } else {
        const key = withComment(`${comment ? spell(name, { isKey: true, comment }) : keyOf(name)}:`, comment);
        lines.push(`${key}\n${inner}${block(member, ownRole, own, inner)}`);
      }
    }
    return lines.concat(notes?.below.map(commentString) ?? []).join(`\n${indent}`);
  }

  /** Undefined for a collection that takes lines of its own. */
  function inLine(value: unknown, role: string, notes: Notes | undefined, indent: string): string | undefined {
    if (typeof value === "string" && !notes && !value.includes("\n")) return textInLine(value);
    if (typeof value === "string") {
      const { isBlockText: isBlock, beside: comment } = notes ?? {};
      return spell(value, { indent, isBlock, comment, isProse: isProse(role.split(".")) });
    }
    const isFlow = typeof value !== "object" || value === null || Object.keys(value).length === 0 ||
      (prefersOneLine(value, role, unfolded) && (!notes || fitsOneLine(notes)));
    return isFlow ? withComment(flow(value), notes?.beside) : undefined;
  }

  /** Writes `[a]` beside `{ a: 1 }`, as formatters do. */
  function flow(value: unknown): string {
    if (typeof value === "string") return textInFlow(value);
    if (typeof value !== "object" || value === null) return String(value);
    if (Array.isArray(value)) return `[${value.map(flow).join(", ")}]`;
    const fields = Object.keys(value).map((name) => `${keyOf(name)}: ${flow(value[name as keyof object])}`);
    return fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}";
  }

  const root = notesOn(plan, annotations);
  return [...root.above.map(commentString), block(plan, "", root, ""), ""].join("\n");
}

/** Most keys and words of a plan stand in it many times. */
function speller(place: ScalarPosition): (text: string) => string {
  const known = new Map<string, string>();
  return (text: string): string => known.get(text) ?? known.set(text, spell(text, place)).get(text)!;
}

function prefersOneLine(value: object, role: string, unfolded: ReadonlySet<unknown>): boolean {
  switch (role) {
    case "ledger.*":
      return isQuiet(value as Entry, unfolded);
    case "ledger.*.actions.*": {
      // One of many requests in a review body or a check's output, until it has words or evidence to be read.
      const { id, reply, evidence, reason, stale, verdict } = value as Entry["actions"][number];
      const isBare = verdict === "undecided" || verdict === "context" || !(evidence || reason || stale);
      return id !== undefined && reply === undefined && isBare;
    }
    case "disagreements.*":
      return false;
    case "disagreements.*.accepted":
    case "ledger.*.finding":
    case "ledger.*.actions.*.given":
    case "ledger.*.actions.*.also_stale":
    case "ledger.*.actions.*.changed_in":
    case "ledger.*.actions.*.proposal":
    case "ledger.*.actions.*.accepted":
      return true;
    case "ledger.*.actions.*.evidence":
    case "ledger.*.actions.*.links":
    case "ledger.*.followups":
      return (value as unknown[]).length === 1;
  }
  if (!Array.isArray(value)) return role.endsWith("*");
  return value.every((item) => typeof item !== "object") && value.join(", ").length <= SHORT_LIST_CHARACTERS;
}

/** Whether an entry asks nothing of the reviewer. */
function isQuiet({ key, state, note, actions }: Entry, unfolded: ReadonlySet<unknown>): boolean {
  if (unfolded.has(key) || note !== undefined || actions.some(({ stale }) => stale !== undefined)) return false;
  if (actions.every(({ verdict }) => verdict === "context")) return true;
  return state !== "open" && actions.every(({ verdict }) => verdict !== "undecided");
}

function fitsOneLine(notes: Notes): boolean {
  return notes.below.length === 0 &&
    [...notes.children.values()].every((child) =>
      child.above.length === 0 && child.beside === undefined && !child.isBlockText && fitsOneLine(child)
    );
}
