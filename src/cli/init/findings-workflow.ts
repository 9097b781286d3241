import { HOSTED, type Platform } from "./platform.ts";
import { expression, installSteps } from "./workflow.ts";

const NUMBER = expression("github.event.pull_request.number");
const HEAD_SHA = expression("github.event.pull_request.head.sha");

/** The unattended workflow. The job that runs the pull request's code cannot write, and the one that writes runs none. */
export function findingsWorkflow(spec: string | undefined, platform: Platform = HOSTED): string {
  return `# Gives each finding of your own reviewer one thread, and keeps it true from push to push. Nobody confirms.
# Only a push or a new pull request starts it, and it makes neither, so it cannot wake itself.
name: threadplan-findings

on:
  pull_request:
    types: [opened, reopened, synchronize]

permissions: {}

# A newer run waits, so that an apply is never cut short and two never overlap.
concurrency:
  group: threadplan-findings-${NUMBER}
  cancel-in-progress: false

jobs:
  # Runs the pull request's code. Give it no write permission and no secret.
  analyse:
    # A fork's pull request is skipped: its token is read-only, so nothing could be published.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ${platform.runner}
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - ${platform.checkout}
        with:
          ref: ${HEAD_SHA} # line numbers must be the head's, not the merge's
          persist-credentials: false

      # REPLACE this step with your own reviewer. It writes SARIF, rdjson or review JSON to $REPORT,
      # and fails only if the reviewer itself does. It must report on every file that the pull request changes.
      - name: Analyse (ESLint, as an example)
        env:
          REPORT: ${expression("runner.temp")}/report.json
        run: |
          npm ci
          npm install --no-save @microsoft/eslint-formatter-sarif@3
          npx --no -- eslint --format @microsoft/eslint-formatter-sarif --output-file "$REPORT" . || [ $? -eq 1 ]

      - ${platform.upload}
          name: threadplan-findings
          path: ${expression("runner.temp")}/report.json
          if-no-files-found: error
          retention-days: 7

  # Holds the write token. It checks nothing out, and reads the report only as data.
  publish:
    needs: analyse
    runs-on: ${platform.runner}
    timeout-minutes: 30
    permissions:
      actions: read # which workflows are enabled, and their runs
      checks: read
      contents: write # GitHub asks for this to resolve a thread
      pull-requests: write
      statuses: read
    steps:
${installSteps(spec, platform)}
      # Outside the working folder, so that no file in the artifact is taken for a plan.
      - ${platform.download}
        with:
          name: threadplan-findings
          path: ${expression("runner.temp")}/findings

      - name: Plan and apply
        env:
          GITHUB_TOKEN: ${expression("github.token")}
          PR_URL: ${expression("github.server_url")}/${expression("github.repository")}/pull/${NUMBER}
          HEAD_SHA: ${HEAD_SHA}
          REPORT: ${expression("runner.temp")}/findings/report.json
          PLAN: plans/pr-${NUMBER}.yaml
        run: |
          threadplan plan "$PR_URL" --findings "$REPORT" --findings-commit "$HEAD_SHA" \\
            --scope "github-actions[bot]" --as "github-actions[bot]"
          threadplan apply "$PLAN" --yes
`;
}
