import { ACTIONS } from "../../../core/model/actors.ts";
import type { Annotation, CheckRun } from "../../../core/model/check-runs.ts";
import type { Unavailable } from "../../../core/model/review.ts";
import { isCommitId } from "../../../git/files.ts";
import { withoutUndefined } from "../../../lib/collections.ts";
import { readList, statusOf } from "./checks.ts";
import { type GithubClient, incomplete } from "../client.ts";
import { readPages } from "../pages.ts";

interface WireCheckRun {
  id: number;
  node_id: string;
  name: string | null;
  html_url: string | null;
  status: string;
  conclusion: string | null;
}

interface WireCheck extends WireCheckRun {
  app?: { slug?: string } | null;
  check_suite?: { id: number } | null;
  output?: { title: string | null; summary: string | null; text: string | null; annotations_count: number };
}

export interface WireWorkflowRun extends WireCheckRun {
  path: string;
  event: string;
  check_suite_id?: number;
  actor?: { login: string; type: string } | null;
}

interface WireCommitStatus {
  id: number;
  node_id: string;
  context: string;
  state: string;
  description: string | null;
  target_url: string | null;
}

/** By the check's id. A check's annotations can only be added to, so they hold for as long as their count does. */
export type KnownAnnotations = Map<number, { count: number; annotations: Annotation[] }>;

// Where the runner puts what concerns no file, such as an exit code or a deprecation.
const RUNNER_PATH = ".github";

/** Every attempt of every check at these commits, with its whole output. A commit that is not pushed has none. */
export async function readRuns(
  client: GithubClient,
  repository: string,
  shas: readonly string[],
  known: KnownAnnotations | "unwanted" = new Map(),
): Promise<CheckRun[] | Unavailable> {
  const runs: CheckRun[] = [];
  for (const sha of new Set(shas)) {
    if (!isCommitId(sha)) return { unavailable: "that is not a commit id" };
    const found = await runsAt(client, `/repos/${repository}`, sha, known);
    if (!Array.isArray(found)) return found;
    runs.push(...found);
  }
  return runs;
}

async function runsAt(
  client: GithubClient,
  base: string,
  sha: string,
  known: KnownAnnotations | "unwanted",
): Promise<CheckRun[] | Unavailable> {
  const checks = await readList<WireCheck>(client, `${base}/commits/${sha}/check-runs?filter=all`, "check_runs");
  if (!Array.isArray(checks)) return checks.kind === "forbidden" ? { unavailable: checks.message } : [];
  const statuses = await readList<WireCommitStatus>(client, `${base}/commits/${sha}/status`, "statuses");
  // The commit was just found, so a 404 here is a host that keeps no statuses.
  if (!Array.isArray(statuses) && statuses.kind !== "not-found") return { unavailable: statuses.message };
  const listed = checks.some(({ app }) => app?.slug === ACTIONS)
    ? await readList<WireWorkflowRun>(client, `${base}/actions/runs?head_sha=${sha}`, "workflow_runs")
    : [];
  // They take a permission of their own, and the checks are whole without them.
  const workflows = Array.isArray(listed) ? listed : [];

  const runs: CheckRun[] = [];
  for (const check of checks) {
    const annotations = known === "unwanted" ? [] : await readAnnotations(client, base, check, known);
    if (!Array.isArray(annotations)) return annotations;
    const workflow = workflows.find((run) => isJobOf(check, run));
    const origin = workflow && { ...originOf(workflow), workflowRun: String(workflow.id) };
    runs.push({ ...toRun(check, sha), ...outputOf(check), ...origin, annotations });
  }
  return [
    ...runs,
    ...workflows.filter((run) => showsInNoCheck(run, checks)).map((run) => fromWorkflowRun(run, sha)),
    ...(Array.isArray(statuses) ? statuses : []).map((status) => fromStatus(status, sha)),
  ];
}

function isJobOf({ check_suite }: WireCheck, run: WireWorkflowRun): boolean {
  return !!check_suite && check_suite.id === run.check_suite_id;
}

/** A job has no check until it is queued, and a workflow that cannot start never has one. */
function showsInNoCheck(run: WireWorkflowRun, checks: readonly WireCheck[]): boolean {
  const jobs = checks.filter((check) => isJobOf(check, run));
  return jobs.length === 0 || (run.status !== "completed" && jobs.every(({ status }) => status === "completed"));
}

function toRun({ id, node_id, name, html_url, status, conclusion }: WireCheckRun, sha: string): CheckRun {
  return {
    id: node_id,
    number: String(id),
    name: name ?? "",
    sha,
    url: html_url ?? "",
    status: status === "completed" ? statusOf(conclusion) : "pending",
    ...((conclusion === "skipped" || conclusion === "cancelled") && { cutShort: conclusion }),
    annotations: [],
  };
}

function outputOf({ app, check_suite, output }: WireCheck): Partial<CheckRun> {
  return withoutUndefined({
    app: app?.slug,
    suite: app?.slug === ACTIONS ? check_suite?.id.toString() : undefined,
    title: output?.title ?? undefined,
    summary: output?.summary ?? undefined,
    text: output?.text ?? undefined,
  });
}

export function fromWorkflowRun(run: WireWorkflowRun, sha: string): CheckRun {
  const isQueued = run.status !== "in_progress" && run.status !== "completed";
  return { ...toRun(run, sha), ...originOf(run), ...isQueued && { jobless: true } };
}

function originOf({ path, event, actor }: WireWorkflowRun): Partial<CheckRun> {
  return {
    app: ACTIONS,
    // A workflow that a ruleset requires has its ref appended.
    workflow: path.replace(/(?<=\.ya?ml)@.*$/, ""),
    event,
    ...(actor && { actor: { login: actor.login.replace(/\[bot\]$/, ""), bot: actor.type === "Bot" } }),
  };
}

function fromStatus({ id, node_id, context, state, description, target_url }: WireCommitStatus, sha: string): CheckRun {
  return {
    id: node_id ?? `status-${id}`,
    number: String(id),
    name: context,
    sha,
    url: target_url ?? "",
    status: statusOf(state),
    statusLine: description ?? "",
    annotations: [],
  };
}

async function readAnnotations(
  client: GithubClient,
  base: string,
  check: WireCheck,
  known: KnownAnnotations,
): Promise<Annotation[] | Unavailable> {
  const subject = `the annotations of the check "${check.name}"`;
  const count = check.output?.annotations_count ?? 0;
  const annotations: Annotation[] = [];
  if (count === 0) return annotations;
  const earlier = known.get(check.id);
  if (earlier?.count === count) return earlier.annotations;
  const path = `${base}/check-runs/${check.id}/annotations`;
  const list = { subject, path, refusals: ["forbidden", "not-found"] } as const;
  const refusal = await readPages<Record<string, unknown>>(client, list, (page, { hasNextPage }) => {
    if (page.length === 0) throw incomplete(subject, "a page is missing from the answer");
    annotations.push(...page.map(toAnnotation));
    return hasNextPage || annotations.length < count;
  });
  if (refusal) return { unavailable: refusal.message };
  known.set(check.id, { count, annotations });
  return annotations;
}

function toAnnotation(original: Record<string, unknown>): Annotation {
  const text = (field: string): string | undefined =>
    typeof original[field] === "string" && original[field] || undefined;
  const start = Number(original.start_line);
  return withoutUndefined({
    path: text("path") === RUNNER_PATH ? undefined : text("path"),
    lines: start > 0 ? { start, end: Math.max(start, Number(original.end_line) || 0) } : undefined,
    level: text("annotation_level"),
    title: text("title"),
    message: text("message") ?? "",
    details: text("raw_details"),
    original,
  });
}
