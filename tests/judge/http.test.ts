import { test, type TestContext } from "node:test";
import { assert, assertEquals, assertMatch, assertStringIncludes, assertThrows } from "@std/assert";
import { openJudge } from "../../src/judge/open.ts";
import type { HttpRequest } from "../../src/lib/runtime.ts";
import { openSandbox, virtualClock } from "../support/stage.ts";
import { completion, lineOf, parts, planWith, rebuttal, type Received, type Reply, serve } from "./support.ts";

const KEY = "key-of-the-judge-1234";

function message(input: unknown, stop_reason = "end_turn"): Reply {
  const content = [{ type: "thinking", thinking: "Hmm." }, { type: "text", text: JSON.stringify(input) }];
  return { body: { type: "message", stop_reason, content } };
}

function error(status: number, message: string, headers = {}): Reply {
  return { status, headers, body: { error: { message } } };
}

async function openApi(t: TestContext, count: number, respond: (received: Received) => Reply | Promise<Reply>) {
  const stage = await openSandbox(t, { files: parts(count) });
  const { origin, requests } = await serve(t, respond);
  Object.assign(stage.env, { ANTHROPIC_BASE_URL: origin, OPENAI_BASE_URL: `${origin}/v1/` });
  Object.assign(stage.env, { ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY });
  Object.keys(parts(count)).forEach((path, index) =>
    stage.pr.thread(stage.bot, { path, line: index * 6 + 1, body: `Remark${index}.` })
  );
  const outcomes = () =>
    stage.read().ledger.map(({ actions: [action] }) =>
      action!.verdict === "undecided" ? action!.note ?? "undecided" : action!.verdict
    );
  return { stage, requests, outcomes };
}

test("anthropic: asks for a format, forces no tool, and reads the stop reason", async (t) => {
  const stops: Record<number, string> = { 7: "max_tokens", 13: "refusal" };
  const { stage, requests, outcomes } = await openApi(
    t,
    3,
    ({ question: q }) => message(rebuttal(q), stops[lineOf(q)]),
  );
  await planWith(stage, "anthropic:some-model");
  assertEquals(outcomes(), ["incorrect", "The judge was cut off.", "The judge declined to answer."]);
  const { url, headers, body } = requests[0]!;
  assertEquals([url, headers["x-api-key"], headers["anthropic-version"]], ["/v1/messages", KEY, "2023-06-01"]);
  assertEquals(body.model, "some-model");
  assertEquals([requests.length, body.output_config.format.type], [3, "json_schema"]);
  assert(body.max_tokens >= 16_000, "thinking counts towards the limit");
  assert(!JSON.stringify(requests).includes(stage.env.GH_ENTERPRISE_TOKEN!));
});

test("openai: asks for a strict schema, and reads the finish reason", async (t) => {
  const ends: Record<number, string> = { 7: "length", 13: "content_filter" };
  const api = await openApi(t, 3, ({ question: q }) => completion(rebuttal(q), ends[lineOf(q)]));
  await planWith(api.stage, "openai:llama:8b");
  assertEquals(api.outcomes(), ["incorrect", "The judge was cut off.", "The judge declined to answer."]);
  const { url, headers, body } = api.requests[0]!;
  assertEquals([url, headers.authorization, body.model], ["/v1/chat/completions", `Bearer ${KEY}`, "llama:8b"]);
  assertMatch(
    JSON.stringify(body.response_format),
    /^{"type":"json_schema","json_schema":{"name":"answer","strict":true/,
  );
});

for (const provider of ["anthropic", "openai"]) {
  test(`${provider}: a server that refuses the schema is asked without it from then on`, async (t) => {
    const { stage, requests, outcomes } = await openApi(t, 8, ({ body, question }) => {
      if (body.response_format || body.output_config) return error(400, "Unsupported parameter");
      const text = `\`\`\`json\n${JSON.stringify(rebuttal(question))}\n\`\`\``;
      if (provider === "openai") return completion(`<think>Hmm.</think>\n${text}`);
      return { body: { stop_reason: "end_turn", content: [{ type: "text", text }] } };
    });
    await planWith(stage, `${provider}:local`);
    assertEquals([outcomes(), requests.length], [Array(8).fill("incorrect"), 12]);
  });
}

test("429 and 529 are waited out for as long as retry-after says", async (t) => {
  const replies = [error(429, "Slow down", { "retry-after": "30" }), error(529, "Overloaded")];
  const { stage, outcomes } = await openApi(t, 1, ({ question }) => replies.shift() ?? message(rebuttal(question)));
  const output = await planWith(stage, "anthropic:some-model");
  assertMatch(output, /429; trying again in 30 s[^]*529; trying again in 2 s/);
  assertEquals(outcomes(), ["incorrect"]);
});

test("a stall, an outage and a page of HTML spoil one action each, and are not cached", async (t) => {
  let healed = false;
  const { stage, outcomes } = await openApi(t, 4, ({ question }) => {
    const line = healed ? 0 : lineOf(question);
    if (line === 1) return new Promise<Reply>(() => {});
    return line === 7 ? error(503, "Down") : line === 13 ? { body: "<html>" } : completion(rebuttal(question));
  });
  await planWith(stage, "openai:local", "--judge-timeout", "2");
  assertMatch(outcomes().join("\n"), /within 2 s.\n.*HTTP 503.\n.*not a response.*\nincorrect$/);
  healed = true;
  await planWith(stage, "openai:local");
  assertEquals(outcomes(), Array(4).fill("incorrect"));
});

const fatal: [what: string, reply: Reply, warning: string][] = [
  ["a wrong key", error(401, `Incorrect key ${KEY}`), "refused OPENAI_API_KEY"],
  ["an unknown model", error(404, `No such model for ${KEY}`), "does not know this model"],
  ["an empty account", error(429, "insufficient_quota"), "has no credit left"],
  ["a redirect", { status: 307, headers: { location: "/elsewhere" }, body: "" }, "never followed"],
  ["an hour's wait", error(429, "Later", { "retry-after": "3600" }), "asks for a wait of 3600 s"],
];
for (const [what, reply, warning] of fatal) {
  test(`${what} stops the asking, with one warning that holds no key`, async (t) => {
    const { stage, requests } = await openApi(t, 8, () => reply);
    const output = await planWith(stage, "openai:some-model");
    assertEquals([output.split(warning).length - 1, requests.length], [1, 4]);
    assert(!(output + stage.text()).includes(KEY));
  });
}

test("a judge that fails every question is given up on", async (t) => {
  const { stage } = await openApi(t, 17, () => error(500, "Down"));
  assertMatch(await planWith(stage, "openai:local"), /failed 12 questions in a row.*[2-5] questions left/);
});

function worldWith(env: Record<string, string>, sent: HttpRequest[] = []) {
  const transport = (request: HttpRequest) => {
    sent.push(request);
    return Promise.resolve({ status: 500, headers: {}, body: new Uint8Array() });
  };
  return { env, cwd: ".", clock: virtualClock(), progress: () => {}, transport };
}

test("each key goes only to its own provider's host", async () => {
  const sent: HttpRequest[] = [];
  const runtime = worldWith({ ANTHROPIC_API_KEY: "first", OPENAI_API_KEY: "second" }, sent);
  for (const spec of ["anthropic:m", "openai:m"]) {
    await openJudge("judge", spec, 1000, runtime).ask({ id: "q", remarks: [], code: [] }, {
      instructions: "",
      schema: {},
    });
  }
  assertEquals(sent.map(({ url, headers }) => [url, headers["x-api-key"], headers.authorization]), [
    ["https://api.anthropic.com/v1/messages", "first", undefined],
    ["https://api.openai.com/v1/chat/completions", undefined, "Bearer second"],
  ]);
});

test("a missing key, a key over plain http and a password in the URL are refused before any request", () => {
  const refused: [Record<string, string>, string][] = [
    [{}, "needs OPENAI_API_KEY"],
    [{ OPENAI_API_KEY: KEY, OPENAI_BASE_URL: "http://models.example/v1" }, "unencrypted"],
    [{ OPENAI_BASE_URL: `https://user:${KEY}@models.example/v1` }, "not a plain"],
  ];
  for (const [env, words] of refused) {
    const { message } = assertThrows(() => openJudge("judge", "openai:m", 1000, worldWith(env))) as Error;
    assertStringIncludes(message, words);
    assert(!message.includes(KEY));
  }
});
