// Lays a plan out as YAML: what stands on one line, what takes a block, and where each comment goes.
import { Document, isScalar, Pair, Scalar, YAMLMap, YAMLSeq } from "yaml";
import { isRecord } from "../document/schema.ts";
import type { Entry } from "../triage/schema.ts";
import type { Plan } from "./schema.ts";
import { type Address, type Annotations, identities } from "./yaml-comments.ts";
import { commentString, withTextTag } from "./yaml-text.ts";

/** A value of the plan, with the comments that stand around it. */
interface Part {
  value: unknown;
  /** The fields that lead to it, with `*` for a list item, such as `ledger.*.actions`. */
  role: string;
  children: Map<string, Part>;
  above: string[];
  beside?: string;
  below: string[];
  isBlockText?: boolean;
}

const SHORT_LIST_CHARACTERS = 120;

/** Writes `[a]` beside `{ a: 1 }`, as formatters do. The library pads both kinds of bracket or neither. */
class TightList extends YAMLSeq {
  override toString(...args: Parameters<YAMLSeq["toString"]>): string {
    const text = super.toString(...args);
    return this.flow && this.items.length > 0 ? `[${text.slice(2, -2)}]` : text;
  }
}

/** Fields come out in the order in which the objects hold them. */
export function layOut(plan: Plan, annotations: Annotations): string {
  const root = partOf(plan, "");
  annotate(root, annotations);
  const stepped = new Set(plan.steps.map((step) => step.entry));
  const contents = nodeOf(root, stepped);
  const document = new Document(null, { compat: "yaml-1.1", customTags: withTextTag });
  document.contents = Object.assign(contents, { commentBefore: lines(root.above) });
  return document.toString({ lineWidth: 0, blockQuote: "literal", doubleQuotedAsJSON: true, commentString });
}

function partOf(value: unknown, role: string): Part {
  const children = new Map<string, Part>();
  if (Array.isArray(value)) {
    identities(value).forEach((name, at) => children.set(name, partOf(value[at], `${role}.*`)));
  } else if (isRecord(value)) {
    for (const [name, field] of Object.entries(value)) {
      children.set(name, partOf(field, role ? `${role}.${name}` : name));
    }
  }
  return { value, role, children, above: [], below: [] };
}

function annotate(root: Part, { comments, blocks }: Annotations): void {
  for (const address of blocks) {
    const { part, isExact } = nearest(root, address);
    if (isExact && typeof part.value === "string") part.isBlockText = true;
  }
  for (const { text, address, place } of comments) {
    const { part, isExact } = nearest(root, address);
    if (isExact && place === "beside" && part.beside === undefined) part.beside = text;
    else if (isExact && place === "below" && part.children.size > 0) part.below.push(text);
    else part.above.push(text);
  }
  hoist(root);
}

function nearest(root: Part, address: Address): { part: Part; isExact: boolean } {
  let part = root;
  for (const name of address) {
    const child = part.children.get(name);
    if (!child) return { part, isExact: false };
    part = child;
  }
  return { part, isExact: true };
}

/** An item's first field shares the line of its dash, so a comment above the one is above the other. */
function hoist(part: Part): void {
  part.children.forEach(hoist);
  const [first] = part.children.values();
  if (first && part.role.endsWith("*")) part.above = part.above.concat(first.above.splice(0));
}

function nodeOf(part: Part, stepped: ReadonlySet<unknown>, inFlow = false): Scalar | YAMLMap | YAMLSeq {
  const { value, children } = part;
  if (typeof value !== "object" || value === null) {
    return Object.assign(new Scalar(value), part.isBlockText ? { type: Scalar.BLOCK_LITERAL } : {});
  }
  const node = Array.isArray(value) ? new TightList() : new YAMLMap();
  node.flow = inFlow || children.size === 0 || (prefersOneLine(part, stepped) && fitsOneLine(part));
  node.comment = lines(part.below);
  for (const [name, child] of children) {
    const item = nodeOf(child, stepped, node.flow);
    const endsItsLine = isScalar(item) || item.flow;
    if (endsItsLine) item.comment = child.beside;
    if (node instanceof YAMLSeq) {
      item.commentBefore = lines(endsItsLine || !child.beside ? child.above : [...child.above, child.beside]);
      node.items.push(item);
    } else {
      const key = Object.assign(new Scalar(name), { commentBefore: lines(child.above) });
      if (!endsItsLine) key.comment = child.beside;
      node.items.push(new Pair(key, item));
    }
  }
  return node;
}

function prefersOneLine({ value, role }: Part, stepped: ReadonlySet<unknown>): boolean {
  switch (role) {
    case "ledger.*":
      return isQuiet(value as Entry, stepped);
    case "ledger.*.actions.*": {
      // One of many requests in a review body or a check's output, until someone has something to say about it.
      const { id, verdict } = value as Entry["actions"][number];
      return id !== undefined && (verdict === "undecided" || verdict === "context");
    }
    case "disagreements.*":
      return false;
    case "disagreements.*.accepted":
    case "ledger.*.finding":
    case "ledger.*.actions.*.proposal":
    case "ledger.*.actions.*.accepted":
      return true;
    case "ledger.*.actions.*.evidence":
    case "ledger.*.followups":
      return (value as unknown[]).length === 1;
  }
  if (!Array.isArray(value)) return role.endsWith("*");
  return value.every((item) => typeof item !== "object") && value.join(", ").length <= SHORT_LIST_CHARACTERS;
}

/** Whether an entry asks nothing of the reviewer. */
function isQuiet({ key, state, note, actions }: Entry, stepped: ReadonlySet<unknown>): boolean {
  if (stepped.has(key) || note !== undefined || actions.some(({ stale }) => stale !== undefined)) return false;
  if (actions.every(({ verdict }) => verdict === "context")) return true;
  return state !== "open" && actions.every(({ verdict }) => verdict !== "undecided");
}

function fitsOneLine(part: Part): boolean {
  return part.below.length === 0 &&
    [...part.children.values()].every((child) =>
      child.above.length === 0 && child.beside === undefined && !child.isBlockText && fitsOneLine(child)
    );
}

function lines(comments: readonly string[]): string | undefined {
  return comments.join("\n") || undefined;
}
