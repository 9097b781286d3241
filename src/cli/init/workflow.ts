import { checkedPackage, INSTALL_LINES } from "./package.ts";

const NUMBER = expression("github.event.pull_request.number || inputs.number");

/**
 * The workflow that plans each pull request. Without `spec` it installs what a repository variable names.
 * It listens to `pull_request`, because public repositories refuse `pull_request_target` by default.
 */
export function workflow(spec: string | undefined): string {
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
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
${installSteps(spec)}
      - name: Plan, once the review bots have finished
        env:
          GITHUB_TOKEN: ${expression("github.token")}
          PR_URL: ${expression("github.server_url")}/${expression("github.repository")}/pull/${NUMBER}
        run: threadplan plan "$PR_URL" --wait --from head

      - uses: actions/upload-artifact@v6
        with:
          name: threadplan-pr-${NUMBER}
          path: plans/pr-${NUMBER}.yaml
          if-no-files-found: error
          overwrite: true
          retention-days: 30
`;
}

export function installSteps(spec: string | undefined): string {
  return `\
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          package-manager-cache: false

      - name: Install threadplan
        env:
          THREADPLAN_PACKAGE: ${
    spec === undefined ? expression("vars.THREADPLAN_PACKAGE") : `"${checkedPackage(spec)}"`
  }
        run: |
${spec === undefined ? REQUIRE_VARIABLE : ""}\
          ${INSTALL_LINES.join("\n          ")}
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
