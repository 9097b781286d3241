// Every forge that threadplan knows. To add one:
// 1. Add its entry here, and follow the type checker's errors. It does not find locate/ and app/init.ts, which take an
//    unknown host for GitHub, the choices in cli/syntax.ts, or core/model/noun.ts.
// 2. In a folder beside gitlab/, implement `ForgeAdapter` and declare its `Capabilities`. Name the folder in
//    scripts/check/imports.mjs. A CI language of its own needs a `Dialect` in core/triggers/inventory.ts.
// 3. Give the sandbox that forge, working from its documentation and not from the adapter.
// 4. Add it to tests/support/stage.ts and tests/contract/forges.ts, so that the contract tests run on it.
import type { ForgeAdapter } from "./ports.ts";

interface ForgeEntry {
  label: string;
  publicOrigin: string;
  /** What a pull request is called, the start of its plan's name, and the sign before its number. */
  noun: string;
  short: string;
  sign: string;
  /** What stands between the repository and the number: in a URL, and under `refs/`. */
  route: string;
  refs: string;
  /** Each captures the repository and the number. Where several forges match a path, the lowest rank wins. */
  pullPaths: readonly { rank: number; pattern: RegExp }[];
  /** `pattern` takes only names that can stand in a URL as they are. `form` and `variable` are shown in advice. */
  repository: { pattern: RegExp; form: string; variable: string };
  /** A run of CI. `pattern` captures the repository, the kind of run and its id from a URL's path. */
  run: { noun: "run" | "pipeline"; described: string; route: string; pattern: RegExp };
  /** Called only when the forge is needed, so that offline commands load no adapter. */
  load(): Promise<ForgeAdapter>;
}

export const FORGES = {
  github: {
    label: "GitHub",
    publicOrigin: "https://github.com",
    noun: "pull request",
    short: "pr",
    sign: "#",
    route: "pull",
    refs: "pull",
    pullPaths: [{ rank: 2, pattern: /^\/([^/]+\/[^/]+)\/pull\/(\d+)(?:\/.*)?$/ }],
    repository: { pattern: /^\w[\w-]{0,99}\/(?!\.\.?$)[\w.-]{1,100}$/, form: "OWNER/REPO", variable: "GH_REPO" },
    run: {
      noun: "run",
      described: "workflow run",
      route: "actions/runs",
      pattern: /^\/(.+?)\/actions\/(run)s\/(\d+)(?:\/|$)/,
    },
    load: async () => (await import("./github/forge.ts")).GITHUB,
  },
  gitlab: {
    label: "GitLab",
    publicOrigin: "https://gitlab.com",
    noun: "merge request",
    short: "mr",
    sign: "!",
    route: "-/merge_requests",
    refs: "merge-requests",
    // These rank on either side of GitHub, since a GitLab group may be named `pull` and a GitHub branch `merge_requests`.
    pullPaths: [
      { rank: 1, pattern: /^\/(.+?)\/-\/merge_requests\/(\d+)(?:\.diff|\.patch|\/.*)?$/ },
      { rank: 3, pattern: /^\/(.+?)\/merge_requests\/(\d+)(?:\.diff|\.patch|\/.*)?$/ },
    ],
    repository: {
      // Two or more parts, none of which is `.` or `..`.
      pattern: /^(?!(?:.*\/)?\.\.?(?:\/|$))[\w.][\w.-]{0,254}(?:\/[\w.][\w.-]{0,254})+$/,
      form: "GROUP/PROJECT",
      variable: "GITLAB_REPO",
    },
    run: {
      noun: "pipeline",
      described: "pipeline or a job",
      route: "-/pipelines",
      pattern: /^\/(.+?)(?:\/-)?\/(pipeline|job)s\/(\d+)(?:\/|$)/,
    },
    load: async () => (await import("./gitlab/forge.ts")).GITLAB,
  },
} satisfies Record<string, ForgeEntry>;

export type ForgeName = keyof typeof FORGES;

export const FORGE_NAMES = Object.keys(FORGES) as ForgeName[];

/** Says something of each forge, as in "GitHub or GitLab". */
export function eitherForge(say: (forge: ForgeEntry) => string, names: readonly ForgeName[] = FORGE_NAMES): string {
  return names.map((name) => say(FORGES[name])).join(" or ");
}
