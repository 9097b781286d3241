import { mkdir, readdir } from "node:fs/promises";
import { resolve } from "node:path";
import process from "node:process";
import { EXIT, ThreadplanError } from "../../lib/errors.ts";
import { git } from "../../sandbox/git/run.ts";
import type { CommandContext } from "../output.ts";
import type { DemoForge } from "./forges.ts";
import { startReviewers } from "./reviewers.ts";
import { setScene } from "./scene.ts";

/** A pull request to practise on, until the person interrupts. */
export async function serve(folder: string, forge: DemoForge, { host, out }: CommandContext): Promise<number> {
  const dir = resolve(host.cwd, folder);
  if ((await readdir(dir).catch(() => [])).length > 0) {
    throw new ThreadplanError("usage", { problem: `${folder} is not empty`, next: "give --serve a new folder" });
  }
  await mkdir(dir, { recursive: true });
  const sandbox = await forge.start({});
  try {
    const scene = setScene(sandbox, forge);
    const { repo, author } = scene;
    startReviewers(sandbox, forge, scene);
    await repo.clone(dir, "coupons");
    // A plain `git push` reads the token from the exported variable. The empty value turns the person's own
    // credential helpers off, since they would store the token.
    const helper = `!f() { echo username=${author.login}; echo "password=$${forge.tokenVariable}"; }; f`;
    const key = `credential.${new URL(scene.pr.url).origin}.helper`;
    for (const value of ["", helper]) git(dir, ["config", "--add", key, value]);
    const interrupted = new Promise((done) => ["SIGINT", "SIGTERM"].forEach((signal) => process.once(signal, done)));
    out.result([
      `A simulated ${forge.name} is running on this machine, with a reviewed ${forge.noun}. In another terminal:`,
      "",
      `  cd '${dir}'`,
      // This token opens nothing but the simulation.
      `  export ${forge.hostVariable}=${sandbox.host} ${forge.tokenVariable}=${sandbox.token(author)}`,
      "  threadplan round --timeout 5",
      "",
      "Its reviewers answer your replies and review your pushes at once, so 5 seconds is long enough to wait for them.",
      "Ctrl-C stops it. The folder stays, and is yours to delete.",
    ].join("\n"));
    await interrupted;
    return EXIT.done;
  } finally {
    await sandbox.close();
  }
}
