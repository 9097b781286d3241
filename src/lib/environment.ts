// The variables that a command is given, and the secrets among them.
import { literalPattern } from "./collections.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export const GITHUB_TOKEN_VARIABLES: readonly string[] = [
  "GH_TOKEN",
  "GITHUB_TOKEN",
  "GH_ENTERPRISE_TOKEN",
  "GITHUB_ENTERPRISE_TOKEN",
];

/** In the order that glab takes them. */
export const GITLAB_TOKEN_VARIABLES: readonly string[] = ["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN"];

export const TOKEN_VARIABLES: readonly string[] = [
  ...GITHUB_TOKEN_VARIABLES,
  ...GITLAB_TOKEN_VARIABLES,
  "CI_JOB_TOKEN",
];

/** A judge's keys. Unlike a forge's tokens they stay in a judge command's environment, which may need them. */
const KEY_VARIABLES: readonly string[] = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY"];

const MASK = "[redacted]";
const SHORTEST_DISTINCTIVE = 8;

/** Windows ignores the case of a variable's name, and spells PATH as `Path`. There, every name is put in capitals. */
export function environmentOn(platform: string, env: Environment): Environment {
  if (platform !== "win32") return env;
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name.toUpperCase(), value]));
}

/** For a program that has no business with the forge. */
export function withoutTokens(env: Environment): Environment {
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => value !== undefined && !TOKEN_VARIABLES.includes(name.toUpperCase())),
  );
}

/** Removes the value of every token and key variable. */
export function redact(text: string, env: Environment): string {
  return removeSecrets(text, [...TOKEN_VARIABLES, ...KEY_VARIABLES].map((variable) => env[variable] ?? ""));
}

export function removeSecrets(text: string, secrets: readonly string[]): string {
  const forms = secrets.map((secret) => secret.trim())
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), ...secret.split(/\s+/)])
    .filter((form) => form !== "")
    // One secret can be the start of another, whose tail would otherwise be left.
    .sort((a, b) => b.length - a.length);
  if (forms.length === 0) return text;
  return text.replace(new RegExp([...new Set(forms)].map(patternOf).join("|"), "g"), MASK);
}

/** A short value also occurs in ordinary words, so it is removed only where it stands as a credential. */
function patternOf(secret: string): string {
  const literal = literalPattern(secret);
  if (secret.length >= SHORTEST_DISTINCTIVE) return literal;
  return `(?<=[Bb]earer |[Aa]uthorization: token |_TOKEN=|_KEY=)${literal}(?![\\w-])|(?<=//(?:[^/\\s:]*:)?)${literal}(?=@)`;
}
