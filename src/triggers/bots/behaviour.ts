// What wakes a bot, as data. Each profile in src/review/bots.ts holds one of these.
import type { Trigger } from "../writes.ts";

export interface Verdict {
  trigger: Trigger;
  evidence: string;
}

/** A dotted key of a config file, and what its value does. */
export type Switch = { key: string } & ({ on?: true; off: boolean | string } | { optIn: string } | { filter: Filter });

export type Filter =
  | "drafts"
  | "base-branches"
  | "labels"
  | "title-keywords"
  | "authors"
  | "description-keyword"
  | "base-globs"
  | "head-globs"
  | "author-globs";

/** The verdict that holds unless one of the switches is set. */
export interface Habit extends Verdict {
  switches?: readonly Switch[];
}

export interface ConfigFiles {
  /** The first that exists is the one in force. */
  paths: readonly string[];
  /** `both` where the vendor does not say which branch it reads. */
  from: "head" | "default" | "both";
}

export interface Behaviour {
  push: Habit;
  /** Replaces `push` on a draft. */
  draftPush?: Verdict;
  /** It hears a push only once it is a reviewer. */
  asReviewer?: true;
  /** The domains that receive its webhooks. */
  hosts?: readonly string[];
  /** The base branch's rules decide about pushes. */
  ruleset?: true;
  /** It runs inside a workflow whose text matches this, and that workflow's rows speak for it. */
  workflow?: RegExp;
  config?: ConfigFiles;
  /** Its answers to plain replies. `comments` when general comments count too. */
  chat?: Habit & { comments?: true };
  /** Text that asks for a review, besides the profile's `rereview` command. */
  asks?: RegExp;
  /** What any other mention or command starts. Absent when it has none. */
  mention?: "review" | "agent" | "chat";
  /** The comment that ends the profile's `pause`, and what it writes in its own comment while paused. */
  resume?: { command: string; pausedMarker: string };
  /** Recognises its comments when it has no account of its own. */
  signature?: RegExp;
  /** Listed whenever it is called quiet. */
  assumption?: string;
  /** What differs on a platform. */
  on?: Readonly<Record<string, Partial<Behaviour>>>;
}
