// What one simulated run leaves for the checker: the server's log, and what each command was given and gave back.

export interface History {
  forge: "github" | "gitlab";
  /** The account that the user's commands and the person at the keyboard share. A colleague has another. */
  account: string;
  /** The bots that review when they are woken. */
  watchers: string[];
  commands: Command[];
  requests: Request[];
  /** Every change to the pull request since it was opened, in order. */
  changes: Change[];
  read(sha: string, path: string): string | undefined;
  /** The commit with this full or short id, whether it is pushed or not. */
  commit(id: string): { sha: string; parent?: string } | undefined;

  /** Why the user stopped. */
  ending: "finished" | "merged" | "blocked" | "gave up";
  /** How many comments are in the draft review that is left on the server, if one is. */
  draftSize?: number;
}

/** `start`, `end` and every `tick` count on one scale, which orders all that happens. */
export interface Command {
  /** An `edit` changes a verdict by hand. */
  name: "plan" | "decide" | "edit" | "apply";
  account: string;
  start: number;
  end: number;
  /** Changes when the journal is lost, and for a run on another machine. */
  machine: number;
  given?: Plan;
  /** The commands that made `given`, oldest first. A restored plan lacks those that came after it was saved. */
  lineage: Command[];
  flags: Flags;
  /** What `plan` or `decide` wrote, and the keys that `decide` decided. */
  wrote?: Plan;
  keys?: string[];
  report?: Report;
  error?: string;
  wasKilled?: boolean;
  /** When the person answered the prompt. */
  approved?: number;
}

export interface Flags {
  dryRun?: boolean;
  /** The person says no at the prompt. */
  declines?: boolean;
  resume?: boolean;
  lease?: boolean;
  allowPush?: boolean;
  allowMerge?: boolean;
  deleteDuplicates?: string[];
}

export interface Request {
  tick: number;
  /** Milliseconds on the virtual clock. */
  at: number;
  /** How long the server kept it waiting. */
  heldMs: number;
  command: Command;
  isWrite: boolean;
  operations: string[];
  fault?: string;
}

export interface Comment {
  /** The id in its URL, and the id that the API takes. */
  id: string;
  node: string;
  thread?: string;
  /** For a review, which has no place of its own unless it has words. */
  verdict?: string;
  author: string;
  body: string;
  isDraft: boolean;
  /** On GitLab a published draft becomes a new comment. This is the id of that draft. */
  draft?: string;
}

export type Deed =
  | { do: "draft" | "post" | "delete" | "react"; comment: Comment }
  | { do: "edit"; comment: Comment; before: string }
  /** `isAnonymous`: reads do not say who resolved the thread. */
  | { do: "resolve" | "reopen"; thread: string; isAnonymous?: boolean }
  | { do: "push" | "title" | "description" | "state" | "request-review" | "reviewer-state"; value: string }
  | { do: "wake"; event: string; tip?: string; reportedHead: string; title: string; body: string; comments: string[] };

export type Change = Deed & {
  tick: number;
  /** When reads began to show it. */
  shown: number;
  /** The product's request that made it. Absent for a person's or a bot's doing. */
  request?: Request;
};

export interface Plan {
  target: { head_sha: string; final_sha: string };
  policy: { strict?: boolean };
  ledger: Entry[];
  steps: { do: string; entry?: string; bot?: string }[];
  blockers: unknown[];
  snapshot: Observation[];
}

export interface Entry {
  key: string;
  kind: string;
  state: string;
  url: string;
  at?: string;
  finding?: unknown;
  reply?: string;
  actions: Action[];
}

export interface Action {
  verdict: string;
  stale?: string;
  decided_by?: string;
  reason?: string;
  evidence?: Partial<Record<"at" | "quote" | "attest" | "gone" | "from" | "sha" | "suggestion" | "check", string>>[];
  accepted?: { comment?: string; resolved_by?: string };
  given?: { verdict: string };
  set_aside?: string[];
}

export interface Observation {
  entry: string;
  id: string;
  seen: string;
  bot?: boolean;
  internal?: boolean;
  anchor?: string;
  reviewed?: string;
  published?: { id: string; verdict: string; answered?: boolean };
  reopened?: number;
  comments: { id: string; role?: string }[];
}

export interface Report {
  exit_code: number;
  steps: { do: string; entry?: string; bot?: string; status: string; reason?: string }[];
  duplicates: { entry: string; ids: string[] }[];
  notices: string[];
  error?: { code: string; problem: string; details: string[]; next: string };
}

/** A broken promise, or one of the admitted limits met. */
export type Finding = { promise: string; problem: string } | { limit: string };
