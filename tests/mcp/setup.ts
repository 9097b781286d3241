import type { TestContext } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { assert } from "@std/assert";
import { commandLineWording } from "../../src/cli/wording.ts";
import { createServer } from "../../src/mcp/server.ts";
import { DENO_DIR, THIS_RUNTIME } from "../support/process.ts";
import type { Stage } from "../support/stage.ts";

/** The official client, with `threadplan mcp` as its child process. */
export function overStdio(t: TestContext, { dir, env }: Stage) {
  const [command, ...args] = [...THIS_RUNTIME, "mcp"];
  const all = { ...env, DENO_DIR, DENO_NO_UPDATE_CHECK: "1" };
  return connect(t, new StdioClientTransport({ command, args, cwd: dir, env: all, stderr: "ignore" }));
}

/** The same client and server without a process, which is much cheaper. */
export async function inProcess(t: TestContext, { dir, env, clock }: Stage, plan?: string) {
  const { server } = createServer({ plan, personWording: commandLineWording }, { cwd: dir, env, clock, progress() {} });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  return await connect(t, near);
}

async function connect(t: TestContext, transport: Transport) {
  const client = new Client({ name: "test", version: "1" });
  const errors: Error[] = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(transport);
  t.after(() => client.close());
  // From here on, the client checks each result against its tool's output schema.
  const { tools } = await client.listTools();
  async function attempt(name: string, input = {}) {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
    return { isError, text: content[0].text, value: structuredContent };
  }
  return {
    ...{ tools, errors, attempt },
    async call(name: string, input = {}) {
      const { isError, text, value } = await attempt(name, input);
      assert(!isError, text);
      return value;
    },
    async refusal(name: string, input = {}) {
      const { isError, text } = await attempt(name, input);
      assert(isError, `${name} ${JSON.stringify(input)} gave ${text}`);
      return text;
    },
  };
}
