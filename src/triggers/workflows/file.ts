import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import { isRecord } from "../../collections.ts";

/** A place in a YAML file. Looking below something that is absent gives something absent, on its parent's line. */
export interface Part {
  /** Undefined when absent, and null for a key with no value. */
  value: unknown;
  /** `path:line`. */
  at: string;
  get(key: string | number): Part;
}

/** A workflow or a local action, as one commit has it. */
export type Parsed = { path: string; root: Part } | { path: string; fault: string };

export function parseFile(path: string, text: string): Parsed {
  const lineCounter = new LineCounter();
  try {
    const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, logLevel: "error" });
    const [error] = document.errors;
    if (error) {
      const reason = error.code === "MULTIPLE_DOCS" ? "it holds several YAML documents" : error.message;
      return { path, fault: `${path}:${lineCounter.linePos(error.pos[0]).line} does not parse: ${reason}` };
    }
    const at = (offset: number): string => `${path}:${Math.max(1, lineCounter.linePos(offset).line)}`;
    const root = partOf({ document, at }, document.toJS({ maxAliasCount: 10_000 }), document.contents, 0);
    const fault = misshapen(root);
    return fault ? { path, fault } : { path, root };
  } catch (error) {
    return { path, fault: `${path}:1 does not parse: ${error instanceof Error ? error.message : error}` };
  }
}

/** The keys of a map, in order. */
export function keysOf(part: Part): string[] {
  return isRecord(part.value) ? Object.keys(part.value) : [];
}

export function itemsOf(part: Part): Part[] {
  return Array.isArray(part.value) ? part.value.map((_, index) => part.get(index)) : [];
}

export function textOf(part: Part): string | undefined {
  return ["string", "number", "boolean"].includes(typeof part.value) ? String(part.value) : undefined;
}

/** A list, which may be written as its one item. Undefined when absent or empty. */
export function listOf(part: Part): string[] | undefined {
  const texts = [part, ...itemsOf(part)].flatMap((item) => textOf(item) ?? []);
  return texts.length > 0 ? texts : undefined;
}

/** What a step runs: its shell script, or the inline `script` of its action. */
export function scriptOf(step: Part): string | undefined {
  return textOf(step.get("run")) ?? textOf(step.get("with").get("script"));
}

/** The workflow's settings for an event, if it listens to it. */
export function listenerOf(root: Part, event: string): Part | undefined {
  const on = onOf(root);
  return (listOf(on) ?? keysOf(on)).includes(event) ? on.get(event) : undefined;
}

function onOf(root: Part): Part {
  // YAML 1.1 reads the key `on` as true.
  return root.get(keysOf(root).includes("true") ? "true" : "on");
}

/** A file that is empty, or all comments, is sound and listens to nothing. */
function misshapen(root: Part): string | undefined {
  if (root.value === null || isRecord(root.get("runs").value)) return undefined;
  const on = onOf(root);
  if (!listOf(on) && keysOf(on).length === 0) return `${on.at} names no events under on:`;
  const jobs = root.get("jobs");
  const faulty = [jobs, ...keysOf(jobs).map((id) => jobs.get(id))].find((part) => !isRecord(part.value));
  return faulty && `${faulty.at} has no valid jobs:`;
}

interface Source {
  document: Document;
  at(offset: number): string;
}

function partOf(source: Source, value: unknown, node: unknown, offset: number): Part {
  const children = new Map<string | number, Part>();
  const child = (key: string | number): Part => {
    const below = typeof value === "object" && value !== null && Object.hasOwn(value, key)
      ? (value as Record<string | number, unknown>)[key]
      : undefined;
    const parent = isAlias(node) ? node.resolve(source.document) : node;
    const pair = isMap(parent)
      ? parent.items.find((item) => isScalar(item.key) && `${item.key.value}` === key)
      : undefined;
    const item = isSeq(parent) ? parent.get(key, true) : undefined;
    const start = pair?.key ?? item;
    return partOf(source, below, pair?.value ?? item, (isNode(start) ? start.range?.[0] : undefined) ?? offset);
  };
  return {
    value,
    at: source.at(offset),
    get(key: string | number): Part {
      const part = children.get(key) ?? child(key);
      children.set(key, part);
      return part;
    },
  };
}
