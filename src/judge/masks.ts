import { findSecrets } from "../core/model/text/secrets.ts";
import { type Environment, redact } from "../lib/environment.ts";

export type Mask = (text: string) => string;

/** Masks the secrets that these texts hold. It goes line by line, so that a private key moves no line number. */
export async function maskFor(all: readonly string[], env: Environment): Promise<Mask> {
  const texts = [...new Set(all)];
  const secrets = (await findSecrets(texts)).flatMap((found, index) => {
    const text = texts[index]!;
    // Some rules report a range that starts early, so the rest of the word goes too.
    const whole = found.map(({ start, end }) => text.slice(start, end) + /^[\w+/=-]*/.exec(text.slice(end))![0]);
    return whole.flatMap((secret) => secret.split("\n")).map((line) => line.trim());
  });
  const longestFirst = [...new Set(secrets)].filter(({ length }) => length >= 4).sort((a, b) => b.length - a.length);
  return (text: string): string =>
    longestFirst.reduce((masked, secret) => masked.replaceAll(secret, "[redacted]"), redact(text, env));
}
