import process from "node:process";
// @ts-types="@modelcontextprotocol/sdk/server/stdio"
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { EXIT, ThreadplanError } from "../../lib/errors.ts";
import { createServer } from "../../mcp/server.ts";
import type { CommandContext } from "../output.ts";
import { hasPlanExtension } from "../plan-argument.ts";
import { commandLineWording } from "../wording.ts";

/** Serves until standard input ends. Standard output is the protocol's, so nothing here prints a result. */
export async function mcpCommand(plan: string | undefined, { host, out, runtime }: CommandContext): Promise<number> {
  if (plan !== undefined && (!hasPlanExtension(plan) || plan.includes("://"))) {
    throw new ThreadplanError("usage", {
      problem: `${plan} is not the name of a plan file`,
      next: "name one such as plans/pr-123.yaml, which `threadplan plan URL` writes, or none for the current branch's",
    });
  }
  if (host.prompt) out.note("This is an MCP server, for an agent to start. `threadplan init --mcp` sets that up.");
  const { server, idle } = createServer({ plan, personWording: commandLineWording }, runtime);
  const ended = new Promise((resolve) => process.stdin.once("end", resolve).once("close", resolve));
  await server.connect(new StdioServerTransport());
  await ended;
  await idle();
  return EXIT.done;
}
