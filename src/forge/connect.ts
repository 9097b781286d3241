import type { PullAddress } from "./address.ts";
import { openClient } from "./github/client.ts";
import { apiCode } from "./github/code.ts";
import { githubReader } from "./github/reader.ts";
import { githubWriter } from "./github/writer.ts";
import type { Forge, World } from "./ports.ts";

/** Finds the credentials for the pull request's host. It makes no request. */
export async function connect(address: PullAddress, world: World): Promise<Forge> {
  if (address.forge === "gitlab") return await (await import("./gitlab/forge.ts")).gitlabForge(address, world);
  const client = await openClient(address.origin, world);
  return {
    capabilities: {
      platform: "github",
      batchesReplies: true,
      suggestionLines: "thread",
      ci: "actions",
      writesPerRequest: 20,
      resolvePermission: '"contents: write"',
    },
    reader: githubReader(client, address),
    writer: githubWriter(client),
    code: apiCode(client, address.repository),
  };
}
