import { createHash } from "node:crypto";
import { json, jsonBody, type SandboxRequest, type SandboxResponse, withHeaders } from "../../wire.ts";
import { Refusal } from "../refusal.ts";
import type { ApiCall } from "../service.ts";
import type { Viewer } from "../viewer.ts";
import { artifactRoutes } from "./artifact-routes.ts";
import { automationRoutes } from "./automation-routes.ts";
import { checkRoutes } from "./check-routes.ts";
import { codeRoutes } from "./code-routes.ts";
import { conversationRoutes } from "./conversation-routes.ts";
import { gitRoutes } from "./git-routes.ts";
import { setupRoutes } from "./setup-routes.ts";

const API_VERSIONS = ["2022-11-28", "2026-03-10"];

const HANDLERS = {
  ...artifactRoutes,
  ...automationRoutes,
  ...checkRoutes,
  ...codeRoutes,
  ...conversationRoutes,
  ...gitRoutes,
  ...setupRoutes,
};

const ROUTES = Object.entries(HANDLERS).map(([name, handle]) => {
  const source = name.replace(" ", " /api/v3")
    .replace(/\/\{(\w+)\+\}/g, "(?:/(?<$1>.*))?")
    .replace(/\{(number|id)\}/g, "(?<$1>\\d+)")
    .replace(/\{(\w+)\}/g, "(?<$1>[^/]+)");
  return { name, handle, pattern: new RegExp(`^${source}$`) };
});

export function prepareRest(request: SandboxRequest): ApiCall {
  const { method, path, headers } = request;
  const line = `${method} ${path.split("?")[0]}`;
  const route = ROUTES.find(({ pattern }) => pattern.test(line));
  const body = jsonBody(request);

  function run(viewer: Viewer): SandboxResponse {
    const version = headers["x-github-api-version"];
    if (version && !API_VERSIONS.includes(version)) return json(400, { message: `Unknown API version ${version}` });
    if (!route) return json(404, { message: "Not Found" });
    if (!body) return json(400, { message: "Problems parsing JSON" });
    try {
      const parts = Object.entries(route.pattern.exec(line)?.groups ?? {});
      const params = Object.fromEntries(parts.map(([name, value]) => [name, decodeURIComponent(value ?? "")]));
      const url = new URL(viewer.world.url + path);
      const response = route.handle({ viewer, url, params, body, accept: headers.accept ?? "" });
      return method === "GET" && response.status === 200 ? conditional(response, headers["if-none-match"]) : response;
    } catch (error) {
      if (error instanceof URIError) return json(400, { message: "Bad Request" });
      if (error instanceof Refusal) return refused(error);
      throw error;
    }
  }

  const isWrite = method !== "GET" && method !== "HEAD";
  return { api: "rest", isWrite, operations: route ? [route.name] : [], input: body ?? {}, points: 1, run };
}

function conditional(response: SandboxResponse, known: string | undefined): SandboxResponse {
  const etag = `"${createHash("sha1").update(response.body).digest("hex")}"`;
  return known === etag ? { status: 304, headers: { etag }, body: new Uint8Array() } : withHeaders(response, { etag });
}

function refused({ type, message, details: { errors, needs } }: Refusal): SandboxResponse {
  if (type === "NOT_FOUND") return json(404, { message });
  if (type !== "FORBIDDEN") return json(422, { message: "Validation Failed", errors: errors ?? [message] });
  return withHeaders(json(403, { message }), needs ? { "x-accepted-github-permissions": needs } : {});
}
