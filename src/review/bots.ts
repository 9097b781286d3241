import type { Behaviour } from "../triggers/bots/behaviour.ts";
import type { Actor } from "./model.ts";
import * as layouts from "./requests/layouts.ts";

export interface BotProfile {
  id: string;
  name: string;
  /** The one platform that has it. */
  only?: string;
  /** Its accounts, in lower case and without `[bot]`. A tool that posts under someone else's token has none. */
  logins: readonly string[];
  /** Handles that wake it after an `@`, besides its logins. */
  mentions?: readonly string[];
  /** Names that wake it after a `/`, wherever they stand. Those that must start a line are quick actions to us. */
  commands?: readonly string[];
  /** Phrases that wake it with no sigil at all. */
  bareWords?: readonly string[];
  /** What version 1 of the fingerprint leaves out. Published markers depend on it: never add to it or change it. */
  v1?: {
    /** Whole lines that it adds to, or swaps in, its own comments. */
    statusLines: readonly RegExp[];
    /** Whole lines that mark a follow-up as asking for nothing. */
    acknowledgements: readonly string[];
  };
  /** Text that says nothing about the code. Matched against each line once its markup is gone. */
  boilerplate?: readonly RegExp[];
  /** Headings of findings that have no thread, and are easily missed in a collapsed block. */
  findingHeadings?: readonly string[];
  /** Where its bodies hold findings, and which of them hold none. */
  layout?: layouts.Layout;
  /** How to ask it for a review: the exact reviewer login for the API, or the exact comment. */
  rereview?: { request: string } | { command: string };
  /** The exact comment that stops its automatic reviews. */
  pause?: string;
  /** The names of its check runs or statuses. */
  checks?: readonly string[];
  wakes: Behaviour;
}

export const BOTS: readonly BotProfile[] = [
  {
    id: "copilot",
    name: "GitHub Copilot",
    only: "github",
    logins: ["copilot-pull-request-reviewer", "copilot"],
    mentions: ["copilot-swe-agent"],
    rereview: { request: "copilot-pull-request-reviewer[bot]" },
    boilerplate: [/^Pull request overview$/i, /^Reviewed changes$/, /^Add Copilot custom instructions\b.*/],
    findingHeadings: ["Suppressed comments", "Comments suppressed due to low confidence", "Previously missed"],
    layout: layouts.COPILOT,
    wakes: {
      push: { trigger: "non-triggering", evidence: "no rule asks it to review pushes" },
      ruleset: true,
      mention: "agent",
      assumption: "Copilot reviews a push only where a rule says so; personal settings cannot be read.",
    },
  },
  {
    id: "coderabbit",
    name: "CodeRabbit",
    logins: ["coderabbitai"],
    rereview: { command: "@coderabbitai review" },
    pause: "@coderabbitai pause",
    checks: ["CodeRabbit"],
    v1: {
      statusLines: [
        /^<!-- This is an auto-generated (?:comment|reply) by CodeRabbit -->$/,
        /^✅ Addressed in commits? [0-9a-f]{7,40}(?: to [0-9a-f]{7,40})?$/,
        /^✅ Confirmed as addressed by @[\w.-]+(?:\[bot\])?$/,
      ],
      acknowledgements: ["<!-- <review_comment_addressed> -->", "<!-- <review_comment_withdrawn> -->"],
    },
    boilerplate: [
      /^(?:[^|·]{1,40}[|·] ){1,2}(?:\S{1,2} )?(?:Critical|Major|Minor|Trivial)(?: [|·][^|·]{1,40})?$/,
      /^(?:Potential issue|Refactor suggestion|Nitpick(?: \(assertive\))?|Verification agent)$/,
      /^(?:Addressed in commits? [0-9a-f]{7,40}(?: to [0-9a-f]{7,40})?|Confirmed as addressed by @\S+)$/,
      /^Also applies to: [\d, -]+$/,
    ],
    findingHeadings: ["Outside diff range comments", "Nitpick comments", "Duplicate comments"],
    layout: layouts.CODERABBIT,
    wakes: {
      push: {
        trigger: "triggering",
        evidence: "reviews each push by default",
        switches: [
          { key: "reviews.auto_review.enabled", off: false },
          { key: "reviews.auto_review.auto_incremental_review", on: true, off: false },
          { key: "reviews.auto_review.drafts", filter: "drafts" },
          { key: "reviews.auto_review.base_branches", filter: "base-branches" },
          { key: "reviews.auto_review.labels", filter: "labels" },
          { key: "reviews.auto_review.ignore_title_keywords", filter: "title-keywords" },
          { key: "reviews.auto_review.ignore_usernames", filter: "authors" },
          { key: "reviews.auto_review.description_keyword", filter: "description-keyword" },
        ],
      },
      config: { paths: [".coderabbit.yaml", ".coderabbit.yml"], from: "both" },
      chat: {
        trigger: "triggering",
        evidence: "answers replies by default",
        switches: [{ key: "chat.auto_reply", on: true, off: false }],
      },
      asks: /@coderabbitai\s+(?:full review|resume)\b/,
      mention: "agent",
      resume: {
        command: "@coderabbitai resume",
        pausedMarker: "<!-- This is an auto-generated comment: review paused by coderabbit.ai -->",
      },
      hosts: ["coderabbit.ai"],
      on: { gitlab: { signature: /^<!-- This is an auto-generated (?:comment|reply)\b[^\n>]{0,60} by coderabbit/im } },
    },
  },
  {
    id: "gemini",
    name: "Gemini Code Assist",
    only: "github",
    logins: ["gemini-code-assist"],
    commands: ["gemini"],
    rereview: { command: "/gemini review" },
    boilerplate: [/^(?:Code Review|Summary of Changes)$/],
    layout: layouts.GEMINI,
    wakes: {
      push: { trigger: "non-triggering", evidence: "reviews only on opening and on request" },
      config: { paths: [".gemini/config.yaml"], from: "both" },
      chat: { trigger: "unknown", evidence: "decides for itself whether to answer", comments: true },
      asks: /@gemini-code-assist\s+review\b/,
      mention: "chat",
    },
  },
  {
    id: "bugbot",
    name: "Cursor Bugbot",
    logins: ["cursor"],
    mentions: ["cursoragent", "bugbot"],
    bareWords: ["bugbot run", "cursor review"],
    rereview: { command: "bugbot run" },
    checks: ["Cursor Bugbot"],
    boilerplate: [/^(?:Critical|High|Medium|Low) Severity$/, /^(?:Fix in (?:Cursor|Web)[ •]*)+$/],
    layout: layouts.BUGBOT,
    wakes: {
      push: { trigger: "triggering", evidence: "reviews each push by default" },
      // Its keys are unconfirmed and personal settings override them, so the file only shows that it is installed.
      config: { paths: [".cursor/config/bugbot.yaml"], from: "both" },
      asks: /\bcursor\s+review\b/,
      hosts: ["cursor.com", "cursor.sh"],
      mention: "agent",
    },
  },
  {
    id: "greptile",
    name: "Greptile",
    logins: ["greptile-apps"],
    mentions: ["greptileai", "greptile"],
    rereview: { command: "@greptileai" },
    checks: ["Greptile Review"],
    boilerplate: [/^Edit Code Review Agent Settings\b.*/, /^Greptile (?:Overview|Summary)$/],
    findingHeadings: ["Comments Outside Diff"],
    layout: layouts.GREPTILE,
    wakes: {
      push: {
        trigger: "unknown",
        evidence: "its dashboard may turn on reviews of pushes",
        switches: [
          { key: "skipReview", off: "AUTOMATIC" },
          { key: "triggerOnUpdates", on: true, off: false },
          { key: "autoReview", optIn: "push" },
          { key: "triggerOnDrafts", filter: "drafts" },
        ],
      },
      config: { paths: [".greptile/config.json", "greptile.json"], from: "head" },
      chat: { trigger: "unknown", evidence: "may answer a reply" },
      mention: "review",
      hosts: ["greptile.com"],
      assumption: "No Greptile config in a subfolder turns on reviews of pushes.",
    },
  },
  {
    id: "codex",
    name: "OpenAI Codex",
    logins: ["chatgpt-codex-connector"],
    mentions: ["codex"],
    rereview: { command: "@codex review" },
    boilerplate: [/^Useful\? React with .*/, /^Codex Review$/, /^Reviewed commit: \S+$/],
    layout: layouts.CODEX,
    wakes: {
      push: { trigger: "unknown", evidence: "a hidden setting decides whether it reviews pushes" },
      chat: { trigger: "unknown", evidence: "what it does with a reply is not documented" },
      asks: /@codex\s+security review\b/,
      mention: "agent",
    },
  },
  {
    id: "claude",
    name: "Claude",
    logins: ["claude"],
    rereview: { command: "@claude review" },
    checks: ["Claude Code Review"],
    boilerplate: [/^(?:Important|Nit|Pre-existing)$/],
    layout: layouts.CLAUDE,
    wakes: {
      push: { trigger: "unknown", evidence: "a hidden setting decides whether it reviews pushes" },
      mention: "agent",
    },
  },
  {
    id: "seer",
    name: "Sentry Seer",
    logins: ["seer-by-sentry", "sentry"],
    rereview: { command: "@sentry review" },
    checks: ["Seer Code Review"],
    boilerplate: [/^Severity: [A-Z]+\b.*/, /^Reference ID: .*/, /^Did we get this right\?.*/],
    layout: layouts.SEER,
    wakes: {
      push: { trigger: "triggering", evidence: "reviews each commit" },
      draftPush: { trigger: "non-triggering", evidence: "skips drafts" },
      chat: { trigger: "unknown", evidence: "what it does with a reply is not documented" },
      mention: "chat",
    },
  },
  {
    id: "qodo",
    name: "Qodo",
    logins: ["qodo-code-review", "qodo-free-for-open-source-projects"],
    mentions: ["qodo"],
    commands: ["agentic_review", "qodo"],
    bareWords: ["qodo"],
    rereview: { command: "/agentic_review" },
    boilerplate: [/^Code Review by Qodo$/, /^Suggestion: /, / ?\[[\w ]{1,30}, importance: \d+\]$/],
    layout: layouts.QODO,
    wakes: {
      push: {
        trigger: "unknown",
        evidence: "its portal may turn on reviews of pushes",
        switches: [
          { key: "config.disable_auto_feedback", off: true },
          { key: "github_app.handle_push_trigger", on: true, off: false },
        ],
      },
      config: { paths: [".pr_agent.toml"], from: "both" },
      asks: /^\s*\/(?:review|improve|describe)(?!\S)/,
      mention: "agent",
      hosts: ["qodo.ai", "codium.ai"],
      on: {
        gitlab: {
          push: {
            trigger: "unknown",
            evidence: "its deployment may turn on reviews of pushes",
            switches: [
              { key: "config.disable_auto_feedback", off: true },
              { key: "gitlab.handle_push_trigger", on: true, off: false },
            ],
          },
          signature: /^## PR (?:Reviewer Guide|Code Suggestions)\b|^\*\*Suggestion:\*\*.*\bimportance: \d+\]/m,
        },
      },
    },
  },
  {
    id: "sourcery",
    name: "Sourcery",
    logins: ["sourcery-ai"],
    mentions: ["sourceryai"],
    rereview: { command: "@sourcery-ai review" },
    checks: ["Sourcery review"],
    boilerplate: [/^(?:issue|suggestion|question|nitpick) \([a-z_-]+\): /, /^Help me be more useful!.*/],
    layout: layouts.SOURCERY,
    wakes: {
      push: { trigger: "triggering", evidence: "reviews each push by default" },
      draftPush: { trigger: "unknown", evidence: "skips drafts unless its dashboard says otherwise" },
      chat: { trigger: "triggering", evidence: "answers any reply in its threads" },
      asks: /@sourceryai\s+review\b/,
      hosts: ["sourcery.ai"],
      mention: "chat",
    },
  },
  {
    id: "duo",
    name: "GitLab Duo",
    only: "gitlab",
    logins: ["gitlabduo"],
    rereview: { request: "GitLabDuo" },
    wakes: {
      push: {
        trigger: "unknown",
        evidence: "a hidden setting decides whether it reviews pushes",
        switches: [
          { key: "exclude.target_branches", filter: "base-globs" },
          { key: "exclude.source_branches", filter: "head-globs" },
          { key: "exclude.authors", filter: "author-globs" },
        ],
      },
      asReviewer: true,
      config: { paths: [".gitlab/duo/mr-review-automated-rules.yaml"], from: "default" },
      mention: "chat",
    },
  },
  {
    id: "code-scanning",
    name: "GitHub code scanning",
    only: "github",
    logins: ["github-advanced-security", "github-code-scanning"],
    boilerplate: [/^Show more details$/],
    wakes: {
      push: { trigger: "unknown", evidence: "has commented, and no workflow explains it" },
      workflow: /github\/codeql-action\/(?:analyze|upload-sarif)|\/zizmor-action/,
    },
  },
  {
    id: "reviewdog",
    name: "reviewdog",
    logins: [],
    boilerplate: [/ ?reported by reviewdog(?: 🐶| :dog:)?/],
    layout: layouts.REVIEWDOG,
    wakes: {
      push: { trigger: "unknown", evidence: "has commented, and no workflow explains it" },
      workflow: /reviewdog/,
      signature: /<!-- __reviewdog__:|reported by \[reviewdog\]/,
    },
  },
];

const BOT_SUFFIX = /\[bot\]$/i;

/** A person can own a bot's bare login, so apply `withBotList` first. */
export function profileOf(actor: Actor): BotProfile | undefined {
  return actor.bot ? BOTS.find((bot) => bot.logins.includes(actor.login.toLowerCase())) : undefined;
}

/** Whether the whole text is the command that asks a bot for a review, or pauses it. */
export function isBotCommand(text: string): boolean {
  return BOTS.some(({ rereview, pause }) =>
    [pause, rereview && "command" in rereview && rereview.command].includes(text.trim())
  );
}

/** Marks a listed account as a bot: some bots run under an ordinary account, and on GitLab most do. */
export function withBotList(actor: Actor, bots: readonly string[]): Actor {
  return !actor.bot && isNamed(actor, bots) ? { ...actor, bot: true } : actor;
}

/** `name[bot]` names only the bot. A bare `name` names the person or the bot. */
export function isNamed(actor: Actor, logins: readonly string[]): boolean {
  return logins.some((entry) =>
    sameActor(actor, { login: entry.replace(BOT_SUFFIX, ""), bot: actor.bot || BOT_SUFFIX.test(entry) })
  );
}

export function sameActor(a: Actor, b: Actor): boolean {
  return a.bot === b.bot && identityOf(a) === identityOf(b);
}

/** A forge reports one bot under several logins, depending on where it is asked. */
function identityOf(actor: Actor): string {
  return profileOf(actor)?.logins[0] ?? actor.login.toLowerCase();
}
