import type { Call, LoggedRequest } from "../gateway.ts";
import { type GitRoute, gitRoute, serveGit } from "../git/smart-http.ts";
import { type Answer, json, respond, type SandboxRequest, secretOf, withHeaders } from "../wire.ts";
import { fullLogin, type Token } from "./accounts.ts";
import { prepareGraphql } from "./graphql/endpoint.ts";
import { Limits, type Quota, quotaHeaders } from "./limits.ts";
import type { Repository } from "./repository.ts";
import { prepareRest } from "./rest/endpoint.ts";
import { Viewer } from "./viewer.ts";
import type { World } from "./world.ts";

/** A REST or GraphQL request, ready to run once its token is accepted. */
export interface ApiCall extends Omit<Call, "run" | "login"> {
  points: number;
  run(viewer: Viewer, quota: Quota): Answer;
}

/** Routes requests as GitHub Enterprise Server does. */
export function githubService(world: World): (request: SandboxRequest) => Call {
  const limits = new Limits(world);
  return (request) => {
    const token = world.tokens.get(secretOf(request) ?? "");
    const login = token && fullLogin(token.account);
    const route = gitRoute(request);
    if (route) {
      const isWrite = route.service === "receive-pack" && !route.isAdvertisement;
      const run = (entry: LoggedRequest): Promise<Answer> => runGit(world, token, route, request, entry);
      return { api: "git", isWrite, operations: [route.service], input: {}, login, run };
    }
    const isGraphql = request.method === "POST" && request.path === "/api/graphql";
    const { points, run: execute, ...call } = isGraphql ? prepareGraphql(request) : prepareRest(request);
    const run = (entry: LoggedRequest): Answer => {
      if (!request.headers["user-agent"]) {
        return respond(403, "text/plain", "Request forbidden by administrative rules: it has no User-Agent header.");
      }
      if (!token) return json(401, { message: secretOf(request) ? "Bad credentials" : "Requires authentication" });
      const quota = limits.quota(token.account, call.api);
      const throttled = limits.throttle(token.account, entry);
      if (!throttled) quota.used += entry.points = points;
      const answer = throttled ?? world.events.hold(() => execute(new Viewer(world, token, entry), quota));
      if (answer === "dropped") return answer;
      const date = new Date(world.clock.now()).toUTCString();
      const scopes: Record<string, string> = token.kind === "classic" ? { "x-oauth-scopes": "repo" } : {};
      return { ...answer, headers: { date, ...scopes, ...quotaHeaders(quota), ...answer.headers } };
    };
    return { ...call, login, run };
  };
}

async function runGit(
  world: World,
  token: Token | undefined,
  route: GitRoute,
  request: SandboxRequest,
  entry: LoggedRequest,
): Promise<Answer> {
  const repository = world.repositories.get(route.repository.toLowerCase());
  const isPush = route.service === "receive-pack";
  if (!token) {
    if (repository?.isPrivate === false && !isPush && !secretOf(request)) {
      return serveGit(repository.git, route, request);
    }
    const challenge = { "www-authenticate": 'Basic realm="GitHub"' };
    return withHeaders(respond(401, "text/plain", "Invalid username or token."), challenge);
  }
  const viewer = new Viewer(world, token, entry);
  if (!repository || !viewer.canRead(repository)) return respond(404, "text/plain", "Repository not found.");
  if (isPush ? !canPush(viewer, repository) : repository.isPrivate && token.contents === "none") {
    return respond(403, "text/plain", `Permission to ${repository.nameWithOwner}.git denied to ${entry.login}.`);
  }
  const response = await serveGit(repository.git, route, request);
  const moves = entry.isWrite ? repository.git.reloadRefs() : [];
  for (const move of moves) repository.announceMove(move, token.account);
  return response;
}

function canPush(viewer: Viewer, repository: Repository): boolean {
  return viewer.token.contents === "write" && viewer.hasWriteRole(repository);
}
