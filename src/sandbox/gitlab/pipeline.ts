import type { MergeRequest } from "./merge-request.ts";
import type { Project } from "./project.ts";

export interface PipelineOptions {
  /** The source branch's commit; the head by default. */
  sha?: string;
  /** By default it follows the jobs. */
  status?: string;
  /** `merge_request_event` by default. Any other source makes a branch pipeline. */
  source?: string;
  /** Runs on a merge of the head into the target, so that its `sha` is not the head. */
  mergedResults?: boolean;
  /** Where it runs. By default the project that holds the source branch. */
  project?: Project;
}

export interface JobOptions {
  /** `success` by default. A check run's words are understood too, here and in `conclusion`. */
  status?: string;
  conclusion?: string | null;
  stage?: string;
  allowFailure?: boolean;
  trace?: string;
  artifacts?: Record<string, string>;
  /** The login of the outside service that posts this as a commit status. Such a status is not listed among jobs. */
  app?: string;
  description?: string;
}

export type CheckOptions = JobOptions & { sha?: string };

const FROM_CHECK_RUN: Record<string, string> = {
  queued: "pending",
  in_progress: "running",
  completed: "success",
  failure: "failed",
  error: "failed",
  cancelled: "canceled",
};

/** A pipeline takes the first of these that one of its jobs has. */
const PRECEDENCE = ["running", "pending", "created", "failed", "canceled", "manual", "success", "skipped"];

export class Pipeline {
  readonly pullRequest: MergeRequest;
  readonly project: Project;
  readonly parent: Pipeline | undefined;
  readonly id: number;
  readonly iid: number;
  readonly head: string;
  readonly sha: string;
  readonly ref: string;
  readonly source: string;
  readonly createdAt: string;
  /** With bridges, outside statuses and the jobs that a later one of the same name has replaced. */
  readonly jobs: Job[] = [];
  #status: string | undefined;

  constructor(mr: MergeRequest, options: PipelineOptions, parent?: Pipeline) {
    const { sha = mr.head, source = "merge_request_event", mergedResults, project = mr.headRepository } = options;
    this.pullRequest = mr;
    this.project = project;
    this.parent = parent;
    this.id = mr.world.nextId();
    this.iid = project.pipelines.push(this);
    this.head = sha;
    this.source = source;
    this.sha = parent?.sha ?? (mergedResults ? project.git.objects.writeCommit([sha, mr.base], {}, "Merge") : sha);
    const ref = `refs/merge-requests/${mr.number}/${mergedResults ? "merge" : "head"}`;
    this.ref = parent?.ref ?? (source === "merge_request_event" ? ref : mr.branch);
    this.createdAt = mr.world.timestamp();
    this.#status = options.status;
  }

  get url(): string {
    return `${this.project.url}/-/pipelines/${this.id}`;
  }

  get latestJobs(): Job[] {
    return [...new Map(this.jobs.map((job) => [job.name, job])).values()];
  }

  get status(): string {
    const counted = this.latestJobs.map(({ status, allowFailure }) =>
      allowFailure && ["failed", "manual"].includes(status) ? "success" : status
    );
    return this.#status ?? PRECEDENCE.find((status) => counted.includes(status)) ?? counted[0] ?? "created";
  }

  set status(status: string) {
    this.#status = status;
  }

  job(name: string, options: JobOptions = {}): Job {
    const job = new Job(this, name, options);
    this.jobs.push(job);
    return job;
  }

  /** Adds a trigger job, and returns the child pipeline that it started. */
  bridge(name: string, options: JobOptions = {}): Pipeline {
    const { pullRequest, head: sha, project } = this;
    const child = new Pipeline(pullRequest, { sha, project, source: "parent_pipeline" }, this);
    this.job(name, options).downstream = child;
    return child;
  }
}

export class Job {
  readonly pipeline: Pipeline;
  readonly id: number;
  readonly name: string;
  readonly stage: string;
  readonly allowFailure: boolean;
  readonly app: string | undefined;
  readonly createdAt: string;
  status = "created";
  description: string | undefined;
  trace: string;
  artifacts: Record<string, string> | undefined;
  finishedAt: string | undefined;
  erasedAt: string | undefined;
  downstream: Pipeline | undefined;

  constructor(pipeline: Pipeline, name: string, options: JobOptions) {
    const { world } = pipeline.project;
    this.pipeline = pipeline;
    this.id = world.nextId();
    this.name = name;
    this.app = options.app;
    this.stage = options.stage ?? (this.app === undefined ? "test" : "external");
    this.allowFailure = options.allowFailure ?? false;
    this.description = options.description;
    this.trace = options.trace ?? "";
    this.artifacts = options.artifacts;
    this.createdAt = world.timestamp();
    this.complete(options.conclusion === null ? "running" : options.conclusion ?? options.status);
  }

  get url(): string {
    return `${this.pipeline.project.url}/-/jobs/${this.id}`;
  }

  get isRunning(): boolean {
    return this.status === "running";
  }

  start(): this {
    return this.complete("running");
  }

  complete(status = "success"): this {
    this.status = FROM_CHECK_RUN[status] ?? status;
    const isOver = ["success", "failed", "canceled"].includes(this.status);
    this.finishedAt = isOver ? this.pipeline.project.world.timestamp() : undefined;
    return this;
  }

  /** Erases the log and the artifacts. */
  expire(): this {
    this.erasedAt = this.pipeline.project.world.timestamp();
    this.trace = "";
    this.artifacts = undefined;
    return this;
  }
}
