import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { sha256 } from "../core/model/hash.ts";
import type { Environment } from "../lib/environment.ts";
import type { JudgeCase } from "./context.ts";
import type { Judge } from "./port.ts";
import { readAnswer, type Role } from "./protocol.ts";
import type { Look } from "./question.ts";

/**
 * What a judge said of one case. The problem of `unusable` completes a sentence that starts "The judge". That of
 * `unsound` says what is wrong with an answer that it gave.
 */
export type Ruling =
  | { kind: "answer"; answer: Record<string, unknown> }
  | { kind: "unusable" | "unsound"; problem: string };

/** A look that was taken, at which reviewed commit, and the hash of what it showed. */
export interface Sight {
  look: Look;
  reviewed?: string;
  hash: string;
}

export type Heard = Ruling & { sights: Sight[] };

interface Cache {
  folder: string;
  /** Undefined for an entry that is absent or damaged. The caller has to check that its sights still hold. */
  read(one: JudgeCase): Promise<Heard | undefined>;
  write(one: JudgeCase, heard: Heard): Promise<void>;
}

export function openCache({ identity }: Judge, role: Role, env: Environment): Cache {
  const configured = env.XDG_CACHE_HOME;
  const home = configured && isAbsolute(configured) ? configured : join(env.HOME ?? homedir(), ".cache");
  const folder = join(home, "threadplan", "judge");
  const pathOf = (one: JudgeCase): string => join(folder, `${sha256(JSON.stringify([identity, role, one]))}.json`);
  return {
    folder,
    async read(one): Promise<Heard | undefined> {
      try {
        const heard = JSON.parse(await readFile(pathOf(one), "utf8")) as Heard;
        const isSound = heard.kind === "answer"
          ? readAnswer(heard.answer, role).holds
          : typeof heard.problem === "string";
        return isSound && heard.sights.every(({ look }) => typeof look.of === "string") ? heard : undefined;
      } catch {
        return undefined;
      }
    },
    async write(one, heard): Promise<void> {
      // Answers quote the code, which may be private.
      await mkdir(folder, { recursive: true, mode: 0o700 });
      const temporary = join(folder, `${randomUUID()}.tmp`);
      await writeFile(temporary, JSON.stringify(heard), { mode: 0o600 });
      await rename(temporary, pathOf(one));
    },
  };
}
