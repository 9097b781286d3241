// What the two HTTP judges share: where a key may go, the timeout, and what each status means.
import { isLoopback } from "../forge/hosts.ts";
import { retryAfterMs } from "../forge/http/results.ts";
import { isCertificateFailure, transportOf } from "../forge/http/transport.ts";
import { isRecord } from "../lib/collections.ts";
import { errnoOf, messageOf, ThreadplanError } from "../lib/errors.ts";
import type { HttpResponse, Runtime } from "../lib/runtime.ts";
import { type Briefing, type Judge, type JudgeOutcome, type Said, timedOut } from "./port.ts";
import { parseObject } from "./protocol.ts";
import type { JudgeQuestion } from "./question.ts";

const MOST_RESPONSE_BYTES = 1024 * 1024;
const FORMAT_REFUSED = /response_format|json_schema|output_config|structured output|grammar/i;
const NO_CREDIT = /insufficient_quota|credit balance|(?:spend|usage) (?:limit|cap)/i;
const UNKNOWN_MODEL = /model_not_found|(?:invalid|unknown) model|model\b.{0,80}\b(?:not found|does not exist)/i;

export interface Api {
  /** The start of its variables' names. */
  prefix: "ANTHROPIC" | "OPENAI";
  defaultBase: string;
  path: string;
  headers(key: string): Record<string, string>;
  /** `constrained` asks the server to enforce the answer's schema, which not every server or model can. */
  body(model: string, question: JudgeQuestion, briefing: Briefing, constrained: boolean): object;
  /** Undefined when the response is not this API's. */
  read(response: Record<string, unknown>): Said | undefined;
}

export function httpJudge(api: Api, model: string, timeoutMs: number, runtime: Runtime): Judge {
  const { url, key } = endpointOf(api, runtime);
  const transport = transportOf(new URL(url).origin, runtime, timeoutMs);
  const headers = { "content-type": "application/json", ...api.headers(key) };
  let constrained = true;

  const exchange = async (question: JudgeQuestion, briefing: Briefing): Promise<JudgeOutcome> => {
    const post = (constrain: boolean): Promise<HttpResponse> =>
      transport({ method: "POST", url, headers, body: JSON.stringify(api.body(model, question, briefing, constrain)) });
    const wasConstrained = constrained;
    let response = await post(wasConstrained);
    if (wasConstrained && mayRefuseFormat(response)) {
      response = await post(false);
      if (response.status === 200) constrained = false;
    }
    return outcomeOf(response, api, runtime.clock.now());
  };
  return {
    identity: `${url} ${model}`,
    answersEach: true,
    async ask(question, briefing): Promise<JudgeOutcome> {
      let timer: ReturnType<typeof setTimeout> | undefined;
      const deadline = new Promise<JudgeOutcome>((resolve) => {
        timer = setTimeout(() => resolve(timedOut(timeoutMs)), timeoutMs);
      });
      try {
        return await Promise.race([exchange(question, briefing).catch(unreached), deadline]);
      } finally {
        clearTimeout(timer);
      }
    },
  };
}

function endpointOf({ prefix, defaultBase, path }: Api, { env }: Runtime): { url: string; key: string } {
  const [baseVariable, keyVariable] = [`${prefix}_BASE_URL`, `${prefix}_API_KEY`];
  const base = (env[baseVariable]?.trim() || defaultBase).replace(/\/+$/, "");
  const key = env[keyVariable]?.trim() ?? "";
  const refuse = (problem: string, next: string): never => {
    throw new ThreadplanError("usage", { problem, next });
  };
  // The value is not shown, because it can hold a password.
  if (!/^https?:\/\/[^@?#]+$/i.test(base) || !URL.canParse(base)) {
    refuse(`${baseVariable} is not a plain http or https URL`, `set it as in ${baseVariable}=${defaultBase}`);
  }
  if (!key && base === defaultBase) {
    refuse(`The judge needs ${keyVariable}`, `set it, or point ${baseVariable} at a server that needs no key`);
  }
  if (/[^!-~]/.test(key)) refuse(`${keyVariable} holds a character that no key has`, "set it to the key alone");
  if (key && new URL(base).protocol === "http:" && !isLoopback(base)) {
    refuse(`${keyVariable} would be sent unencrypted to ${new URL(base).host}`, `use https, or unset ${keyVariable}`);
  }
  return { url: base + path, key };
}

/** Local servers refuse a schema in many words, and some as their own fault. */
function mayRefuseFormat(response: HttpResponse): boolean {
  const [{ status }, text] = [response, textOf(response)];
  if (status === 400 || status === 422) return !NO_CREDIT.test(text) && !UNKNOWN_MODEL.test(text);
  return (status === 500 || status === 501) && FORMAT_REFUSED.test(text);
}

function outcomeOf(response: HttpResponse, { prefix, read }: Api, now: number): JudgeOutcome {
  const { status, headers, body } = response;
  const text = textOf(response);
  const json = parseObject(text) ?? {};
  if (status === 200) {
    if (body.length > MOST_RESPONSE_BYTES) return { kind: "unusable", problem: "sent more than 1 MiB" };
    return read(json) ?? { kind: "failed", problem: "sent something that is not a response of its API", retry: {} };
  }
  const message = isRecord(json.error) ? json.error.message : json.error ?? json.message;
  const detail = typeof message === "string" ? message : undefined;
  const stop = (problem: string): JudgeOutcome => ({
    kind: "misconfigured",
    problem: `${problem} (HTTP ${status})`,
    detail,
  });
  // Without the server's words, which can repeat part of the key.
  if (status === 401) return { kind: "misconfigured", problem: `refused ${prefix}_API_KEY (HTTP 401)` };
  if (status === 403) return stop(`does not allow this with ${prefix}_API_KEY`);
  if (status === 402 || NO_CREDIT.test(text)) return stop("has no credit left");
  if (status === 404 || status === 405 || (status < 500 && UNKNOWN_MODEL.test(text))) {
    return stop(`does not know this model, or ${prefix}_BASE_URL is wrong`);
  }
  if (status >= 300 && status < 400) return stop(`redirects, which is never followed; correct ${prefix}_BASE_URL`);
  const passes = status >= 500 || [408, 409, 429].includes(status);
  const retry = passes ? { waitMs: waitOf(headers["retry-after"] ?? "", now) } : undefined;
  return { kind: "failed", problem: `answered HTTP ${status}`, detail, retry };
}

function unreached(error: unknown): JudgeOutcome {
  const detail = messageOf(error) || errnoOf(error);
  if (isCertificateFailure(error)) return { kind: "misconfigured", problem: "has an untrusted certificate", detail };
  if (/^UND_ERR_(HEADERS|BODY)_TIMEOUT$/.test(String(errnoOf(error)))) {
    return { kind: "failed", problem: "was silent for too long" };
  }
  return { kind: "failed", problem: "could not be reached", detail, retry: {} };
}

function waitOf(header: string, now: number): number | undefined {
  const waitMs = retryAfterMs(header, now);
  return waitMs >= 0 ? waitMs : undefined;
}

function textOf({ body }: HttpResponse): string {
  return new TextDecoder().decode(body.subarray(0, MOST_RESPONSE_BYTES));
}
