// From text to a YAML tree, within limits. Everything that can be refused without a schema is refused here.
import { type Alias, Composer, CST, isAlias, isMap, isScalar, isSeq, Lexer, LineCounter, Parser } from "yaml";
import type { ParsedNode } from "yaml";
import { recentResults } from "../recent.ts";
import { explain, isFalseAlarm } from "./faults.ts";
import { invalidFile, MAX_BYTES, type Origin, type Path, QUOTE_IT, TOO_LARGE } from "./problems.ts";

export interface Syntax {
  /** The text that offsets refer to: no byte order mark, and LF line endings. */
  text: string;
  /** Null when the file holds nothing but comments. Each alias is replaced by the node it names. */
  root: ParsedNode | null;
  comments: { offset: number; text: string }[];
  /** Both count from 1. */
  position(offset: number): { line: number; col: number };
}

const MAX_DEPTH = 64;
const MAX_TOKENS = 3_000_000;
const MAX_ALIASED_CHARACTERS = 1_000_000;
const TOO_DEEP = `is nested deeper than the limit of ${MAX_DEPTH} levels`;

type Refuse = (offset: number, text: string, path?: Path) => never;

// A command reads the same plan for its value and for its comments.
const recentTrees = recentResults<Syntax>(4);

/** The tree may be shared, and must not be changed. */
export function parseSyntax(source: string, origin: Origin): Syntax {
  return recentTrees(source, () => parseAfresh(source, origin));
}

function parseAfresh(source: string, origin: Origin): Syntax {
  if (source.length > MAX_BYTES) throw invalidFile(origin, [{ text: TOO_LARGE }]);
  const text = source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const refuse: Refuse = (offset, what, path) => {
    throw invalidFile(origin, [{ line: text.slice(0, offset).split("\n").length, path, text: what }]);
  };

  const conflict = /(?<=^|\n)(<{7}|={7}|>{7})(?=\s|$)/.exec(text);
  if (conflict) refuse(conflict.index, "has a git conflict marker; keep one side and delete the marker lines");
  // deno-lint-ignore no-control-regex
  const control = /[\x00-\x08\x0b-\x1f]/.exec(text);
  if (control) refuse(control.index, "has a control character; delete it, and save the file as UTF-8");

  const lines = new LineCounter();
  const { tokens, comments } = tokenize(text, lines, refuse);
  // The library's own check of keys is quadratic, so `settle` does it.
  const composer = new Composer({ schema: "core", resolveKnownTags: false, merge: false, uniqueKeys: false });
  const [document, second] = composer.compose(tokens, true, text.length);
  if (second && !isEmpty(second.contents)) {
    refuse(second.range[0], "starts a second YAML document; a file holds one, so remove the --- line");
  }
  const syntax: Syntax = { text, root: null, comments, position: (offset) => lines.linePos(offset) };
  // An unknown tag is only a warning to the library, which would drop the word.
  const [fault] = [...document!.errors, ...document!.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")]
    .filter((error) => !isFalseAlarm(error, text))
    .sort((a, b) => a.pos[0] - b.pos[0]);
  // Only the first is reported, since the others mostly follow from it.
  if (fault) throw invalidFile(origin, [explain(fault, text, document!.contents, lines)]);
  return isEmpty(document!.contents) ? syntax : { ...syntax, root: settle(document!.contents!, syntax, refuse) };
}

/** Whether nothing stands where a value could. */
export function isEmpty(node: ParsedNode | null): boolean {
  return node === null || (isScalar(node) && node.type === "PLAIN" && node.source === "");
}

export function keyName(key: ParsedNode): string {
  return isScalar(key) ? key.source : "";
}

/** Feeds the parser by hand, so that a limit stops it at once and every comment is seen with its offset. */
function tokenize(
  text: string,
  lines: LineCounter,
  refuse: Refuse,
): Pick<Syntax, "comments"> & { tokens: CST.Token[] } {
  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  const comments: Syntax["comments"] = [];
  let count = 0;
  let previous = "";
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    if (lexeme[0] === "#" && previous !== CST.SCALAR) comments.push({ offset: parser.offset, text: lexeme });
    previous = lexeme;
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_DEPTH + 2) refuse(parser.offset, TOO_DEEP);
    if (++count > MAX_TOKENS) refuse(parser.offset, "passes the limit of 3 million YAML tokens");
    // The parser makes a top-level token of each piece that it cannot place, and the first is enough.
    if (tokens.at(-1)?.type === "error") break;
  }
  return { tokens: [...tokens, ...parser.end()], comments };
}

/** Checks the keys, and replaces each alias by the node it names, counting what that would add. */
function settle(root: ParsedNode, syntax: Syntax, refuse: Refuse): ParsedNode {
  const anchors = new Map<string, { node: ParsedNode; size: number; height: number }>();
  const path: (string | number)[] = [];
  let aliased = 0;
  let deepest = 0;

  function resolve(alias: Alias.Parsed): ParsedNode {
    const [offset] = alias.range;
    const target = anchors.get(alias.source) ??
      refuse(offset, `starts with *, which YAML reads as an alias; ${QUOTE_IT}`, path);
    aliased += target.size;
    deepest = Math.max(deepest, path.length + target.height);
    if (aliased > MAX_ALIASED_CHARACTERS) {
      refuse(offset, "has aliases that repeat over 1 million characters, the limit");
    }
    if (deepest > MAX_DEPTH) refuse(offset, TOO_DEEP);
    return target.node;
  }

  function child(step: string | number, node: ParsedNode): ParsedNode {
    path.push(step);
    const settled = visit(node);
    path.pop();
    return settled;
  }

  function visit(node: ParsedNode): ParsedNode {
    if (isAlias(node)) return resolve(node);
    const before = { aliased, deepest };
    deepest = path.length;
    if (isSeq(node)) node.items = node.items.map((item, index) => child(index, item));
    if (isMap(node)) {
      const offsets = new Map<string, number>();
      for (const pair of node.items) {
        const [name, [offset]] = [keyName(pair.key), pair.key.range];
        if (!isScalar(pair.key)) refuse(offset, `has brackets or * where a field name belongs; ${QUOTE_IT}`, path);
        const first = offsets.get(name);
        if (first !== undefined) {
          refuse(offset, `duplicate key, first given on line ${syntax.position(first).line}; keep one`, [
            ...path,
            name,
          ]);
        }
        offsets.set(name, offset);
        pair.value &&= child(name, pair.value);
      }
    }
    if (node.anchor) {
      const size = node.range[1] - node.range[0] + aliased - before.aliased;
      anchors.set(node.anchor, { node, size, height: deepest - path.length });
    }
    deepest = Math.max(deepest, before.deepest);
    return node;
  }

  return visit(root);
}
