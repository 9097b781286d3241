import { Buffer } from "node:buffer";

export interface Clock {
  now(): number;
  sleep(ms: number): Promise<void>;
}

export interface SandboxRequest {
  method: string;
  /** With its query string. */
  path: string;
  /** Names are lower case. */
  headers: Record<string, string | undefined>;
  body: Uint8Array;
}

export interface SandboxResponse {
  status: number;
  headers: Record<string, string>;
  body: Uint8Array;
}

/** "dropped" stands for a connection that closes without an answer. */
export type Answer = SandboxResponse | "dropped";
export type Handler = (request: SandboxRequest) => Promise<Answer>;

export function respond(status: number, type: string, body: string | Uint8Array): SandboxResponse {
  return { status, headers: { "content-type": type }, body: typeof body === "string" ? Buffer.from(body) : body };
}

export function json(status: number, value: unknown): SandboxResponse {
  return respond(status, "application/json; charset=utf-8", JSON.stringify(value));
}

export function errorPage(status: number): SandboxResponse {
  return respond(status, "text/html", `<!DOCTYPE html><html><body><h1>Server error ${status}</h1></body></html>`);
}

export function withHeaders(response: SandboxResponse, headers: Record<string, string>): SandboxResponse {
  return { ...response, headers: { ...response.headers, ...headers } };
}

/** An empty body counts as an empty object; anything else that is not a JSON object is undefined. */
export function jsonBody(request: SandboxRequest): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(Buffer.from(request.body).toString() || "{}");
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The secret in a Bearer or `token` header, or the password of a Basic one. */
export function secretOf(request: SandboxRequest): string | undefined {
  const [scheme, value = ""] = request.headers.authorization?.split(" ") ?? [];
  if (scheme === undefined) return undefined;
  if (scheme.toLowerCase() !== "basic") return value;
  const pair = Buffer.from(value, "base64").toString();
  return pair.slice(pair.indexOf(":") + 1);
}
