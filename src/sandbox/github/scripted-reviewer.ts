import type { Account } from "./accounts.ts";
import type { CheckRun } from "./checks.ts";
import type { PullRequest } from "./pull-request.ts";
import type { Thread } from "./thread.ts";
import type { WebhookEvent, World } from "./world.ts";

export interface ReviewerScript {
  /** Events with their action (`pull_request.synchronize`), or without it for every action (`issue_comment`). */
  on: string[];
  when?(event: WebhookEvent): boolean;
  /** Time on the sandbox's clock between waking and acting. Without it the bot acts as the request ends. */
  delayMs?: number;
  act?(pull: PullRequest, waking: Waking): void;
  /** A check run of this name is in progress from waking, and succeeds after `act` unless that completed it. */
  check?: string;
  /** Texts that count anywhere in a new general comment. A pause covers one pull request. */
  pausedBy?: string;
  resumedBy?: string;
  /** Wakes the bot even while it is paused. */
  calledBy?: string;
}

/** The pull request at the instant at which the write behind `event` was accepted. */
export interface Waking {
  event: WebhookEvent;
  pullRequest: PullRequest;
  at: number;
  /** The real tip of the head branch, and the head that the API reports, which can lag. */
  tip: string | undefined;
  reportedHead: string;
  title: string;
  body: string;
  /** The bodies of all published thread comments, general comments and reviews, whether or not reads lag. */
  comments: string[];
  resolved: Thread[];
  check?: CheckRun;
}

/** A review bot that follows a script. Its own writes never wake it. */
export class ScriptedReviewer {
  readonly wakings: Waking[] = [];
  readonly #world: World;
  readonly #account: Account;
  readonly #script: ReviewerScript;
  readonly #paused = new Set<PullRequest>();

  constructor(world: World, account: Account, script: ReviewerScript) {
    this.#world = world;
    this.#account = account;
    this.#script = script;
    world.events.witnesses.add((event) => this.#witness(event));
    world.events.listeners.add((event) => {
      for (const waking of this.wakings.filter((waking) => waking.event === event)) this.#start(waking);
    });
  }

  isPaused(pull: PullRequest): boolean {
    return this.#paused.has(pull);
  }

  #witness(event: WebhookEvent): void {
    if (event.actor === this.#account) return;
    for (const pull of pullRequestsOf(event)) {
      if (this.#hear(event, pull)) this.wakings.push(observe(event, pull));
    }
  }

  /** Obeys a command, and says whether the event wakes the bot. */
  #hear(event: WebhookEvent, pull: PullRequest): boolean {
    const { on, when, pausedBy, resumedBy, calledBy } = this.#script;
    const says = (command: string | undefined): boolean =>
      command !== undefined && event.name === "issue_comment.created" && !!event.subject?.body.includes(command);
    if (says(pausedBy)) {
      this.#paused.add(pull);
      return false;
    }
    if (says(resumedBy)) return this.#paused.delete(pull) && this.#world.switches.resumeWakesBot;
    if (says(calledBy)) return true;
    const isSubscribed = on.some((name) => event.name === name || event.name.startsWith(`${name}.`));
    return isSubscribed && !this.isPaused(pull) && (when?.(event) ?? true);
  }

  #start(waking: Waking): void {
    const { check, delayMs, act } = this.#script;
    const { pullRequest: pull, tip: sha } = waking;
    if (check) waking.check = pull.check(check, { app: this.#account.login, status: "in_progress", sha });
    const finish = (): void => {
      act?.(pull, waking);
      if (waking.check?.status === "in_progress") waking.check.complete();
    };
    if (delayMs === undefined) finish();
    else this.#world.timers.add(delayMs, finish);
  }
}

/** A push names no pull request, so it concerns those that are open on its branch. */
function pullRequestsOf({ pullRequest, repository, ref = "" }: WebhookEvent): PullRequest[] {
  return pullRequest ? [pullRequest] : repository.pullRequestsFrom(ref);
}

function observe(event: WebhookEvent, pull: PullRequest): Waking {
  const reviews = pull.reviews.filter(({ state, body }) => state !== "PENDING" && body !== "");
  const remarks = [...pull.threads.flatMap((thread) => thread.comments), ...pull.comments, ...reviews];
  return {
    event,
    pullRequest: pull,
    at: pull.world.clock.now(),
    tip: pull.headRepository.tip(pull.branch),
    reportedHead: pull.reportedHead,
    title: pull.title,
    body: pull.body,
    comments: remarks.map(({ body }) => body),
    resolved: pull.threads.filter((thread) => thread.isResolved),
  };
}
