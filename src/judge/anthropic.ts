import { isRecord } from "../lib/collections.ts";
import type { Api } from "./http.ts";
import type { Said } from "./port.ts";

/** A model's thinking counts towards this, as well as its answers. */
const MOST_TOKENS = 16_000;

/** The Messages API. The schema is asked for as the output's format, since current models refuse a forced tool. */
export const ANTHROPIC: Api = {
  prefix: "ANTHROPIC",
  defaultBase: "https://api.anthropic.com",
  path: "/v1/messages",
  headers: (key): Record<string, string> => ({ "anthropic-version": "2023-06-01", ...key && { "x-api-key": key } }),
  body: (model, question, { instructions, schema }, constrained): object => ({
    model,
    max_tokens: MOST_TOKENS,
    system: instructions,
    messages: [{ role: "user", content: JSON.stringify(question) }],
    ...constrained && { output_config: { format: { type: "json_schema", schema } } },
  }),
  read({ content, stop_reason: stop }): Said | undefined {
    if (!Array.isArray(content)) return undefined;
    if (stop === "refusal") return { kind: "unusable", problem: "declined to answer" };
    if (stop !== "end_turn") return { kind: "unusable", problem: "was cut off" };
    const texts = content.filter(isRecord).filter(({ type }) => type === "text").map(({ text }) => text);
    return { kind: "answer", text: texts.join("") };
  },
};
