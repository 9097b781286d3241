import { MAX_BYTES } from "../document/problems.ts";
import { ThreadplanError } from "../errors.ts";

export const LARGEST_ZIP_BYTES: number = MAX_BYTES;

/** The bytes of the one file with this name, in whatever folder. Nothing else is unpacked, and nothing is written. */
export async function fileInZip(zip: Uint8Array, file: string, name: string): Promise<Uint8Array> {
  const { unzipSync } = await import("fflate");
  const refusal = (fault: string): ThreadplanError =>
    new ThreadplanError("invalid-file", {
      problem: `Cannot take a plan from ${name}: ${fault}`,
      next: `check that CI uploads the plan as ${file}, and download it again`,
    });
  let matches = 0;
  try {
    const files = unzipSync(zip, {
      filter(entry): boolean {
        if (entry.name.split(/[\\/]/).at(-1) !== file) return false;
        if (++matches > 1) throw refusal(`it holds more than one ${file}`);
        // The library unpacks no more than the declared size, so that is the size to cap.
        if (entry.originalSize > MAX_BYTES) throw tooLarge(`${file} in ${name}`);
        return true;
      },
    });
    if (matches === 0) throw refusal(`it holds no ${file}`);
    return Object.values(files)[0]!;
  } catch (error) {
    throw error instanceof ThreadplanError ? error : refusal("it is not a whole zip file");
  }
}

export function tooLarge(name: string): ThreadplanError {
  return new ThreadplanError("invalid-file", {
    problem: `Cannot take a plan from ${name}: it is larger than the limit of ${MAX_BYTES / 2 ** 20} MB`,
    next: "have CI upload the plan alone, or plan without --from",
  });
}
