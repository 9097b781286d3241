import { isRecord } from "../lib/collections.ts";
import type { Api } from "./http.ts";
import type { Said } from "./port.ts";

/** Chat Completions, which local servers speak too. No temperature or token limit: models disagree on both. */
export const OPENAI: Api = {
  prefix: "OPENAI",
  defaultBase: "https://api.openai.com/v1",
  path: "/chat/completions",
  headers: (key): Record<string, string> => key ? { authorization: `Bearer ${key}` } : {},
  body: (model, question, { instructions, schema }, constrained): object => ({
    model,
    messages: [{ role: "system", content: instructions }, { role: "user", content: JSON.stringify(question) }],
    ...constrained &&
      {
        response_format: { type: "json_schema", json_schema: { name: "answer", strict: true, schema } },
      },
  }),
  read({ choices }): Said | undefined {
    const choice: unknown = Array.isArray(choices) ? choices[0] : undefined;
    if (!isRecord(choice) || !isRecord(choice.message)) return undefined;
    const { message: { content, refusal }, finish_reason: finish } = choice;
    if (refusal || finish === "content_filter") return { kind: "unusable", problem: "declined to answer" };
    if (finish === "length") return { kind: "unusable", problem: "was cut off" };
    // A local reasoning model may think aloud first.
    return {
      kind: "answer",
      text: typeof content === "string" ? content.replace(/^\s*<think>[^]*?<\/think>/, "") : "",
    };
  },
};
