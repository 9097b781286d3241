import { ThreadplanError } from "../errors.ts";
import { runProgram } from "../repo/program.ts";
import { GITHUB_COM, isLoopback, isTenant, namesOrigin } from "./hosts.ts";
import type { Environment, World } from "./ports.ts";
import { TOKEN_VARIABLES } from "./secrets.ts";

export interface Credential {
  token: string;
  /** Where it came from, for errors. */
  source: string;
}

const GH_TIMEOUT_MS = 30_000;

/** Finds a token that is bound to this origin. Being named in a URL or a plan binds nothing. */
export async function findCredential(origin: string, world: World): Promise<Credential> {
  const { host, protocol } = new URL(origin);
  if (protocol !== "https:" && !isLoopback(origin)) {
    throw new ThreadplanError("credentials", {
      problem: `No token is sent to ${host} over plain http, which is for loopback only`,
      next: `use https://${host} in the pull request's URL, and in GH_HOST if that is set`,
    });
  }
  const bound = boundVariables(origin, world.env);
  for (const variable of bound) {
    const token = world.env[variable]?.trim();
    if (token) return checked({ token, source: variable });
  }
  const token = await askGh(origin, world);
  if (token) return checked({ token, source: `the gh login for ${host}` });

  const variables = origin === GITHUB_COM ? "GH_TOKEN" : `GH_HOST=${host} and GH_ENTERPRISE_TOKEN`;
  const unbound = TOKEN_VARIABLES.filter((variable) => world.env[variable]?.trim() && !bound.includes(variable));
  throw new ThreadplanError("credentials", {
    problem: `No token is bound to ${host}`,
    details: unbound.map((variable) => `${variable} is set, but not for this host and port, so it was not sent`),
    next: `set ${variables}, or run "gh auth login --hostname ${host}"`,
  });
}

/** The variables that may be offered to this origin, best first. */
function boundVariables(origin: string, env: Environment): string[] {
  const isNamed = origin !== GITHUB_COM && namesOrigin(env.GH_HOST, origin);
  const isActionsServer = namesOrigin(env.GITHUB_SERVER_URL, origin);
  const variables = isNamed ? ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"] : [];
  if (origin === GITHUB_COM || isActionsServer || (isNamed && isTenant(origin))) {
    variables.push("GH_TOKEN");
    // In Actions this one was issued by the server that runs the job, and belongs to no other.
    if (isActionsServer || !env.GITHUB_SERVER_URL?.trim()) variables.push("GITHUB_TOKEN");
  }
  return variables;
}

async function askGh(origin: string, world: World): Promise<string | undefined> {
  const { host } = new URL(origin);
  // gh answers for a subdomain of these with the login of the host above it.
  if (/\.(github\.com|github\.localhost|[^.]+\.ghe\.com)$/.test(host)) return undefined;
  // Left in, an enterprise token would be gh's answer for any host at all.
  const env = Object.fromEntries(
    Object.entries(world.env).filter(([variable]) => !TOKEN_VARIABLES.includes(variable.toUpperCase())),
  );
  const args = ["auth", "token", "--hostname", host];
  const { code, stdout } = await runProgram("gh", args, { cwd: world.cwd, env, timeoutMs: GH_TIMEOUT_MS });
  return code === 0 ? stdout.toString().trim() : undefined;
}

function checked(credential: Credential): Credential {
  if (/^[!-~]+$/.test(credential.token)) return credential;
  throw new ThreadplanError("credentials", {
    problem: `The token from ${credential.source} holds a space, a line break or another character that no token has`,
    next: `copy the token again into ${credential.source}`,
  });
}
