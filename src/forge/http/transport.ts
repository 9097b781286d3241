import { gunzipSync } from "node:zlib";
import type { Dispatcher } from "undici";
import type { Environment } from "../../lib/environment.ts";
import { errnoOf, ThreadplanError } from "../../lib/errors.ts";
import { LIMITS } from "../../lib/limits.ts";
import type { HttpRequest, HttpResponse, Runtime, Transport } from "../../lib/runtime.ts";
import { isLoopback } from "../hosts.ts";

const WHOLE_REQUEST_MS = 180_000;
const SILENCE_MS = 60_000;

/** Kept, because each `import()` resolves the package's name anew. */
let undici: Promise<{ default: typeof import("undici") }> | undefined;

/** The runtime's way to one origin. Its signal stops a request that is under way, and keeps a new one from being sent. */
export function transportOf(origin: string, runtime: Runtime, silenceMs?: number): Transport {
  const { signal, env, transport = httpTransport(origin, env, silenceMs) } = runtime;
  return async (request: HttpRequest): Promise<HttpResponse> => {
    signal?.throwIfAborted();
    return await transport({ ...request, signal });
  };
}

/** Real HTTP to one origin. undici loads with the first request, so offline commands do not pay for it. */
export function httpTransport(origin: string, env: Environment, silenceMs = SILENCE_MS): Transport {
  const proxy = isLoopback(origin) ? "" : proxyUrl(env);
  // Empty strings, because undici falls back on the process's own environment for an option that is absent.
  const routes = { httpProxy: "", httpsProxy: proxy, noProxy: env.no_proxy || env.NO_PROXY || "" };
  const limits = { headersTimeout: silenceMs, bodyTimeout: silenceMs, maxResponseSize: LIMITS.responseBytes };
  let dispatcher: Dispatcher | undefined;

  return async ({ url, method, headers, body, signal }: HttpRequest): Promise<HttpResponse> => {
    // Through `default`, which is all that a CommonJS package has once it is bundled into a chunk of its own.
    const { EnvHttpProxyAgent, request } = (await (undici ??= import("undici"))).default;
    dispatcher ??= new EnvHttpProxyAgent({ ...limits, ...routes });
    const deadline = AbortSignal.timeout(Math.max(WHOLE_REQUEST_MS, silenceMs));
    const response = await request(url, {
      method,
      headers: { ...headers, "accept-encoding": "gzip" },
      body,
      dispatcher,
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    });
    const bytes = new Uint8Array(await response.body.arrayBuffer());
    const isCompressed = response.headers["content-encoding"] === "gzip";
    return {
      status: response.statusCode,
      headers: Object.fromEntries(Object.entries(response.headers).map(([name, value]) => [name, String(value)])),
      body: isCompressed ? gunzipSync(bytes, { maxOutputLength: LIMITS.responseBytes }) : bytes,
    };
  };
}

/** Whether the server's certificate was refused, which no retry can change. The codes are OpenSSL's and Node's. */
export function isCertificateFailure(error: unknown): boolean {
  return /CERT|^UNABLE_TO_VERIFY_LEAF_SIGNATURE$|^INVALID_(CA|PURPOSE)$/.test(String(errnoOf(error)));
}

function proxyUrl(env: Environment): string {
  const variable = ["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"].find((name) => env[name]?.trim());
  if (!variable) return "";
  const value = env[variable]?.trim() ?? "";
  const url = value.includes("://") ? value : `http://${value}`;
  if (URL.canParse(url)) return url;
  // The value is not shown, because it can hold a password.
  throw new ThreadplanError("usage", {
    problem: `${variable} is not a URL`,
    next: `set it as in ${variable}=http://proxy.example.com:3128, or unset it`,
  });
}
