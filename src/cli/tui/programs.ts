import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { trimReply } from "../../core/model/hash.ts";
import { messageOf } from "../../lib/errors.ts";
import { inShell, isNotStarted, startProgram } from "../../lib/programs.ts";
import type { Runtime } from "../../lib/runtime.ts";

const OPENERS: Readonly<Record<string, string>> = { darwin: "open", win32: "rundll32 url.dll,FileProtocolHandler" };

/** The text as the editor left it, with what went wrong if it failed. */
export async function editText(text: string, runtime: Runtime): Promise<{ text: string; failure?: string }> {
  const folder = await mkdtemp(join(tmpdir(), "threadplan-reply-"));
  const file = join(folder, "reply.md");
  try {
    await writeFile(file, text && `${text}\n`);
    const failure = await runEditor([file], runtime);
    return { text: trimReply(await readFile(file, "utf8")), failure };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Opens a file, whose path is absolute, at a line. Returns what went wrong, if anything did. */
export function editFile(file: string, line: number, runtime: Runtime): Promise<string | undefined> {
  // A folder on the editor's path, such as ~/code/, does not say which editor it is.
  const editor = editorOf(runtime).replace(/\S*[\\/]/g, "");
  if (/\b(?:code|codium|cursor|windsurf)\b/.test(editor)) return runEditor(["--goto", `${file}:${line}`], runtime);
  if (/\b(?:subl|zed|hx)\b/.test(editor)) return runEditor([`${file}:${line}`], runtime);
  return runEditor(/\bnotepad\b/.test(editor) ? [file] : [`+${line}`, file], runtime);
}

function editorOf({ env }: Runtime): string {
  return env.VISUAL?.trim() || env.EDITOR?.trim() || (process.platform === "win32" ? "notepad" : "vi");
}

async function runEditor(args: readonly string[], runtime: Runtime): Promise<string | undefined> {
  const editor = editorOf(runtime);
  // As for git, the variable is a line of shell. It is the person's own, and the arguments never become part of it.
  const child = startProgram(inShell(editor, runtime, args), { stdio: "inherit" });
  const code = await new Promise<number | null>((resolve, reject) => child.on("error", reject).on("exit", resolve));
  if (code === 0) return undefined;
  return isNotStarted(code) ? `Cannot run ${editor}; set VISUAL or EDITOR` : `${editor} ended with an error`;
}

/** The address comes from a plan, which anyone may have written. */
export async function openInBrowser(address: string, { cwd, env }: Runtime): Promise<void> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol)) throw new Error(`Not a web address: ${address}`);
  const [program, ...words] = (env.BROWSER?.trim() || (OPENERS[process.platform] ?? "xdg-open")).split(/\s+/);
  const args = (words.includes("%s") ? words : [...words, "%s"]).map((word) => word === "%s" ? url.href : word);
  try {
    const child = startProgram({ argv: [program!, ...args], cwd, env }, { stdio: "ignore", detached: true });
    await new Promise((resolve, reject) => child.on("error", reject).on("spawn", resolve));
    child.unref();
  } catch (error) {
    throw new Error(`Cannot open ${url.href} (${messageOf(error)}); set BROWSER`);
  }
}
