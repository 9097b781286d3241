interface RefusalDetails {
  /** REST's `errors` list. */
  errors?: (string | Record<string, string>)[];
  /** The permission that the token lacks, as `X-Accepted-GitHub-Permissions` names it. */
  needs?: string;
}

/** GitHub saying no. Each API renders it in its own shape. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  /** The `type` of the GraphQL error. */
  readonly type: string;
  readonly details: RefusalDetails;

  constructor(type: string, message: string, details: RefusalDetails = {}) {
    super(message);
    this.type = type;
    this.details = details;
  }
}

export function unprocessable(message: string): Refusal {
  return new Refusal("UNPROCESSABLE", message, { errors: [message] });
}

export function invalidField(resource: string, field: string, message: string): Refusal {
  return new Refusal("UNPROCESSABLE", message, { errors: [{ resource, code: "custom", field, message }] });
}

export function notFound(message = "Not Found"): Refusal {
  return new Refusal("NOT_FOUND", message);
}

export function resourceLimit(): Refusal {
  return new Refusal("RESOURCE_LIMITS_EXCEEDED", "Resource limits for this query exceeded.");
}
