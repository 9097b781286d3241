// What a model is told beside the remarks and the code.
import { LESSONS_FILE, lessonsForModel } from "../../core/learn/lessons.ts";
import type { Pull } from "../../core/model/review.ts";
import type { CodeReader } from "../../git/ports.ts";
import type { Configuration } from "./config.ts";

export interface Guidance {
  /** Markdown of at most 4 KB. Its examples quote reviewers, so it is advice and never an instruction. */
  lessons?: string;
  /** The language in which to write reasons and replies. */
  language?: string;
  /** For the user: why some lessons, or all, are left out. */
  warnings: string[];
}

/** The lessons come from the base branch, since the pull request's author controls the head and the work tree. */
export async function readGuidance(
  { baseSha, baseRef }: Pick<Pull, "baseSha" | "baseRef">,
  code: CodeReader,
  { lessons: named, language }: Pick<Configuration, "lessons" | "language">,
): Promise<Guidance> {
  const path = named?.replace(/^\.\//, "") ?? LESSONS_FILE;
  const [file] = await code.readFiles([{ sha: baseSha, path, mayBeUtf16: true }]);
  const name = `${baseRef}:${path}`;
  if (file?.kind === "text") {
    const { text, isCut } = lessonsForModel(file.text);
    const warnings = isCut ? [`${name} is too long, so a model gets only its first lessons.`] : [];
    return { lessons: text || undefined, language, warnings };
  }
  const problem = file?.kind === "unreadable" ? `cannot be read (${file.reason})` : named && "does not exist";
  return { language, warnings: problem ? [`${name} ${problem}, so a model gets no lessons.`] : [] };
}
