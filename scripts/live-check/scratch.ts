// What the check needs of a scratch repository on either forge.
import type { PullAddress } from "../../src/forge/address.ts";
import type { Session } from "./api.ts";

export const BRANCH_PREFIX = "threadplan-live-check-";
export const MOST_COMMITS = 10;
export const FILE = "threadplan-live-check.txt";
export const CONTENT = "one\ntwo\nthree\n";
export const TITLE = "threadplan live check";

export interface Survey {
  /** As the forge spells it now, which after a rename is not what was typed. */
  name: string;
  /** Of the default branch. Counting stops past `MOST_COMMITS`. */
  commits: number;
  /** The source branches of the newest pull requests, closed ones too. */
  pullBranches: string[];
}

export interface Delivery {
  id: string;
  name: string;
}

export interface ThreadState {
  isResolved: boolean;
  bodies: string[];
}

export interface Scratch {
  readonly session: Session;
  /** The token, so that it can be kept out of the output. */
  readonly secret: string;
  readonly branch: string;
  /** The number is 0 until `open` has finished. */
  readonly address: PullAddress;
  /** The commit at which the branch started, and the one that it is at. */
  readonly base: string;
  readonly head: string;
  /** The name of the delivery that a general comment causes. */
  readonly commentEvent: string;

  survey(): Promise<Survey>;
  open(): Promise<void>;
  /** Each finds out for itself whether there is anything to do, since an unanswered write may have happened. */
  cleanups(): [what: string, act: () => Promise<unknown>][];
  /** Clears away what one probe could leave in the way of the next. */
  reset(): Promise<void>;

  comment(body: string): Promise<void>;
  comments(): Promise<string[]>;
  /** Returns the id of the new thread. */
  thread(body: string): Promise<string>;
  reply(thread: string, body: string): Promise<void>;
  resolve(thread: string): Promise<void>;
  readThread(thread: string): Promise<ThreadState | undefined>;
  /** Adds a commit to the branch. */
  push(files: Record<string, string>): Promise<void>;
  branchTip(): Promise<string | undefined>;
  /** Makes a commit for the lease to point at. */
  leaseCommit(): Promise<string>;
  /** An empty id stands for no ref. Returns the forge's words if it refused. */
  swapLease(expected: string, sha: string): Promise<string | undefined>;
  leaseTip(): Promise<string>;
  /** The deliveries of a webhook that hears every event. Throws, with what to set up, if there is none. */
  deliveries(): Promise<Delivery[]>;
}

/** Why this does not look like a repository that exists to be written all over. */
export function doubtsAbout({ name, commits, pullBranches }: Survey): string[] {
  const foreign = pullBranches.find((branch) => !branch.startsWith(BRANCH_PREFIX));
  return [
    !/(^|[-_.])scratch([-_.\d]|$)/i.test(name.split("/").at(-1)!) && 'its name does not have the word "scratch"',
    commits > MOST_COMMITS && `it has more than ${MOST_COMMITS} commits`,
    foreign !== undefined && `it has a pull request that this check did not make, from ${foreign}`,
  ].filter((doubt) => typeof doubt === "string");
}
