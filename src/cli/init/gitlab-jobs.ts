import { PLAN_JOB } from "../../app/init.ts";
import { checkedPackage, installLines, TOKEN_VARIABLE } from "./package.ts";

const URL = '"$CI_MERGE_REQUEST_PROJECT_URL/-/merge_requests/$CI_MERGE_REQUEST_IID"';
const PLAN = "plans/mr-$CI_MERGE_REQUEST_IID.yaml";
const FOR_MERGE_REQUESTS =
  '$CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_EVENT_TYPE != "merge_train"';
// `inherit` keeps a project's `before_script`, cache and services away from the token.
const STANDALONE = `\
  stage: test # any stage of yours will do
  image: node:22
  inherit:
    default: [tags]`;
const JOB_TOKEN_LINES = [
  `# A private copy is fetched with ${TOKEN_VARIABLE}, or on this GitLab with the job's own token.`,
  "# Limit that variable to the environments threadplan*, or jobs that run a merge request's code get it too.",
  'if [[ $THREADPLAN_PACKAGE == "git+$CI_SERVER_URL/"* ]]; then',
  `  export ${TOKEN_VARIABLE}="\${${TOKEN_VARIABLE}:-$CI_JOB_TOKEN}"`,
  "fi",
];

/** The job that plans each merge request. Without `spec` it installs what a CI/CD variable names. */
export function planJob(spec: string | undefined): string {
  return `# Plans the answers to a merge request's review. Take the plan with: threadplan plan --from artifact
# The job only reads, so it wakes nothing. It never checks out or runs the merge request's code.
#
# It needs the CI/CD variable GITLAB_TOKEN: an access token with the role Reporter and the scope read_api.
# Mask it, limit it to the environment ${PLAN_JOB}, and do not protect it: merge requests would not get it.
# Keep the job's name, by which the plan is found.
${PLAN_JOB}:
${STANDALONE}
  needs: []
  rules:
    # A pipeline that runs in a fork is skipped, since it has none of this project's variables.
    - if: ${FOR_MERGE_REQUESTS} && $CI_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
  allow_failure: true
  interruptible: true
  timeout: 20 minutes
  environment: { name: ${PLAN_JOB}, action: prepare } # for the variable; nothing is deployed
${installing(spec)}
  script:
    - threadplan plan ${URL} --wait --from head
    - mkdir -p "$CI_PROJECT_DIR/plans"
    - cp "${PLAN}" "$CI_PROJECT_DIR/plans/"
  artifacts:
    name: threadplan-mr-$CI_MERGE_REQUEST_IID
    paths: ["${PLAN}"]
    expire_in: 30 days
`;
}

/** The unattended jobs. The one that runs the merge request's code gets no token, and the one that writes runs none. */
export function findingsJobs(spec: string | undefined): string {
  const rules = `\
  rules:
    - if: ${FOR_MERGE_REQUESTS} && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID`;
  return `# Gives each finding of your own reviewer one thread, and keeps it true from push to push. Nobody confirms.
# No note starts a pipeline, so it cannot wake itself. A merge request from a fork is skipped.
#
# It needs two CI/CD variables, limited to the environment threadplan-findings and not protected:
#   GITLAB_TOKEN        masked: an access token with the role Developer and the scope api
#   THREADPLAN_ACCOUNT  the username of that token's account
# Whoever can push a branch here can change these jobs, and so use that token.

# Runs the merge request's code. Give it no environment and no secret.
threadplan-analyse:
${STANDALONE}
  needs: []
${rules}
  interruptible: true
  timeout: 20 minutes
  variables:
    REPORT: $CI_PROJECT_DIR/threadplan-report.json
  before_script:
    # Line numbers must be the head's, not those of a merged result.
    - git checkout --quiet --detach "\${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
  # REPLACE this script with your own reviewer; this one is ESLint. It writes SARIF, rdjson or review JSON to $REPORT,
  # and fails only if the reviewer itself does. It must report on every file that the merge request changes.
  script:
    - npm ci
    - npm install --no-save @microsoft/eslint-formatter-sarif@3
    - npx --no -- eslint --format @microsoft/eslint-formatter-sarif --output-file "$REPORT" . || [ $? -eq 1 ]
    - test -s "$REPORT" # keep this: without a new report, the next job could find an old one on its runner
  artifacts:
    paths: [threadplan-report.json]
    expire_in: 7 days

# Holds the token that writes. It checks nothing out, and reads the report only as data.
threadplan-findings:
${STANDALONE}
  needs: [threadplan-analyse]
${rules}
  # A newer job waits, so that an apply is never cut short and two never overlap.
  interruptible: false
  resource_group: threadplan-findings-$CI_MERGE_REQUEST_IID
  timeout: 30 minutes
  environment: { name: threadplan-findings, action: prepare } # for the variables; nothing is deployed
${installing(spec, required("THREADPLAN_ACCOUNT", "the username of the token's account"))}
  script:
    - >-
      threadplan plan ${URL}
      --findings "$CI_PROJECT_DIR/threadplan-report.json"
      --findings-commit "\${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
      --scope "$THREADPLAN_ACCOUNT" --as "$THREADPLAN_ACCOUNT"
    - threadplan apply "${PLAN}" --yes
`;
}

/** The lines of `.gitlab-ci.yml` that bring these files in. */
export function includeLines(paths: readonly string[]): string {
  return `include:\n${paths.map((path) => `  - local: ${path}\n`).join("")}`;
}

function installing(spec: string | undefined, ...checks: string[]): string {
  const needsPackage = spec === undefined
    ? [required("THREADPLAN_PACKAGE", "threadplan's git URL or tarball URL")]
    : [];
  return [
    "  variables:",
    "    GIT_STRATEGY: none",
    ...spec === undefined ? [] : [`    THREADPLAN_PACKAGE: "${checkedPackage(spec)}"`],
    "  before_script:",
    ...[...needsPackage, ...checks].map((line) => `    - ${line}`),
    "    # The rest runs in a new folder, away from what an earlier job left on the runner.",
    "    - |",
    ...[...JOB_TOKEN_LINES, ...installLines({ user: "gitlab-ci-token", warning: "Warning: " })]
      .map((line) => `      ${line}`),
  ].join("\n");
}

function required(variable: string, meaning: string): string {
  return `test -n "$${variable}" || { echo "Set the CI/CD variable ${variable} to ${meaning}."; exit 1; }`;
}
