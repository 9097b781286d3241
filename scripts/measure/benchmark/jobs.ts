// The same job, done by threadplan and by a shell loop, each on a fresh sandbox.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { parsePlan } from "../../../src/core/plan/yaml/codec.ts";
import { type Cost, measure, together } from "./measure.ts";
import { REPLY, requireJobDone, type Scene, withScene } from "./scene.ts";

const PLAN = "plans/pr-1.yaml";
const LOOP = fileURLToPath(new URL("loop.sh", import.meta.url));

export interface Round {
  planAndApply: Cost;
  /** Apart, because the loop decides nothing: it is handed its reply. */
  decide: Cost;
  /** How often `apply` said that it waits for a write to show. */
  settleWaits: number;
  resolved: number;
}

/** Without `batchCut`, the sandbox cuts a batch where GitHub has been seen to. */
export function runThreadplan(
  cli: string,
  count: number,
  pacing: "default" | "off",
  batchCut?: number,
): Promise<Round> {
  return withScene(count, async (scene) => {
    if (batchCut) scene.sandbox.switches.batchCut = batchCut;
    const { plan, decide } = await planAndDecide(cli, scene);
    const { snapshot } = parsePlan(readFileSync(join(scene.cwd, PLAN), "utf8"), PLAN).value;
    const pace = pacing === "off" ? ["--pace", "0"] : [];
    const apply = await measure([process.execPath, cli, "apply", PLAN, "--yes", ...pace], scene);
    requireJobDone(scene, snapshot.flatMap(({ comments }) => comments.map(({ id }) => id)));
    return {
      planAndApply: together(plan, apply.cost),
      decide,
      settleWaits: apply.stderr.match(/^Waiting \(.*\): for .* to show$/gm)?.length ?? 0,
      resolved: scene.remarks.filter(({ thread }) => thread.isResolved).length,
    };
  });
}

async function planAndDecide(cli: string, scene: Scene): Promise<{ plan: Cost; decide: Cost }> {
  const plan = await measure([process.execPath, cli, "plan", scene.pull.url], scene);
  const file = join(scene.env.HOME!, "decisions.json");
  const decisions = scene.remarks.map(({ thread, place }) => ({
    id: thread.id,
    verdict: "fixed",
    cite: [place],
    reply: REPLY,
  }));
  writeFileSync(file, JSON.stringify(decisions));
  const decide = await measure([process.execPath, cli, "decide", PLAN, "--from", file], scene);
  return { plan: plan.cost, decide: decide.cost };
}

/** `combined` sends a thread's three writes in one request. */
export function runLoop(count: number, style: "separate" | "combined"): Promise<Cost> {
  return withScene(count, async (scene) => {
    const endpoint = `${scene.sandbox.url}/api/graphql`;
    const { cost, stdout } = await measure(["bash", LOOP, endpoint, "acme", "shop", "1", REPLY, style], scene);
    requireJobDone(scene, stdout.split("\n"));
    return cost;
  });
}
