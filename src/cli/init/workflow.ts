import { checkedPackage, installLines, TOKEN_VARIABLE } from "./package.ts";
import { HOSTED, type Platform } from "./platform.ts";

const NUMBER = expression("github.event.pull_request.number || inputs.number");

/**
 * The workflow that plans each pull request. Without `spec` it installs what a repository variable names.
 * It listens to `pull_request`, because public repositories refuse `pull_request_target` by default.
 */
export function workflow(spec: string | undefined, platform: Platform = HOSTED): string {
  return `# Plans the answers to a pull request's review. Take the plan with: threadplan plan --from artifact
# The job only reads, so it wakes nothing. It never checks out or runs the pull request's code.
name: threadplan

on:
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review]
  workflow_dispatch:
    inputs:
      number:
        description: The pull request's number
        type: number
        required: true

permissions:
  actions: read # which workflows are enabled, and their runs
  checks: read
  contents: read
  pull-requests: read
  statuses: read

concurrency:
  group: threadplan-${NUMBER}
  cancel-in-progress: true

jobs:
  threadplan:
    runs-on: ${platform.runner}
    timeout-minutes: 20
    steps:
${installSteps(spec, platform)}
      - name: Plan, once the review bots have finished
        env:
          GITHUB_TOKEN: ${expression("github.token")}
          PR_URL: ${expression("github.server_url")}/${expression("github.repository")}/pull/${NUMBER}
        run: threadplan plan "$PR_URL" --wait --from head

      - ${platform.upload}
          name: threadplan-pr-${NUMBER}
          path: plans/pr-${NUMBER}.yaml
          if-no-files-found: error
          retention-days: 30
`;
}

export function installSteps(spec: string | undefined, platform: Platform): string {
  return `\
      - ${platform.setupNode}
          node-version: 22

      - name: Install threadplan
        env:
          THREADPLAN_PACKAGE: ${
    spec === undefined ? expression("vars.THREADPLAN_PACKAGE") : `"${checkedPackage(spec)}"`
  }
          ${TOKEN_VARIABLE}: ${expression(`secrets.${TOKEN_VARIABLE}`)} # only for a private copy
        shell: bash
        run: |
${spec === undefined ? REQUIRE_VARIABLE : ""}\
          ${installLines({ user: "x-access-token", warning: "::warning::" }).join("\n          ")}
`;
}

const REQUIRE_VARIABLE = `\
          if [ -z "$THREADPLAN_PACKAGE" ]; then
            echo "::error::Set the repository variable THREADPLAN_PACKAGE to threadplan's git URL or tarball URL." \\
              "A run from a fork gets no variables; for those, use: threadplan init --package URL"
            exit 1
          fi
`;

export function expression(text: string): string {
  return `\${{ ${text} }}`;
}
