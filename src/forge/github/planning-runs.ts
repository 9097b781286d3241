// Which workflow runs plan a pull request. Any workflow, on any branch, can upload an artifact under any name.
import type { Pull } from "../../core/model/review.ts";
import { isRecord } from "../../lib/collections.ts";
import { readList } from "./reading/checks.ts";
import type { GithubClient } from "./client.ts";
import { apiCode } from "./reading/code.ts";

interface WireRun {
  id: number;
  path: string;
  event: string;
  status: string;
  head_branch: string | null;
}

interface PlanningRuns {
  isPlanning(runId: number): Promise<boolean>;
  /** The ids of those that have not ended at the head. */
  unfinished(): Promise<number[]>;
}

const ARTIFACT_PREFIX = "threadplan-pr-";
const USUAL_WORKFLOW = /^\.github\/workflows\/threadplan\.ya?ml$/;

export function planningRuns(client: GithubClient, repository: string, pull: Pull): PlanningRuns {
  const runs = `/repos/${repository}/actions/runs`;
  const uploadsPlans = new Map<string, boolean>();

  /** A workflow of another name has to upload the plan on the base branch, which the pull request cannot change. */
  async function isPlanningWorkflow(path: string): Promise<boolean> {
    if (USUAL_WORKFLOW.test(path)) return true;
    if (!uploadsPlans.has(path)) {
      const [file] = await apiCode(client, repository).readFiles([{ sha: pull.baseSha, path }]);
      uploadsPlans.set(path, file?.kind === "text" && file.text.includes(ARTIFACT_PREFIX));
    }
    return uploadsPlans.get(path)!;
  }

  async function plans({ path, event, head_branch }: WireRun): Promise<boolean> {
    // A run that is started by hand is on the default branch, whichever pull request it plans.
    const isByHand = event === "workflow_dispatch" && head_branch === pull.defaultRef;
    // A workflow that a ruleset requires has its ref appended.
    return (isByHand || head_branch === pull.headRef) && await isPlanningWorkflow(String(path).replace(/@.*$/, ""));
  }

  return {
    async isPlanning(runId: number): Promise<boolean> {
      const result = await client.get(`${runs}/${runId}`);
      if (result.ok) return isRecord(result.value.json) && await plans(result.value.json as unknown as WireRun);
      if (result.failure.kind === "not-found") return false;
      throw client.explain(`run ${runId} of ${repository}`, result.failure);
    },
    async unfinished(): Promise<number[]> {
      const listed = await readList<WireRun>(
        client,
        `${runs}?head_sha=${pull.branchSha ?? pull.tipSha}`,
        "workflow_runs",
      );
      const ids: number[] = [];
      // A token that may not list runs may not list artifacts either, and is told so there.
      for (const run of Array.isArray(listed) ? listed : []) {
        if (run.status !== "completed" && await plans(run)) ids.push(run.id);
      }
      return ids;
    },
  };
}
