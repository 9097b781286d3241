// The plan that CI uploaded: which artifact it is, and what its zip holds.
import { MAX_BYTES } from "../document/problems.ts";
import { ThreadplanError } from "../errors.ts";
import type { Pull } from "../review/model.ts";
import { parsePullUrl, webOrigin } from "./address.ts";
import { githubArtifacts } from "./github/artifacts.ts";
import { isLoopback } from "./hosts.ts";
import type { HttpResponse, World } from "./ports.ts";
import { httpTransport } from "./transport.ts";

export const LARGEST_ZIP_BYTES: number = MAX_BYTES;
const MOST_REDIRECTS = 3;

/** The id in `run:ID` or in the URL of one of this repository's runs. Undefined for any other kind of source. */
export function runOf(source: string, pull: Pull): string | undefined {
  if (!/^https?:\/\//i.test(source)) return /^run:(\d+)$/.exec(source)?.[1];
  const { origin, repository } = parsePullUrl(pull.url);
  const url = URL.canParse(source) ? new URL(source) : undefined;
  const [, name, run] = url?.pathname.match(/^\/([^/]+\/[^/]+)\/actions\/runs\/(\d+)(?:\/|$)/) ?? [];
  if (url && webOrigin(url) === origin && name?.toLowerCase() === repository.toLowerCase()) return run;
  // The URL is not shown, because it can hold a password.
  throw new ThreadplanError("usage", {
    problem: `That URL is not a workflow run of ${repository}`,
    next: `give --from a URL such as ${origin}/${repository}/actions/runs/123, or use \`--from artifact\``,
  });
}

/** The newest unexpired artifact with this pull request's plan, from `run` if one is named. */
export async function fetchArtifact(
  pull: Pull,
  run: string | undefined,
  world: World,
): Promise<{ name: string; zip: Uint8Array }> {
  const wanted = `threadplan-pr-${pull.number}`;
  const store = await githubArtifacts(pull, world);
  const artifacts = await store.list(wanted, run);
  const artifact = artifacts.find(({ expired }) => !expired) ?? artifacts[0];
  const planHere = `\`threadplan plan ${pull.url}\` without --from`;
  if (!artifact) {
    throw new ThreadplanError("not-found", {
      problem: `${run ? `Run ${run}` : pull.repository.name} has no artifact named ${wanted}`,
      next: run
        ? `check the run's id, take CI's newest plan with \`--from artifact\`, or run ${planHere}`
        : `wait for the workflow that plans (\`threadplan init\` writes one), or run ${planHere}`,
    });
  }
  const name = `artifact ${wanted}${artifact.run ? ` of run ${artifact.run}` : ""}`;
  if (artifact.bytes > LARGEST_ZIP_BYTES && !artifact.expired) throw tooLarge(name);
  const location = artifact.expired ? undefined : await store.locate(artifact.id);
  if (!location) {
    throw new ThreadplanError("not-found", {
      problem: `The ${name} has expired or was deleted`,
      next: `run the workflow again${artifact.run ? ` (\`gh run rerun ${artifact.run}\`)` : ""}, or run ${planHere}`,
    });
  }
  return { name, zip: await download(location, name, pull, world) };
}

/** The bytes of the one file with this name, in whatever folder. Nothing else is unpacked, and nothing is written. */
export async function fileInZip(zip: Uint8Array, file: string, name: string): Promise<Uint8Array> {
  const { unzipSync } = await import("fflate");
  const refusal = (fault: string): ThreadplanError =>
    new ThreadplanError("invalid-file", {
      problem: `Cannot take a plan from ${name}: ${fault}`,
      next: `check that the workflow uploads ${file}, the plan of this pull request, and download it again`,
    });
  let matches = 0;
  try {
    const files = unzipSync(zip, {
      filter(entry): boolean {
        if (entry.name.split(/[\\/]/).at(-1) !== file) return false;
        if (++matches > 1) throw refusal(`it holds more than one ${file}`);
        // The library unpacks no more than the declared size, so that is the size to cap.
        if (entry.originalSize > MAX_BYTES) throw tooLarge(`${file} in ${name}`);
        return true;
      },
    });
    if (matches === 0) throw refusal(`it holds no ${file}`);
    return Object.values(files)[0]!;
  } catch (error) {
    throw error instanceof ThreadplanError ? error : refusal("it is not a whole zip file");
  }
}

/** The link is signed, and leads to a host that the token is not bound to. So it gets no token, and is never shown. */
async function download(location: string, name: string, pull: Pull, world: World): Promise<Uint8Array> {
  const failure = (cause: string): ThreadplanError =>
    new ThreadplanError("forge", {
      problem: `Cannot download the ${name}: ${cause}`,
      next: "run the command again, or download the zip from the run's page and give it to --from",
    });
  let url = new URL(location);
  for (let followed = 0; followed <= MOST_REDIRECTS; followed++) {
    // Only a forge on this machine may send us to this machine in the clear.
    const isLocal = url.protocol === "http:" && isLoopback(url.origin) && isLoopback(pull.url);
    if (url.protocol !== "https:" && !isLocal) throw failure("it is not served over https");
    const transport = world.transport ?? httpTransport(url.origin, world.env);
    let response: HttpResponse;
    try {
      response = await transport({ method: "GET", url: url.href, headers: { "user-agent": "threadplan" } });
    } catch {
      throw failure(`no whole answer from ${url.host}`);
    }
    const { status, headers: { location: next }, body } = response;
    world.trace?.(`GET ${url.origin} (a signed link) ${status}`);
    if (status === 200 && body.length > LARGEST_ZIP_BYTES) throw tooLarge(name);
    if (status === 200) return body;
    if (status >= 400 || !next || !URL.canParse(next, url.href)) throw failure(`${url.host} answered HTTP ${status}`);
    url = new URL(next, url);
  }
  throw failure("it redirects too often");
}

function tooLarge(name: string): ThreadplanError {
  return new ThreadplanError("invalid-file", {
    problem: `Cannot take a plan from ${name}: it is larger than the limit of ${MAX_BYTES / 2 ** 20} MB`,
    next: "have the workflow upload the plan alone, or plan without --from",
  });
}
