import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { assertEquals } from "@std/assert";
import type { JudgeQuestion } from "../../src/judge/question.ts";
import { openSandbox, source, type Stage, type StageOptions } from "../support/stage.ts";

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  body: unknown;
}

export interface Received {
  url: string;
  headers: Record<string, unknown>;
  body: Record<string, unknown>;
  question: JudgeQuestion;
}

/** A model's server on loopback. */
export async function serve(t: TestContext, respond: (received: Received) => Reply | Promise<Reply>) {
  const requests: Received[] = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(await text(request));
    const question = JSON.parse(body.messages.at(-1).content);
    const received = { url: request.url!, headers: request.headers, body, question };
    requests.push(received);
    // Current Claude models refuse to be made to call a tool.
    const reply = ["tool", "any"].includes(body.tool_choice?.type)
      ? { status: 400, body: { error: { type: "invalid_request_error", message: "tool_choice is not supported" } } }
      : await respond(received);
    response.writeHead(reply.status ?? 200, { connection: "close", ...reply.headers });
    response.end(typeof reply.body === "string" ? reply.body : JSON.stringify(reply.body));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => {
    server.closeAllConnections();
    server.close();
  });
  return { requests, origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

export function completion(answer: unknown, finish_reason = "stop"): Reply {
  const content = typeof answer === "string" ? answer : JSON.stringify(answer);
  return { body: { choices: [{ index: 0, finish_reason, message: { role: "assistant", content, refusal: null } }] } };
}

export function cite(line: number, quote = `const value${line} = ${line};`, path = "src/cart.ts") {
  return { path, line, quote };
}

/** The line of the first remark, when it was made. */
export function lineOf({ remarks }: JudgeQuestion) {
  return Number(remarks[0]?.was?.split(":")[1] ?? 0);
}

/** Answers each remark of a question as `answer` answers a question with that remark alone. */
export async function answerEach(question: JudgeQuestion, answer: (q: JudgeQuestion) => unknown) {
  const each = await Promise.all(question.remarks.map((remark) => answer({ ...question, remarks: [remark] })));
  const answers = each.map(({ id: _, ...one }, index) => ({ remark: question.remarks[index]!.remark, ...one }));
  return each.find((one) => typeof one === "string" || one.look) ?? { id: question.id, look: [], answers };
}

/** Files that each get a question of their own. */
export function parts(count: number) {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`src/part${index + 10}.ts`, source(100)]));
}

/** A sound answer: it quotes the commented line. */
export function rebuttal(question: JudgeQuestion, changes: object = {}) {
  const citations = [cite(lineOf(question), undefined, question.remarks[0]!.at?.split(":")[0])];
  return { id: question.id, verdict: "incorrect", reason: "The value is a constant.", citations, ...changes };
}

export async function planWith(stage: Stage, spec: string, ...flags: string[]) {
  const result = await stage.run(["plan", stage.pr.url, "--judge", spec, ...flags]);
  assertEquals(result.code, 0, result.stdout + result.stderr);
  return result.stdout + result.stderr;
}

/** A pull request, and a local model that answers as `answer` says. */
export async function openWithJudge(
  t: TestContext,
  answer: (q: JudgeQuestion) => unknown = rebuttal,
  options?: StageOptions,
) {
  const stage = await openSandbox(t, options);
  const { origin, requests } = await serve(t, async ({ question }) => completion(await answerEach(question, answer)));
  stage.env.OPENAI_BASE_URL = `${origin}/v1`;
  return {
    ...stage,
    requests,
    judge: (...flags: string[]) => planWith(stage, "openai:local", ...flags),
    action: (subject: { id: string }) => stage.entry(subject).actions[0]!,
  };
}

/** A shell script that has the question in $q, its id in $id, and `answer LINE` to print a sound answer. */
export function script(dir: string, body: string) {
  writeFileSync(
    join(dir, "judge.sh"),
    `q=$(cat)
id=$(printf %s "$q" | grep -o 'q-[0-9a-f]\\{12\\}')
answer() {
  printf '{"id":"%s","verdict":"incorrect","reason":"It is a constant.","citations":[{"path":"src/cart.ts","line":%s,"quote":"const value%s"}]}' "$id" $1 $1
}
${body}\n`,
  );
  return "sh judge.sh";
}
