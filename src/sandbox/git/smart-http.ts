import { Buffer } from "node:buffer";
import { gunzipSync } from "node:zlib";
import type { Call, LoggedRequest } from "../gateway.ts";
import { respond, type SandboxRequest, type SandboxResponse, withHeaders } from "../wire.ts";
import type { GitRepository, RefMove } from "./repository.ts";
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

/** Only a request that asks to move a ref is a write. A dry run asks for none. */
export function gitCall(
  route: GitRoute,
  request: SandboxRequest,
  answer: (entry: LoggedRequest) => Promise<SandboxResponse>,
): Omit<Call, "login"> {
  const moves = requestedMoves(route, request);
  const isWrite = moves.length > 0;
  // curl silently resends a request that dies on a reused connection, which would hide a dropped push.
  const run = async (entry: LoggedRequest): Promise<SandboxResponse> =>
    withHeaders(await answer(entry), { connection: "close" });
  return { api: "git", isWrite, operations: [route.service], input: isWrite ? { moves } : {}, run };
}

/** Answers one request of git's smart HTTP protocol. The caller has checked access. */
export async function serveGit(
  repository: GitRepository,
  { service, isAdvertisement }: GitRoute,
  request: SandboxRequest,
): Promise<SandboxResponse> {
  const args = [service, "--stateless-rpc", ...isAdvertisement ? ["--advertise-refs"] : [], "."];
  const output = await gitExchange(repository.dir, args, inputOf(request), request.headers["git-protocol"] ?? "");
  if (!isAdvertisement) return respond(200, `application/x-git-${service}-result`, output);
  const preamble = Buffer.from(`${packet(`# service=git-${service}\n`)}0000`);
  return respond(200, `application/x-git-${service}-advertisement`, Buffer.concat([preamble, output]));
}

/** The ref updates that a push asks for. */
export function requestedMoves(route: GitRoute, request: SandboxRequest): RefMove[] {
  const oid = (text: string | undefined): string | undefined => /^0+$/.test(text ?? "") ? undefined : text;
  return commandsOf(route, request).flatMap((command) => {
    const [, before, after, ref] = /^(\w{40}) (\w{40}) ([^\0\n]+)/.exec(command) ?? [];
    return ref ? [{ ref, before: oid(before), after: oid(after) }] : [];
  });
}

/** Turns down every ref of a push, as a pre-receive hook does. */
export function declinePush(route: GitRoute, request: SandboxRequest, reason: string): SandboxResponse {
  const lines = ["unpack ok", ...requestedMoves(route, request).map(({ ref }) => `ng ${ref} ${reason}`)];
  const report = [...lines.map((line) => packet(`${line}\n`)), "0000"];
  const hasBands = commandsOf(route, request).some((command) => /\0.*side-band/.test(command));
  const body = hasBands ? [...report.map((part) => packet(`\x01${part}`)), "0000"] : report;
  return respond(200, "application/x-git-receive-pack-result", body.join(""));
}

/** The packets of a push that come before its pack. */
function commandsOf({ service, isAdvertisement }: GitRoute, request: SandboxRequest): string[] {
  if (service !== "receive-pack" || isAdvertisement) return [];
  const input = inputOf(request);
  const commands: string[] = [];
  for (let start = 0;;) {
    const size = parseInt(input.toString("latin1", start, start + 4), 16);
    if (!(size > 4)) return commands;
    commands.push(input.toString("utf8", start + 4, start + size));
    start += size;
  }
}

function inputOf({ headers, body }: SandboxRequest): Buffer {
  return headers["content-encoding"] === "gzip" ? gunzipSync(body) : Buffer.from(body);
}

function packet(text: string): string {
  return `${(Buffer.byteLength(text) + 4).toString(16).padStart(4, "0")}${text}`;
}
