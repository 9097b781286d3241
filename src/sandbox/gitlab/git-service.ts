import type { LoggedRequest } from "../gateway.ts";
import type { RefMove } from "../git/repository.ts";
import { declinePush, type GitRoute, requestedMoves, serveGit } from "../git/smart-http.ts";
import { respond, type SandboxRequest, type SandboxResponse, secretOf, withHeaders } from "../wire.ts";
import type { Project } from "./project.ts";
import { Viewer } from "./viewer.ts";
import type { World } from "./world.ts";

export async function runGit(
  world: World,
  route: GitRoute,
  request: SandboxRequest,
  entry: LoggedRequest,
): Promise<SandboxResponse> {
  const project = route.repository.includes("/") ? world.projects.get(route.repository.toLowerCase()) : undefined;
  const [secret, isPush] = [secretOf(request), route.service === "receive-pack"];
  if (secret === undefined && project?.isPrivate === false && !isPush) return serveGit(project.git, route, request);
  // Git over HTTP takes a token only as the password of Basic authentication.
  const token = /^basic /i.test(request.headers.authorization ?? "") ? world.tokens.get(secret ?? "") : undefined;
  const scopes = ["api", "granular", "write_repository", ...isPush ? [] : ["read_repository"]];
  if (!token?.scopes.some((scope) => scopes.includes(scope))) {
    const challenge = { "www-authenticate": 'Basic realm="GitLab"' };
    return withHeaders(respond(401, "text/plain", "HTTP Basic: Access denied."), challenge);
  }
  const viewer = new Viewer(world, token, entry);
  if (!project || !(viewer.canSee(project) || viewer.canPush(project))) {
    return respond(404, "text/plain", "The project you were looking for could not be found.");
  }
  const canPush = token.kind !== "job" && viewer.canPush(project);
  if (!canPush && (isPush || !viewer.canReadCode(project))) {
    return respond(403, "text/plain", `You are not allowed to ${isPush ? "push" : "download"} code.`);
  }
  const objection = requestedMoves(route, request).map((move) => objectionTo(viewer, project, move)).find(Boolean);
  if (objection) return declinePush(route, request, objection);
  const response = await serveGit(project.git, route, request);
  for (const move of entry.isWrite ? project.git.reloadRefs() : []) project.announceMove(move, token.account);
  return response;
}

/** Why the server declines this move, if it does. */
export function objectionTo(viewer: Viewer, project: Project, { ref }: RefMove): string | undefined {
  if (/^refs\/(merge-requests|keep-around|pipelines|environments|tmp)\//.test(ref)) return "deny updating a hidden ref";
  return !viewer.canPush(project, ref) || project.isProtected(ref) ? "pre-receive hook declined" : undefined;
}
