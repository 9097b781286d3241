// Counts the bytes that an MCP client receives while it reads and answers every thread of one recorded pull request.
import { Buffer } from "node:buffer";
import process from "node:process";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import type { RemarkDetails, RemarkList } from "../../src/app/remarks/schema.ts";
import { commandLineWording } from "../../src/cli/wording.ts";
import { createServer } from "../../src/mcp/server.ts";
import { type Bench, onBench } from "./recorded/bench.ts";
import { miss, recordingsCommand, recordingsIn } from "./recorded/report.ts";

const TARGET_BYTES = 4096;
const IDS_PER_CALL = 10;

const command = recordingsCommand("agent-output").argument("<NAME>", "the dump to measure").parse(process.argv);
const [dataDir, name] = command.args as [string, string];
try {
  const recording = recordingsIn(dataDir).find((one) => one.name === name);
  if (!recording) throw new Error("it is none of the dumps");
  await onBench(recording, command.opts().repositories, measure);
} catch (error) {
  miss(name, error);
}

async function measure(bench: Bench): Promise<void> {
  await bench.run(["plan", bench.pull.url]);
  const { server } = createServer({ plan: bench.file, personWording: commandLineWording }, bench.runtime);
  const [near, far] = InMemoryTransport.createLinkedPair();
  // The protocol sends a result twice, as text and as structured content. A host gives its model one of the two.
  const bytes: Record<string, { read: number; sent: number }> = {};
  let step = "initialize, tools/list";
  const send = far.send.bind(far);
  far.send = (message): Promise<void> => {
    const result = "result" in message ? message.result.structuredContent ?? message.result : message;
    const row = bytes[step] ??= { read: 0, sent: 0 };
    row.read += Buffer.byteLength(JSON.stringify(result));
    row.sent += Buffer.byteLength(JSON.stringify(message)) + 1;
    return send(message);
  };
  const client = new Client({ name: "measure", version: "1" });
  await Promise.all([server.connect(far), client.connect(near)]);
  await client.listTools();
  const call = async <T>(tool: string, input: Record<string, unknown> = {}): Promise<T> => {
    step = tool;
    const result = await client.callTool({ name: tool, arguments: input });
    if (result.isError) throw new Error(JSON.stringify(result.content));
    return result.structuredContent as T;
  };

  await call("refresh_plan");
  // Threads come first in the list. Those that a rule has decided are read too.
  const threads = new Set(bench.read().ledger.filter(({ kind }) => kind === "thread").map(({ key }) => key));
  const keyOf = (id: string): string => id.split(".")[0]!;
  const rows: RemarkList["remarks"] = [];
  for (let cursor: string | undefined; new Set(rows.map(({ id }) => keyOf(id))).size < threads.size;) {
    const page = await call<RemarkList>("list_remarks", { state: "all", cursor });
    rows.push(...page.remarks.filter(({ id }) => threads.has(keyOf(id))));
    if (!(cursor = page.cursor)) break;
  }
  let cut = 0;
  for (const waiting = rows.map(({ id }) => id); waiting.length > 0;) {
    const { remarks, ask_again = [] } = await call<RemarkDetails>("get_remarks", {
      ids: waiting.splice(0, IDS_PER_CALL),
    });
    waiting.unshift(...ask_again);
    cut += remarks.filter(({ omitted }) => omitted).length;
    // No model judges here. The verdict only makes the answer as long as a real one.
    const proposals = remarks.map(({ id }) => ({ id, verdict: "confirmed", reason: "It is still there." }));
    await call("propose", { proposals });
  }
  await client.close();

  const sum = (kind: "read" | "sent"): number => Object.values(bytes).reduce((all, row) => all + row[kind], 0);
  const each = { read: Math.round(sum("read") / threads.size), sent: Math.round(sum("sent") / threads.size) };
  console.table({ ...bytes, total: { read: sum("read"), sent: sum("sent") }, "for each thread": each });
  console.log(`${threads.size} threads. ${cut} say that something was left out.`);
  if (each.read > TARGET_BYTES) miss(name, `${each.read} bytes for each thread is more than ${TARGET_BYTES}`);
}
