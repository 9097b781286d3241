// GitLab's shapes, as far as we read them. What an older server leaves out is optional.

export const DISCUSSION_ID = /^[0-9a-f]{40}$/;

export interface WireUser {
  id: number;
  username: string;
  /** Never on a note's author. */
  bot?: boolean;
}

export interface WireProject {
  id: number;
  path_with_namespace: string;
  default_branch?: string | null;
  permissions?: Record<string, { access_level: number } | null>;
}

export interface DiffRefs {
  base_sha: string;
  start_sha: string;
  head_sha: string;
}

export interface WireMergeRequest {
  id: number;
  iid: number;
  state: string;
  title: string;
  description: string | null;
  author: WireUser | null;
  reviewers?: WireUser[] | null;
  draft?: boolean;
  work_in_progress?: boolean;
  discussion_locked: boolean | null;
  merge_when_pipeline_succeeds?: boolean;
  source_project_id: number | null;
  source_branch: string;
  target_branch: string;
  sha: string | null;
  diff_refs?: Partial<DiffRefs> | null;
  labels: string[];
  has_conflicts?: boolean;
  detailed_merge_status?: string;
  merge_status?: string;
}

export interface WireReviewer {
  user: WireUser;
  state: string;
}

interface WireLine {
  old_line?: number | null;
  new_line?: number | null;
}

export interface WirePosition extends DiffRefs, WireLine {
  old_path: string | null;
  new_path: string | null;
  line_range?: { start?: WireLine; end?: WireLine } | null;
}

export interface WireNote {
  id: number;
  body: string;
  author: WireUser | null;
  created_at: string;
  updated_at: string;
  system: boolean;
  internal?: boolean;
  confidential?: boolean | null;
  resolvable: boolean;
  resolved?: boolean;
  resolved_by?: WireUser | null;
  position?: WirePosition | null;
}

export interface WireDiscussion {
  id: string;
  notes: WireNote[];
}

export interface WireVersion {
  id: number;
  head_commit_sha: string;
  created_at: string;
}

export interface WireCommit {
  id: string;
  parent_ids: string[];
}

export interface WireDiff {
  old_path: string;
  new_path: string;
  deleted_file: boolean;
  /** Empty for a binary or very large file. */
  diff?: string | null;
  too_large?: boolean;
  collapsed?: boolean;
}

export interface WireComparison {
  commits: { id: string; message: string }[];
  diffs: WireDiff[];
  /** The diffs are incomplete. */
  compare_timeout?: boolean;
}
