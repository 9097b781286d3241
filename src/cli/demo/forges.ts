import type { ForgeName } from "../../app/init.ts";
import type { Clock } from "../../lib/clock.ts";
import { type Files, startGitLab, startSandbox } from "../../sandbox/mod.ts";

export interface Account {
  login: string;
}

export interface DemoThread {
  id: string;
  isResolved: boolean;
  comments: { author: Account; body: string }[];
  reply(actor: Account, body: string): unknown;
  resolve(actor: Account): void;
}

export interface DemoPull {
  url: string;
  head: string;
  threads: DemoThread[];
  comment(actor: Account, body: string): unknown;
  review(actor: Account, options: { body?: string; state?: "APPROVED" | "CHANGES_REQUESTED" }): unknown;
  thread(actor: Account, options: { path: string; line: number; body: string }): DemoThread;
  push(files: Files, message: string): unknown;
  check(name: string, options: { app: string }): unknown;
}

export interface DemoRepository {
  grant(account: Account, role: "write"): void;
  read(revision: string, path: string): string | undefined;
  clone(dir: string, branch: string): void;
  openPullRequest(
    options: { author: Account; number?: number; title?: string; branch?: string; files?: Files },
  ): DemoPull;
}

interface DemoEvent {
  actor: Account;
  thread?: DemoThread;
  /** Who was asked for a review. */
  reviewer?: Account;
}

/** The part of the sandbox's `Script` that the demo uses. */
interface DemoScript {
  on: string[];
  when?(event: DemoEvent): boolean;
  act?(pull: DemoPull, waking: { event: DemoEvent }): void;
  check?: string;
  pausedBy?: string;
  resumedBy?: string;
  calledBy?: string;
}

/** What the demo uses of either sandbox. */
export interface Sandbox<Member extends Account = Account> {
  host: string;
  notifications: number;
  writes: unknown[];
  user(login: string): Member;
  bot(login: string): Account;
  token(account: Account): string;
  repository(path: string, options: { files: Files }): DemoRepository;
  reviewer(account: Account, script: DemoScript): {
    wakings: { tip: string | undefined; comments: string[] }[];
  };
  close(): Promise<void>;
}

/** Where the demo differs between the forges. */
export interface DemoForge {
  name: string;
  noun: string;
  planFile: string;
  hostVariable: string;
  tokenVariable: string;
  /** How to sign in to the real forge. */
  signIn: string;
  /** The login of the forge's own review bot. */
  ownBot: string;
  suggestionFence: string;
  pushEvent: string;
  replyEvent: string;
  /** The event that asks the forge's own bot for a review. */
  requestEvent: string;
  /** Posts the text with which a bot ends a review. */
  summarize(pull: DemoPull, bot: Account, body: string): unknown;
  start(options: { clock?: Clock }): Promise<Sandbox>;
}

export const FORGES: Record<ForgeName, DemoForge> = {
  github: {
    name: "GitHub",
    noun: "pull request",
    planFile: "plans/pr-123.yaml",
    hostVariable: "GH_HOST",
    tokenVariable: "GH_ENTERPRISE_TOKEN",
    signIn: "set GH_TOKEN or log in with gh",
    ownBot: "copilot-pull-request-reviewer",
    suggestionFence: "suggestion",
    pushEvent: "pull_request.synchronize",
    replyEvent: "pull_request_review_comment.created",
    requestEvent: "pull_request.review_requested",
    summarize: (pull, bot, body) => pull.review(bot, { body }),
    start: startSandbox,
  },
  gitlab: {
    name: "GitLab",
    noun: "merge request",
    planFile: "plans/mr-123.yaml",
    hostVariable: "GITLAB_HOST",
    tokenVariable: "GITLAB_TOKEN",
    signIn: "set GITLAB_TOKEN or log in with glab",
    ownBot: "GitLabDuo",
    suggestionFence: "suggestion:-0+0",
    pushEvent: "merge_request.update.push",
    replyEvent: "note.create",
    requestEvent: "duo.review",
    summarize: (pull, bot, body) => pull.comment(bot, body),
    start: startGitLab,
  },
};
