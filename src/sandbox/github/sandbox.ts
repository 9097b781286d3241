import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Faults } from "../faults.ts";
import { Gateway, type Hook, type LoggedRequest } from "../gateway.ts";
import { listen, type Listener } from "../listener.ts";
import type { Answer, Clock, SandboxRequest } from "../wire.ts";
import type { Account, TokenPermissions } from "./accounts.ts";
import type { Storage } from "./artifacts.ts";
import type { GitHubFault } from "./faults.ts";
import { Repository, type RepositoryOptions } from "./repository.ts";
import { type ReviewerScript, ScriptedReviewer } from "./scripted-reviewer.ts";
import { githubService } from "./service.ts";
import type { Switches } from "./switches.ts";
import { type WebhookEvent, World } from "./world.ts";

export interface SandboxOptions {
  clock?: Clock;
  switches?: Partial<Switches>;
  /** Time on the clock that each request takes. */
  latencyMs?: number;
}

/** A GitHub in this process. Call `handle()` directly, or use `startSandbox()` to reach it over HTTP. */
export class Sandbox {
  readonly requests: LoggedRequest[];
  readonly events: WebhookEvent[];
  readonly faults: Faults<GitHubFault>;
  readonly switches: Switches;
  readonly #world: World;
  readonly #gateway: Gateway;
  #listener: Listener | undefined;
  #storageListener: Listener | undefined;

  constructor({ clock = { now: Date.now, sleep }, switches, latencyMs = 0 }: SandboxOptions = {}) {
    this.#world = new World(clock, mkdtempSync(join(tmpdir(), "threadplan-sandbox-")), switches);
    this.#gateway = new Gateway(clock, this.#world.faults, githubService(this.#world));
    this.#gateway.latencyMs = latencyMs;
    this.#gateway.before.add(() => this.tick());
    this.requests = this.#gateway.requests;
    this.events = this.#world.events.all;
    this.faults = this.#world.faults;
    this.switches = this.#world.switches;
  }

  get url(): string {
    return this.#world.url;
  }

  get host(): string {
    return new URL(this.url).host;
  }

  get writes(): LoggedRequest[] {
    return this.requests.filter((request) => request.isWrite);
  }

  /** Each request to the second origin, which serves artifacts. */
  get downloads(): Storage["downloads"] {
    return this.#world.storage.downloads;
  }

  get notifications(): number {
    return this.#world.notifications;
  }

  /** The same login always gives the same account. */
  user(login: string): Account {
    return this.#world.account("User", login);
  }

  bot(slug: string): Account {
    return this.#world.account("Bot", slug.replace(/\[bot\]$/, ""));
  }

  /** A user's token is classic, or fine-grained when it has `permissions`. Those left out are `write`. */
  token(account: Account, permissions?: Partial<TokenPermissions>): string {
    return this.#world.issueToken(account, permissions);
  }

  revoke(token: string): void {
    this.#world.tokens.delete(token);
  }

  repository(nameWithOwner: string, options: RepositoryOptions = {}): Repository {
    return new Repository(this.#world, nameWithOwner, options);
  }

  /** Installs a scripted bot on every repository. Its `wakings` record what it could see each time it woke. */
  reviewer(account: Account, script: ReviewerScript): ScriptedReviewer {
    return new ScriptedReviewer(this.#world, account, script);
  }

  /** Runs `action` before the first request that arrives once `delayMs` have passed on the clock. */
  schedule(delayMs: number, action: () => unknown): void {
    this.#world.timers.add(delayMs, action);
  }

  /** Runs the scheduled actions and delayed bots that are due, without waiting for a request. */
  tick(): Promise<void> {
    return this.#world.timers.runDue();
  }

  /** Calls `listener` once the request that caused an event is over. Returns a function that unsubscribes. */
  onEvent(listener: (event: WebhookEvent) => void): () => void {
    return subscribe(this.#world.events.listeners, listener);
  }

  /** Awaits `hook` before each request takes effect. */
  before(hook: Hook): () => void {
    return subscribe(this.#gateway.before, hook);
  }

  /** Awaits `hook` after each request took effect and before its response leaves. */
  after(hook: Hook): () => void {
    return subscribe(this.#gateway.after, hook);
  }

  handle(request: SandboxRequest): Promise<Answer> {
    return this.#gateway.handle(request);
  }

  /** Lands every write that a `late` fault still holds back. */
  settle(): Promise<void> {
    return this.#gateway.settle();
  }

  async listen(): Promise<this> {
    this.#listener = await listen((request) => this.handle(request));
    this.#world.url = `http://${this.#listener.host}`;
    this.#storageListener = await listen((request) => Promise.resolve(this.#world.storage.handle(request)));
    this.#world.storage.url = `http://${this.#storageListener.host}`;
    return this;
  }

  /** Stops listening and removes the repositories. Rethrows the first exception from a hook or a handler. */
  async close(): Promise<void> {
    await this.#listener?.close();
    await this.#storageListener?.close();
    rmSync(this.#world.dir, { recursive: true, force: true, maxRetries: 3 });
    if (this.#gateway.crashes.length > 0) throw this.#gateway.crashes[0];
  }
}

/** Starts a GitHub on a free loopback port. */
export function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  return new Sandbox(options).listen();
}

function subscribe<T>(set: Set<T>, member: T): () => void {
  set.add(member);
  return () => void set.delete(member);
}
