import { ThreadplanError } from "../errors.ts";

export interface PullAddress {
  /** Scheme, host and port, as in `https://github.com`. */
  origin: string;
  /** `owner/name`. */
  repository: string;
  number: number;
}

/** GraphQL takes the number as a signed 32-bit integer. */
const LARGEST_NUMBER = 2 ** 31 - 1;

export function pullUrl(address: PullAddress): string {
  return `${address.origin}/${address.repository}/pull/${address.number}`;
}

export function parsePullUrl(url: string): PullAddress {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  const isWeb = parsed?.protocol === "https:" || parsed?.protocol === "http:";
  const [, repository = "", digits = ""] = parsed?.pathname.match(/^\/([^/]+\/[^/]+)\/pull\/(\d+)(?:\/.*)?$/) ?? [];
  const number = parsePullNumber(digits);
  if (parsed && isWeb && isRepositoryName(repository) && number) {
    return { origin: webOrigin(parsed), repository, number };
  }
  // Only the parsed parts are shown, because the rest of a URL can hold a password.
  const shown = parsed && isWeb ? `${parsed.origin}${parsed.pathname.replace(/^.*@/, "/")}` : "The address";
  throw new ThreadplanError("usage", {
    problem: `${shown} is not the URL of a GitHub pull request`,
    next: "give a URL such as https://github.com/OWNER/REPO/pull/123",
  });
}

export function parsePullNumber(digits: string): number | undefined {
  return /^\d+$/.test(digits) && Number(digits) >= 1 && Number(digits) <= LARGEST_NUMBER ? Number(digits) : undefined;
}

/** Whether `owner/name` can stand in a URL path as it is. */
export function isRepositoryName(repository: string): boolean {
  return /^\w[\w-]{0,99}\/(?!\.\.?$)[\w.-]{1,100}$/.test(repository);
}

export function webOrigin(url: URL): string {
  return url.host === "www.github.com" ? `${url.protocol}//github.com` : url.origin;
}
