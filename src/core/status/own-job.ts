// A CI job that asks for the status is itself a running check, and would wait for itself.
import type { Environment } from "../../lib/environment.ts";
import { ACTIONS } from "../model/actors.ts";
import type { CheckRun } from "../model/check-runs.ts";

/** The running job that the environment names, and its other attempts, whose failures were only earlier answers. */
export function runsOfOwnJob(runs: readonly CheckRun[], env: Environment): CheckRun[] {
  const running = runs.filter(({ status }) => status === "pending");
  const own = running.find(({ id }) => id === `job-${env.CI_JOB_ID}`) ?? ownActionsJob(running, env);
  const identity = ({ name, app, workflow, suite }: CheckRun): string =>
    JSON.stringify([name, app, workflow, workflow && app ? undefined : suite]);
  return own ? runs.filter((run) => identity(run) === identity(own)) : [];
}

/** GitHub gives a job's key, which is the check's name only if the job has no `name` and no matrix. */
function ownActionsJob(running: readonly CheckRun[], { GITHUB_RUN_ID, GITHUB_JOB }: Environment): CheckRun | undefined {
  if (!GITHUB_RUN_ID) return undefined;
  const jobs = running.filter(({ app, workflowRun }) => app === ACTIONS && workflowRun === GITHUB_RUN_ID);
  return jobs.length === 1 ? jobs[0] : jobs.find(({ name }) => name === GITHUB_JOB);
}
