import { type Answer, type Clock, respond, type SandboxRequest } from "./wire.ts";

const LINK_LIFE_MS = 60_000;
const TOKEN_HEADERS = ["authorization", "private-token", "job-token"];

interface Archive {
  id: number;
  zip: Uint8Array;
}

/** The other host to which a forge redirects a download. It takes a signed link, and should never see a token. */
export class Storage {
  url = "http://127.0.0.1";
  readonly downloads: { path: string; hadToken: boolean }[] = [];
  readonly #links = new Map<string, { archive: Archive; until: number }>();
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  sign(archive: Archive): string {
    const path = `/artifacts/${archive.id}.zip?sig=signature-${this.#links.size + 1}`;
    this.#links.set(path, { archive, until: this.#clock.now() + LINK_LIFE_MS });
    return this.url + path;
  }

  handle({ path, headers }: SandboxRequest): Answer {
    this.downloads.push({ path, hadToken: TOKEN_HEADERS.some((name) => headers[name] !== undefined) });
    const link = this.#links.get(path);
    if (link && this.#clock.now() < link.until) return respond(200, "application/zip", link.archive.zip);
    return respond(403, "application/xml", "<Error><Code>AuthenticationFailed</Code></Error>");
  }
}
