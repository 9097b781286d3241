// A pull request's review as any forge has it, in our words. Every id is a string.

/** An account. `login` never carries `[bot]`, so a person and an app can share one: compare both fields. */
export interface Actor {
  login: string;
  bot: boolean;
}

export type CommentKind =
  | "thread"
  | "comment"
  | "review"
  | "description"
  | "output"
  | "finding"
  | "summary"
  | "metadata";

/** How a remark was set aside on the forge: its review was dismissed, it was hidden, or its words were struck through. */
export const SHELVINGS = ["dismissed", "hidden", "struck"] as const;

export type Shelving = (typeof SHELVINGS)[number];

export interface Comment {
  /** The id that writes take. */
  id: string;
  /** The id that people see, in the comment's URL. It grows with time within one kind. */
  number: string;
  kind: CommentKind;
  url: string;
  /** A deleted account is the person `ghost`. */
  author: Actor;
  body: string;
  /** Whether the body was changed after it was posted. */
  edited: boolean;
  /** Whether the reading identity has given it a thumbs-up. */
  reacted: boolean;
  /** Not everyone may read it, so `body` is a stand-in that changes when the real text does. It is never answered. */
  internal?: true;
  shelved?: Shelving;
  /** For a review body or a thread comment: the commit that it was written about. */
  reviewedSha?: string;
  /** For a check's output: `sha256:...` over all of it, of which the body is only a rendering. */
  fingerprint?: string;
  /** Its separate requests, where it is known to hold several. */
  requests?: Request[];
}

export interface Request {
  /** Short, and the same in every round. */
  id: string;
  claim: string;
  /** PATH:LINE or PATH:START-END, at the reviewed commit. */
  at?: string;
  severity?: string;
  /** Its own part of the body, whole. */
  text?: string;
  /** The URL of the conversation that asks for the same thing. */
  coveredBy?: string;
  /** It comes from a summary, or from what stands beside a list, so a title above it does not say what it asks. */
  general?: true;
  /** It only praises. It is listed all the same, because published markers count the requests of a list. */
  praise?: true;
  /** It is listed as `context`, and nobody is asked to decide it. */
  shelved?: Shelving;
}

export interface LineRange {
  start: number;
  end: number;
}

/** One stretch of a diff, context included. A side is absent where it has no lines. */
export type Hunk = Partial<Record<"old" | "new", LineRange>>;

export interface Thread {
  id: string;
  /** Absent for a discussion of the pull request as a whole. */
  path?: string;
  /** `old` when the thread stands on removed lines, whose numbers belong to the base. */
  side: "old" | "new";
  /** The lines at the reviewed commit. Absent for a thread on a whole file. */
  reviewedLines?: LineRange;
  /** The lines at the head. Absent once the forge cannot place them. */
  currentLines?: LineRange;
  /** A suggestion here counts its lines from the thread's last one, in its fence, instead of taking the thread's. */
  suggestsByFence?: true;
  resolved: boolean;
  /** Absent when the forge does not say, which is how an app often shows. */
  resolvedBy?: Actor;
  /** What the forge says that the reading identity may do in the thread's present state. */
  mayReply: boolean;
  mayTransition: boolean;
  /** Published comments only, oldest first. Never empty. */
  comments: Comment[];
}

export interface Repository {
  id: string;
  /** `owner/name`. */
  name: string;
  cloneUrl: string;
}

export interface Pull {
  id: string;
  url: string;
  number: number;
  state: "open" | "closed" | "merged";
  title: string;
  body: string;
  author: Actor;
  draft: boolean;
  locked: boolean;
  autoMerge: boolean;
  repository: Repository;
  /** Absent once a fork is deleted. */
  headRepository?: Repository;
  headRef: string;
  /** The tip of the head branch. The pull request's own head field lags a push, so it is only the fallback. */
  tipSha: string;
  /** The branch's real tip, where `tipSha` has been moved back past commits that change only the plan. */
  branchSha?: string;
  /** The head as the pull request reports it, which is what a woken bot would review. */
  reportedSha: string;
  baseRef: string;
  /** The tip of the base branch. */
  baseSha: string;
  defaultRef: string;
  defaultSha: string;
  labels: string[];
  /** Who is assigned to review, where that lasts after the review is given. */
  reviewers?: Actor[];
  /** Undefined while the forge has not worked it out. */
  conflicts?: boolean;
}

/** The reading identity's unpublished review. */
export interface Draft {
  id: string;
  body: string;
  comments: { id: string; body: string }[];
  /** Set where an app owns the draft, so that no person can open it: the command that discards it. */
  discardCommand?: string;
}

/** One unpublished comment of the reading identity, on a forge where no review holds them. */
export interface DraftNote {
  id: string;
  body: string;
  /** The thread that it answers. */
  thread?: string;
  /** Whether publishing it resolves that thread. */
  resolves: boolean;
}

export interface Review {
  pull: Pull;
  viewer: Actor;
  threads: Thread[];
  /** General comments, oldest first. */
  comments: Comment[];
  /** Submitted reviews that have a body, dismissed ones too, oldest first. */
  reviews: Comment[];
  /** The reviews that bots wrote into the description. A session adds them to what the forge's reader returns. */
  described?: Comment[];
  /** Other things that a general comment can answer, such as checks' outputs. They are read apart from the rest. */
  extras?: Comment[];
  draft?: Draft;
}

/** Something that the token may not read, or that this host does not have. */
export interface Unavailable {
  unavailable: string;
}

/** What the forge's settings, as opposed to the repository's files, say about automation. Each has what it has. */
export interface AutomationSettings {
  /** The paths of workflows that are switched off. */
  disabledWorkflows?: string[] | Unavailable;
  /** The base branch's rules that ask Copilot for a review. */
  copilotRules?: { onPush: boolean; onDrafts: boolean }[] | Unavailable;
  pipelines?: {
    enabled: boolean;
    /** Unavailable when the file is outside the repository. */
    configPath: string | Unavailable;
    /** Whether a merge request's pipeline runs on its merge with the base. */
    mergedResults: boolean;
  };
  webhooks?: Webhook[] | Unavailable;
  /** Whether a push resolves the threads whose lines it changes. */
  resolvesOutdated?: boolean;
}

export interface Webhook {
  /** The rest of its address often holds a secret, so it is not kept. */
  host: string;
  events: ("comments" | "merge requests" | "pushes" | "reactions")[];
  /** The branches whose pushes it hears. Absent for all. */
  branches?: { wildcard: string } | { regex: string };
  disabled: boolean;
}

/** A reviewer's verdict "changes requested" that still stands. */
export interface ChangeRequest {
  /** Absent where the forge says only that someone asked. */
  by?: Actor;
  url?: string;
}

export interface ReviewRequest {
  id: string;
  reviewer: Actor;
  by: Actor;
  /** The commit that was the head when it was asked, where the timeline shows it. */
  headSha?: string;
}

/** What `to` has that `from` lacks, counted from where the two parted. */
export interface Comparison {
  mergeBase: string;
  /** Every path added, changed or deleted, both names of a rename. Undefined when the whole list cannot be had. */
  paths?: string[];
  /** Oldest first. Undefined when the whole list cannot be had. */
  commits?: { sha: string; message: string }[];
}

export interface Check {
  id: string;
  name: string;
  status: "pending" | "passed" | "failed" | "neutral";
}

/** A file at a commit. `unreadable` (binary, huge, or the commit cannot be had) proves nothing either way. */
export type FileAt = { kind: "text"; text: string } | { kind: "missing" } | { kind: "unreadable"; reason: string };

/** `undetermined`: the forge would not compare the two commits. */
export type Ancestry = "ancestor" | "not-ancestor" | "unknown-commit" | "undetermined";

/** One thread, general comment or review body, together with our replies to it. */
export interface Conversation {
  /** The thread's id, or else the comment's. */
  id: string;
  kind: CommentKind;
  thread?: Thread;
  /** The comment that opened it: `remarks[0]`. */
  opening: Remark;
  /** Every comment, oldest first, ours included. */
  remarks: Remark[];
  /** Our replies, oldest first. */
  replies: OurReply[];
  /** For a thread that we opened, known by author and marker together. */
  finding?: { id?: string; tool: string; rule?: string; fingerprint?: string; posted: OurReply };
  /** The fingerprint of every remark that is feedback. */
  seen: string;
  /** Who has added or changed feedback since our last reply. `nobody` when there is no reply. */
  spokeSince: "nobody" | "bots" | "people";
}

export interface Remark {
  comment: Comment;
  /** The comment's author, with the configured list of bots applied. */
  author: Actor;
  /** Only `feedback` counts in fingerprints. A reply of ours that a person corrected is feedback. */
  role: "feedback" | "ours" | "acknowledgement";
  /** The body's fingerprint, without bot status text and line endings. */
  hash: string;
}

export interface OurReply {
  comment: Comment;
  /** The visible text as it stands now, without the marker. */
  text: string;
  /** The verdicts that it states. An older tool's marker gives alternatives, joined by `|`, or `*` for any. */
  disposition: string;
  /** The conversation that it answered, and the hash of its text as sent. An older tool's marker has neither. */
  seen?: string;
  textHash?: string;
  /** The hash of the comment that it answered, and for a list the id of the request that each verdict is for. */
  bodySha256?: string;
  requestIds?: string[];
  /** The final commit of the plan that published it. */
  finalSha?: string;
  /** For a list: the last reply that its plan had seen. */
  supersedesReplyId?: string;
  /** `foreign`: posted by an older tool, so we cannot tell whether it was corrected. */
  condition: "intact" | "garbled" | "corrected" | "foreign";
  /** The viewer posted it with an older tool, whose marker says nothing of the words. */
  fromOwnOlderTool?: true;
}
