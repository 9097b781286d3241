import { json, type SandboxResponse } from "../wire.ts";

/** GitLab saying no. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly response: SandboxResponse;

  constructor(response: SandboxResponse) {
    super(`Refused with ${response.status}`);
    this.response = response;
  }
}

export function refusal(status: number, message: unknown): Refusal {
  return new Refusal(json(status, { message }));
}

export function forbidden(): Refusal {
  return refusal(403, "403 Forbidden");
}

export function badRequest(reason: string): Refusal {
  return refusal(400, `400 Bad request - ${reason}`);
}

export function badParameter(error: string): Refusal {
  return new Refusal(json(400, { error }));
}

export function found<T>(value: T | undefined, what?: string): T {
  if (value === undefined) throw refusal(404, what ? `404 ${what} Not Found` : "404 Not found");
  return value;
}
