import { EventLog } from "../events.ts";
import { Faults } from "../faults.ts";
import { Timers } from "../timers.ts";
import type { Clock } from "../wire.ts";
import { type Account, COPILOT, type Token, type TokenPermissions } from "./accounts.ts";
import { Storage } from "./artifacts.ts";
import type { GitHubFault } from "./faults.ts";
import type { PullRequest } from "./pull-request.ts";
import type { Remark } from "./remark.ts";
import type { Repository } from "./repository.ts";
import { DEFAULT_SWITCHES, type Switches } from "./switches.ts";
import type { Thread } from "./thread.ts";

export interface WebhookEvent {
  /** The event and its action, such as `pull_request_review.submitted` or `push`. */
  name: string;
  actor: Account;
  repository: Repository;
  pullRequest?: PullRequest;
  thread?: Thread;
  /** The comment or review. */
  subject?: Remark;
  /** Whose review was requested. */
  reviewer?: Account;
  ref?: string;
  before?: string;
  after?: string;
}

export type Node = Repository | PullRequest | Thread | Remark;

const EVERY_PERMISSION: TokenPermissions = {
  contents: "write",
  pullRequests: "write",
  actions: "write",
  checks: "write",
  metadata: "write",
};

/** Everything that one GitHub knows. */
export class World {
  /** Where the sandbox answers, such as `http://127.0.0.1:8123`. */
  url = "http://127.0.0.1";
  /** One for each submitted review and each general comment: what a subscriber's inbox receives. */
  notifications = 0;
  readonly clock: Clock;
  readonly dir: string;
  readonly switches: Switches;
  readonly faults: Faults<GitHubFault>;
  readonly timers: Timers;
  readonly storage: Storage = new Storage(this);
  readonly events = new EventLog<WebhookEvent>();
  /** By lower-case `owner/name`. */
  readonly repositories = new Map<string, Repository>();
  readonly nodes = new Map<string, Node>();
  readonly tokens = new Map<string, Token>();
  readonly #accounts = new Map<string, Account>();
  // Real ids have outgrown 32 bits.
  #lastId = 5_000_000_000;

  constructor(clock: Clock, dir: string, switches: Partial<Switches> = {}) {
    this.clock = clock;
    this.timers = new Timers(clock);
    this.dir = dir;
    this.switches = { ...DEFAULT_SWITCHES, ...switches };
    this.faults = new Faults(() => clock.now());
  }

  nextId(): number {
    return ++this.#lastId;
  }

  timestamp(ms: number = this.clock.now()): string {
    return new Date(ms).toISOString().replace(/\.\d+Z$/, "Z");
  }

  account(type: Account["type"], login: string): Account {
    const key = `${type} ${login}`;
    const databaseId = type === "Bot" && login === COPILOT.login ? COPILOT.databaseId : 1001 + this.#accounts.size;
    const id = `${type === "Bot" ? "BOT" : "U"}_${databaseId}`;
    const account = this.#accounts.get(key) ?? { type, login, id, databaseId, isDeleted: false };
    this.#accounts.set(key, account);
    return account;
  }

  issueToken(account: Account, permissions?: Partial<TokenPermissions>): string {
    const kind = account.type === "Bot" ? "installation" : permissions ? "fine-grained" : "classic";
    const secret = `sandbox-token-${this.nextId()}`;
    const token: Token = { account, kind, ...EVERY_PERMISSION, ...permissions };
    this.tokens.set(secret, kind === "fine-grained" ? { ...token, checks: "none" } : token);
    return secret;
  }
}
