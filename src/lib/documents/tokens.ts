// Drives the yaml library by hand, so that a limit stops it at once and every comment is seen with its offset.
import { Composer, CST, type Document, Lexer, type LineCounter, Parser } from "yaml";
import { LIMITS, spelt } from "../limits.ts";
import { type Path, TOO_DEEP } from "./problems.ts";

export type Refuse = (offset: number, text: string, path?: Path) => never;

const TOO_MANY = `passes the limit of ${spelt(LIMITS.yamlTokens)} YAML tokens`;
const ERRORS_OF_A_KIND = 20;

export function tokenize(
  text: string,
  lines: LineCounter,
  refuse: Refuse,
): { tokens: CST.Token[]; comments: { offset: number; text: string }[]; aliased: Set<string> } {
  // Counting takes no memory, where parsing up to the limit takes a gigabyte. A character gives at most three tokens.
  const excess = text.length * 3 > LIMITS.yamlTokens ? offsetPastLimit(text) : undefined;
  if (excess !== undefined) refuse(excess, TOO_MANY);
  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  const comments = [];
  const aliased = new Set<string>();
  let previous = "";
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    if (lexeme[0] === "#" && previous !== CST.SCALAR) comments.push({ offset: parser.offset, text: lexeme });
    if (lexeme[0] === "*" && previous !== CST.SCALAR) aliased.add(lexeme.slice(1));
    previous = lexeme;
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > LIMITS.depth + 2) refuse(parser.offset, TOO_DEEP);
    // The parser makes a top-level token of each piece that it cannot place, and the first is enough.
    if (tokens.at(-1)?.type === "error") break;
  }
  return { tokens: [...tokens, ...parser.end()], comments, aliased };
}

export function hasTooManyTokens(text: string): boolean {
  return offsetPastLimit(text) !== undefined;
}

function offsetPastLimit(text: string): number | undefined {
  const signals: string[] = [CST.SCALAR, CST.DOCUMENT, CST.FLOW_END];
  let [tokens, offset] = [0, 0];
  for (const lexeme of new Lexer().lex(text)) {
    if (++tokens > LIMITS.yamlTokens) return offset;
    if (!signals.includes(lexeme)) offset += lexeme.length;
  }
}

/** Up to three documents: no file that we read may hold more than two. */
export function compose(
  tokens: CST.Token[],
  text: string,
  options: ConstructorParameters<typeof Composer>[0],
): Document.Parsed[] {
  // The library's own check of keys is quadratic, so `expandAliases` does it.
  const composer = new Composer({ ...options, uniqueKeys: false });
  // It has no option to stop at a fault, and a text can hold millions, each of which it would keep with a stack trace.
  // This handler is private, which is why package.json pins the library to one version.
  const report = composer["onError"];
  const counts = new Map<string, number>();
  composer["onError"] = (source: { offset?: number }, code: string, message: string, isWarning?: boolean): void => {
    // Inside braces, it takes an unindented comment for one that touches the value on the line above.
    if (message.startsWith("Comments must be separated") && text[source.offset! - 1] === "\n") return;
    const kind = `${code} ${message.slice(0, 8)}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    if (counts.get(kind)! <= ERRORS_OF_A_KIND) report(source, code, message, isWarning);
  };
  const documents: Document.Parsed[] = [];
  for (const document of composer.compose(tokens, true, text.length)) if (documents.push(document) === 3) break;
  return documents;
}
