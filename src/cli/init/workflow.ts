import { ThreadplanError } from "../../errors.ts";

const REST = "[\\w.~+@/#%:-]+";
const HOST = "[\\w.-]+(:\\d+)?";
/** No form holds a quote, a space, `$` or a password. A bare name is left out, since anyone may register it. */
const PACKAGE_FORMS = [
  `(git\\+)?https://${HOST}/${REST}`,
  `git\\+ssh://(\\w+@)?[\\w.-]+(:\\d+)?[/:][\\w.~+/#-]+`,
  `git\\+file:///${REST}`,
  `github:[\\w.-]+/[\\w.-]+(#${REST})?`,
  `/${REST}\\.tgz`,
  "@[\\w.-]+/[\\w.-]+@\\d[\\w.+-]*",
].map((form) => new RegExp(`^${form}$`));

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
          THREADPLAN_PACKAGE: ${spec === undefined ? expression("vars.THREADPLAN_PACKAGE") : `"${checked(spec)}"`}
        run: |
${spec === undefined ? REQUIRE_VARIABLE : ""}\
          cd "$(mktemp -d)"
          npm pack -- "$THREADPLAN_PACKAGE"
          npm install --global --ignore-scripts ./*.tgz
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

function checked(spec: string): string {
  if (PACKAGE_FORMS.some((form) => form.test(spec))) return spec;
  // The value is not shown, because it can hold a password.
  throw new ThreadplanError("usage", {
    problem: "--package does not name a source that is safe to put in a workflow",
    details: [
      "It takes git+https://HOST/PATH#REF, git+ssh://…, github:OWNER/REPO#REF, a tarball's https URL,",
      "@SCOPE/NAME@VERSION, or on your own runner git+file:///PATH or /PATH.tgz; never a password or a query.",
      "A bare name is refused: on a public registry, `threadplan` may be someone else's.",
    ],
    next: "run it as in `threadplan init --package git+https://github.com/acme/threadplan.git#v0.1.0`",
  });
}
