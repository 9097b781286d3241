import type { FileAt } from "../../core/model/review.ts";
import type { CodeReader } from "../../git/ports.ts";
import { maskEach } from "../../judge/masks.ts";
import type { Environment } from "../../lib/environment.ts";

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
      (await maskEach(texts, env)).forEach((text, index) => masked.set(texts[index]!, text));
      return files.map((file) => file.kind === "text" ? { ...file, text: masked.get(file.text)! } : file);
    },
  };
}
