import { findSecrets, type Secret } from "../core/model/text/secrets.ts";
import { type Environment, redact } from "../lib/environment.ts";

export type Mask = (text: string) => string;

/** A shorter line of a secret also stands in innocent text. */
const SHORTEST_LINE = 4;

/** Masks, in any text, the secrets that these texts hold and the person's own tokens. */
export async function maskFor(all: readonly string[], env: Environment): Promise<Mask> {
  const texts = [...new Set(all)];
  return maskOf((await findSecrets(texts)).flatMap((found, index) => linesOf(found, texts[index]!)), env);
}

/** Each text without its own secrets, so that the result does not depend on which texts are masked together. */
export async function maskEach(texts: readonly string[], env: Environment): Promise<string[]> {
  const found = await findSecrets(texts);
  return texts.map((text, index) => maskOf(linesOf(found[index]!, text), env)(text));
}

/** A secret is masked line by line, so that a private key moves no line number. */
function linesOf(secrets: readonly Secret[], text: string): string[] {
  // Some rules report a range that starts early, so the rest of the word goes too.
  const whole = secrets.map(({ start, end }) => text.slice(start, end) + /^[\w+/=-]*/.exec(text.slice(end))![0]);
  return whole.flatMap((secret) => secret.split("\n")).map((line) => line.trim());
}

function maskOf(secrets: readonly string[], env: Environment): Mask {
  const longestFirst = [...new Set(secrets)].filter(({ length }) => length >= SHORTEST_LINE).sort((a, b) =>
    b.length - a.length
  );
  return (text: string): string =>
    longestFirst.reduce((masked, secret) => masked.replaceAll(secret, "[redacted]"), redact(text, env));
}
