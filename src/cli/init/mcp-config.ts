// Adds the server to a project's .mcp.json, and keeps every other byte of it.
import { applyEdits, modify, parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import { isRecord } from "../../lib/collections.ts";
import { ThreadplanError } from "../../lib/errors.ts";

export const MCP_FILE = ".mcp.json";
const SERVER = { command: "threadplan", args: ["mcp"] };

export const OTHER_AGENTS =
  `For an agent that does not read ${MCP_FILE}, add a stdio server whose command is \`threadplan mcp\`, started in the clone.`;

/** An entry that is already there is left as it is, since it may name another path or an environment. */
export function withServer(present: string | undefined = ""): string {
  const errors: ParseError[] = [];
  const value: unknown = parse(present, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    throw unusable(
      `line ${present.slice(0, error.offset).split("\n").length} is not JSON (${printParseErrorCode(error.error)})`,
    );
  }
  if (value !== undefined && !isRecord(value)) throw unusable("it is not a JSON object");
  const servers = value?.mcpServers;
  if (servers !== undefined && !isRecord(servers)) throw unusable("its mcpServers is not a JSON object");
  if (servers?.threadplan) return present;

  const indent = /^[ \t]+(?=")/m.exec(present)?.[0] ?? "  ";
  const eol = present.includes("\r\n") ? "\r\n" : "\n";
  const formattingOptions = { insertSpaces: !indent.startsWith("\t"), tabSize: indent.length, eol };
  const text = value === undefined ? `${present.trim() && present.trimEnd() + eol}{}${eol}` : present;
  // An entry that goes first takes no comment away from the line before it.
  const options = { formattingOptions, getInsertionIndex: (): number => 0 };
  const edited = applyEdits(text, modify(text, ["mcpServers", "threadplan"], SERVER, options));
  // The edit goes into the first of two equal keys, and a reader takes the last.
  if (!parse(edited).mcpServers.threadplan) throw unusable("it has the same key twice");
  return edited;
}

function unusable(why: string): ThreadplanError {
  return new ThreadplanError("invalid-file", {
    problem: `Cannot add the server to ${MCP_FILE}: ${why}`,
    next: "correct the file, and run `threadplan init --mcp` again",
  });
}
