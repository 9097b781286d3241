import { isNamed } from "../../core/model/actors.ts";
import type { Actor, Review } from "../../core/model/review.ts";
import type { ProcessContext } from "../../git/program.ts";
import { TOKEN_VARIABLES } from "../../lib/environment.ts";
import type { Check, Configuration } from "../config/config.ts";

export interface Settings {
  checks: Check[];
  fixer?: string;
  reviewer?: string;
  preapproved: boolean;
  /** Why the head's code may not run unconfined. */
  distrust?: string;
}

const SHORTEST_TOKEN = 8;

export function settingsOf(config: Configuration, review: Pick<Review, "pull" | "viewer">): Settings {
  const { checks, fixer, fixReviewer: reviewer, autoConfirm, trustedAuthors } = config;
  const distrust = whyUntrusted(review, trustedAuthors);
  return { checks, fixer, reviewer, preapproved: autoConfirm === "preapproved", distrust };
}

function whyUntrusted(
  { pull: { author, repository, headRepository }, viewer }: Pick<Review, "pull" | "viewer">,
  trusted: readonly string[],
): string | undefined {
  const isTrusted = (actor: Actor): boolean =>
    (actor.login.toLowerCase() === viewer.login.toLowerCase() && actor.bot === viewer.bot) || isNamed(actor, trusted);
  if (!isTrusted(author)) return `${author.login} is not in trusted_authors`;
  if (!headRepository) return "the repository of the head branch is gone";
  if (headRepository.id === repository.id) return undefined;
  // Anyone can open a pull request from a branch of another person's fork.
  const owner = headRepository.name.split("/")[0]!;
  return isTrusted({ login: owner, bot: false }) ? undefined : `${owner}, who owns the fork, is not in trusted_authors`;
}

/** Also drops copies of a token under other names, and git settings, which can carry one as a header. */
export function withoutForgeTokens(env: ProcessContext["env"]): ProcessContext["env"] {
  const tokens = TOKEN_VARIABLES.map((name) => env[name]?.trim() ?? "").filter((one) => one.length >= SHORTEST_TOKEN);
  const isSecret = (name: string, value = ""): boolean =>
    /^(GH|GITHUB|GITLAB|GLAB|CI|ACTIONS)_\w*TOKEN$|^GIT_CONFIG_(COUNT|KEY_|VALUE_|PARAMETERS)/.test(name) ||
    tokens.some((token) => value.includes(token));
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => !isSecret(name, value)));
}
