import * as layouts from "../requests/layouts.ts";
import type { BotProfile } from "./profile.ts";
import { READ_ONLY_BOTS, type ReadingProfile } from "./read-only-bots.ts";

// To add a bot:
// 1. Add its entry here; profile.ts explains each field. If its triggers are not documented, use read-only-bots.ts.
//    Leave the other entries' `v1` fields alone, because the fingerprints in posted markers depend on them.
// 2. If one body lists several requests, describe that in ../requests/layouts.ts; scripts/measure/bodies.ts shows how
//    bodies are read. If it can run as a step of a CI job, add it to core/triggers/workflows/tools.ts.
// 3. If a comment asks it for a review, run `npm run schemas`, because the configuration's schema lists such bots.
// 4. Add it to `DEFAULTS` in tests/core/triggers/bots.test.ts, and its layout to tests/core/model/requests.test.ts.
export const BOTS: readonly BotProfile[] = [
  {
    id: "copilot",
    name: "GitHub Copilot",
    only: "github",
    logins: ["copilot-pull-request-reviewer", "copilot"],
    mentions: ["copilot-swe-agent"],
    rereview: { request: "copilot-pull-request-reviewer[bot]" },
    hearsResolutions: true,
    checks: ["copilot-pull-request-reviewer"],
    boilerplate: [/^Pull request overview$/i, /^Reviewed changes$/, /^Add Copilot custom instructions\b.*/],
    findingHeadings: ["Suppressed comments", "Comments suppressed due to low confidence", "Previously missed"],
    layout: layouts.COPILOT,
    // It passes on these messages of CodeQL word for word, a line for each name.
    rule: {
      name: /^(Import of '[\w.]+' is not used|Variable \w+ is not used)\.(?:\nImport of '[\w.]+' is not used\.)*\s*$/,
      subjects: /'[\w.]+'|(?<=^Variable )\w+/g,
    },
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
    notices: [
      { reason: "limit", pattern: /^<!-- This is an auto-generated comment: rate limited by/m, isTakenDown: true },
      { reason: "skip", pattern: /^<!-- This is an auto-generated comment: skip review by/m, isTakenDown: true },
      { reason: "error", pattern: /^<!-- This is an auto-generated comment: failure by/m, isTakenDown: true },
      { reason: "pause", pattern: /^<!-- This is an auto-generated comment: review paused by/m },
      { reason: "error", pattern: /^<!-- This is an auto-generated reply by CodeRabbit -->\s+Request timed out/ },
    ],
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
    rule: {
      signature: /^<summary>🪛 /m,
      linterNote: /^(?:\[\w+\] )?\d+-\d+: (?<message>.+)\n\n(?:.+\n\n)?\((?<code>[A-Z]{1,5}\d{3,4})[,)]/gm,
    },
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
    inDescription: { start: "<!-- greptile_comment -->", end: "<!-- /greptile_comment -->" },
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
    notices: [
      { reason: "skip", pattern: /^To use Codex here, / },
      { reason: "error", pattern: /^Codex Review: Something went wrong/ },
    ],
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
    rule: { name: /^\s*## (?:CodeQL \/ )?(.+)/ },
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
    rule: {
      signature: /<!-- __reviewdog__:|reported by \[reviewdog\]/,
      name: /^.{0,20}\*\*\[([^\]\n]+)\]\*\* <(?!sub>)\[?([^\s<>\]]+)(?:\]\([^\s]*\))?> /,
    },
    wakes: {
      push: { trigger: "unknown", evidence: "has commented, and no workflow explains it" },
      workflow: /reviewdog/,
      signature: /<!-- __reviewdog__:|reported by \[reviewdog\]/,
    },
  },
];

/** Every bot whose bodies we know. */
export const READING_PROFILES: readonly ReadingProfile[] = [...BOTS, ...READ_ONLY_BOTS];

// These apply to every bot, because on GitLab the customer chooses a bot's login.
export const BOILERPLATE: readonly RegExp[] = READING_PROFILES.flatMap((bot) => bot.boilerplate ?? []);
export const STATUS_LINES: readonly RegExp[] = BOTS.flatMap((bot) => bot.v1?.statusLines ?? []);
export const ACKNOWLEDGEMENTS: readonly string[] = BOTS.flatMap((bot) => bot.v1?.acknowledgements ?? []);

export function isPauseCommand(body: string): boolean {
  return BOTS.some(({ pause }) => pause === body.trim().toLowerCase());
}
