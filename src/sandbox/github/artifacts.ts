import { strToU8, zipSync } from "fflate";
import { type Answer, respond, type SandboxRequest } from "../wire.ts";
import type { Repository } from "./repository.ts";
import type { World } from "./world.ts";

export interface ArtifactOptions {
  /** The workflow run that uploads it. A new one by default. */
  run?: number;
  /** The fork whose pull request started the run. */
  from?: Repository;
  retentionDays?: number;
}

export interface Artifact {
  readonly id: number;
  readonly name: string;
  readonly run: number;
  readonly runUrl: string;
  readonly head: Repository;
  readonly createdAt: number;
  expiresAt: number;
  zip: Uint8Array;
}

const DAY_MS = 86_400_000;
const LINK_LIFE_MS = 60_000;

export function newArtifact(
  repository: Repository,
  name: string,
  files: Record<string, string>,
  { run = repository.world.nextId(), from = repository, retentionDays = 90 }: ArtifactOptions,
): Artifact {
  const createdAt = repository.world.clock.now();
  return {
    id: repository.world.nextId(),
    name,
    run,
    runUrl: `${repository.url}/actions/runs/${run}`,
    head: from,
    createdAt,
    expiresAt: createdAt + retentionDays * DAY_MS,
    zip: zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)]))),
  };
}

/** The other host to which GitHub redirects a download. It takes a signed link, and should never see a token. */
export class Storage {
  url = "http://127.0.0.1";
  readonly downloads: { path: string; hadToken: boolean }[] = [];
  readonly #links = new Map<string, { artifact: Artifact; until: number }>();
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  sign(artifact: Artifact): string {
    const path = `/artifacts/${artifact.id}.zip?sig=signature-${this.#world.nextId()}`;
    this.#links.set(path, { artifact, until: this.#world.clock.now() + LINK_LIFE_MS });
    return this.url + path;
  }

  handle({ path, headers }: SandboxRequest): Answer {
    this.downloads.push({ path, hadToken: headers.authorization !== undefined });
    const link = this.#links.get(path);
    if (link && this.#world.clock.now() < link.until) return respond(200, "application/zip", link.artifact.zip);
    return respond(403, "application/xml", "<Error><Code>AuthenticationFailed</Code></Error>");
  }
}
