import { strToU8, zipSync } from "fflate";
import type { Repository } from "./repository.ts";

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
