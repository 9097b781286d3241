import { Buffer } from "node:buffer";
import { gunzipSync } from "node:zlib";
import { respond, type SandboxRequest, type SandboxResponse } from "../wire.ts";
import type { GitRepository } from "./repository.ts";
import { gitExchange } from "./run.ts";

export interface GitRoute {
  repository: string;
  service: "upload-pack" | "receive-pack";
  isAdvertisement: boolean;
}

export function gitRoute({ method, path }: SandboxRequest): GitRoute | undefined {
  const match = /^\/(.+?)(?:\.git)?\/(info\/refs\?service=)?git-(upload-pack|receive-pack)$/.exec(path);
  if (!match?.[1] || method !== (match[2] ? "GET" : "POST")) return undefined;
  return { repository: match[1], service: match[3] as GitRoute["service"], isAdvertisement: method === "GET" };
}

/** Answers one request of git's smart HTTP protocol. The caller has checked access. */
export async function serveGit(
  repository: GitRepository,
  { service, isAdvertisement }: GitRoute,
  { headers, body }: SandboxRequest,
): Promise<SandboxResponse> {
  const args = [service, "--stateless-rpc", ...isAdvertisement ? ["--advertise-refs"] : [], "."];
  const input = headers["content-encoding"] === "gzip" ? gunzipSync(body) : body;
  const output = await gitExchange(repository.dir, args, input, headers["git-protocol"] ?? "");
  if (!isAdvertisement) return respond(200, `application/x-git-${service}-result`, output);
  const line = `# service=git-${service}\n`;
  const preamble = Buffer.from(`${(line.length + 4).toString(16).padStart(4, "0")}${line}0000`);
  return respond(200, `application/x-git-${service}-advertisement`, Buffer.concat([preamble, output]));
}
