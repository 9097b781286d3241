import { type OptionName, type Reference, type Worded, worded } from "../lib/phrase.ts";

/** Puts every phrase in `value` into the command line's words. The library's messages use these words too. */
export function inCommandLineWords<T>(value: T): Worded<T> {
  return worded(value, commandLineWording);
}

export function commandLineWording(reference: Reference): string {
  return reference.kind === "use-case" ? `\`${bareCommandLine(reference)}\`` : bareCommandLine(reference);
}

/** Without the backticks that set a command apart in a sentence. */
export function bareCommandLine(reference: Reference): string {
  if (reference.kind !== "use-case") {
    return `${reference.kind === "give-option" ? "give " : ""}${flagOf(reference.name)}`;
  }
  const flags = Object.entries(reference.options).filter(([, value]) => value).map(([name, value]) =>
    value === true ? flagOf(name as OptionName) : `${flagOf(name as OptionName)} ${shellWord(String(value))}`
  );
  return ["threadplan", reference.name, ...reference.inputs.map(shellWord), ...flags].join(" ");
}

/** People paste these commands into a shell, and a path such as `routes/$id.tsx` has to arrive as it is. */
export function shellWord(word: string): string {
  // At the start of a word, # begins a comment and ~ names a home folder.
  const isPlain = /^(?![#~])[\p{L}\p{M}\p{N}_@%+=:,./\\#~-]+$/u.test(word);
  const isQuotedLogin = /^"[\w.[\]-]+"$/.test(word);
  return isPlain || isQuotedLogin ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function flagOf(name: OptionName): string {
  return `--${name.replace(/Ms$/, "").replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}
