export type { FaultScope, Lag, RequestInfo, TransportFault } from "./faults.ts";
export type { LoggedRequest } from "./gateway.ts";
export type { Files } from "./git/objects.ts";
export type { Account, TokenPermissions } from "./github/accounts.ts";
export type { Artifact, ArtifactOptions } from "./github/artifacts.ts";
export type { Annotation, CheckOptions, CheckRun } from "./github/checks.ts";
export { type GitHubFault, THROTTLE_SHAPES, type ThrottleShape } from "./github/faults.ts";
export type { PullRequest } from "./github/pull-request.ts";
export type { IssueComment } from "./github/remark.ts";
export type { Repository, Rule } from "./github/repository.ts";
export type { Review } from "./github/review.ts";
export {
  type ReviewerScript,
  Sandbox,
  type SandboxOptions,
  type ScriptedReviewer,
  startSandbox,
  type Waking,
} from "./github/sandbox.ts";
export { DEFAULT_SWITCHES, type Switches } from "./github/switches.ts";
export type { ReviewComment, Thread, ThreadOptions } from "./github/thread.ts";
export type { ReviewRequest } from "./github/timeline.ts";
export type { WebhookEvent } from "./github/world.ts";
export type { Discussion } from "./gitlab/discussion.ts";
export type { MergeRequest } from "./gitlab/merge-request.ts";
export type { Note } from "./gitlab/note.ts";
export type { Job, Pipeline } from "./gitlab/pipeline.ts";
export type { Project } from "./gitlab/project.ts";
export { type GitLabOptions, GitLabSandbox, startGitLab } from "./gitlab/sandbox.ts";
export { GITLAB_SWITCHES, type GitLabSwitches } from "./gitlab/switches.ts";
export type { GitLabEvent, GitLabFault } from "./gitlab/world.ts";
export type { Answer, Clock, SandboxRequest, SandboxResponse } from "./wire.ts";
