import type { FileAt } from "../../core/model/review.ts";
import { findSecrets, type Secret } from "../../core/model/text/secrets.ts";
import type { CodeReader } from "../../git/ports.ts";
import { type Environment, redact } from "../../lib/environment.ts";

/** Reads files without their secrets. A whole file is scanned, since a few lines of a private key look like nothing. */
export function maskedCode(reader: CodeReader, env: Environment): CodeReader {
  const masked = new Map<string, string>();
  return {
    ...reader,
    async readFiles(wanted): Promise<FileAt[]> {
      const files = await reader.readFiles(wanted);
      const texts = [
        ...new Set(files.flatMap((file) => file.kind === "text" && !masked.has(file.text) ? [file.text] : [])),
      ];
      const secrets = await findSecrets(texts);
      texts.forEach((text, index) => masked.set(text, redact(withoutSecrets(text, secrets[index]!), env)));
      return files.map((file) => file.kind === "text" ? { ...file, text: masked.get(file.text)! } : file);
    },
  };
}

/** Every line keeps its number. Some rules report a range that starts early, so the rest of the word goes too. */
function withoutSecrets(text: string, secrets: readonly Secret[]): string {
  return secrets.map(({ start, end }) => text.slice(start, end) + /^[\w+/=-]*/.exec(text.slice(end))![0])
    .filter(Boolean).sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, secret.replace(/[^\r\n]+/g, "[redacted]")), text);
}
