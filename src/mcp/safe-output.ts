// The only way from a tool to the client, so that no token, recognised secret or invisible character gets there.
import { visible } from "../core/model/text/escape.ts";
import { maskerFor } from "../core/model/text/secrets.ts";
import { type Environment, redact } from "../lib/environment.ts";

export async function safeJson(value: unknown, env: Environment): Promise<string> {
  const texts: string[] = [];
  JSON.stringify(value, (_, one: unknown) => (typeof one === "string" && texts.push(one), one));
  const mask = await maskerFor(texts);
  return JSON.stringify(value, (_, one: unknown) => typeof one === "string" ? visible(redact(mask(one), env)) : one);
}

export async function safeText(text: string, env: Environment): Promise<string> {
  return JSON.parse(await safeJson(text, env));
}
