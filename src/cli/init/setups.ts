// What `init` writes for each forge's CI, and what it leaves for the person to do.
import { parseDocument } from "yaml";
import type { ForgeName, Project } from "../../app/init.ts";
import { findingsWorkflow } from "./findings-workflow.ts";
import { findingsJobs, includeLines, planJob } from "./gitlab-jobs.ts";
import { TOKEN_VARIABLE } from "./package.ts";
import { ENTERPRISE_SERVER, HOSTED } from "./platform.ts";
import { GITLAB_SKILL, SKILL } from "./skill.ts";
import { workflow } from "./workflow.ts";

interface Setup {
  /** By path. These are ours, and may be replaced. */
  files: Record<string, string>;
  /** Written only where there is no such file, even with --force. */
  starters: Record<string, string>;
  skill: string;
  /** `written` leaves out the files that differ and were kept. */
  steps(written: readonly string[]): string[];
}

export interface SetupOptions {
  package?: string;
  findings?: boolean;
  enterpriseServer?: boolean;
}

const ROOT_FILE = ".gitlab-ci.yml";
const RELEASE = "Name a release, which the job need not build: `npm run release` in threadplan's checkout makes a tag";
const MERGE = "Commit these files, and merge them into the default branch";

export const SETUPS: Readonly<Record<ForgeName, (options: SetupOptions, project: Project) => Setup | Promise<Setup>>> =
  {
    github: githubSetup,
    gitlab: gitlabSetup,
  };

function githubSetup(options: SetupOptions, project: Project): Setup {
  const { package: spec, findings, enterpriseServer = project.isEnterpriseServer } = options;
  const platform = enterpriseServer ? ENTERPRISE_SERVER : HOSTED;
  const source = `${RELEASE}.\nFor a private copy, add a token that may read it: \`gh secret set ${TOKEN_VARIABLE}\``;
  const server = "The workflow is for Enterprise Server: check that its `runs-on` names your runners.\n" +
    "For github.com, run the same command with --no-enterprise-server";
  const findingsPath = ".github/workflows/threadplan-findings.yml";
  const variable = "Tell the workflow where threadplan comes from, as a git URL or a tarball's URL:\n" +
    "`threadplan init --package URL`, or `gh variable set THREADPLAN_PACKAGE --body URL` (not for forks' runs)";
  return {
    files: {
      ".github/workflows/threadplan.yml": workflow(spec, platform),
      ...findings && { [findingsPath]: findingsWorkflow(spec, platform) },
    },
    starters: {},
    skill: SKILL,
    steps: (written) => [
      ...spec === undefined && written.length > 0 ? [variable] : [],
      ...written.length > 0 ? [source, ...enterpriseServer ? [server] : []] : [],
      ...written.includes(findingsPath) ? [`Put your own reviewer in the step marked REPLACE in ${findingsPath}`] : [],
      MERGE,
      "On a pull request's branch, once its run has ended: `threadplan plan --from artifact`",
    ],
  };
}

async function gitlabSetup({ package: spec, findings }: SetupOptions, project: Project): Promise<Setup> {
  const root = await project.read(ROOT_FILE);
  const findingsPath = ".gitlab/ci/threadplan-findings.yml";
  const files = { ".gitlab/ci/threadplan.yml": planJob(spec), ...findings && { [findingsPath]: findingsJobs(spec) } };
  const variable = "Tell the job where threadplan comes from, as a git URL or a tarball's URL:\n" +
    "`threadplan init --package URL`, or the CI/CD variable THREADPLAN_PACKAGE";
  // A variable for all environments would reach every job, and so the merge request's own code.
  const source = `${RELEASE}.\nFor a private copy on this GitLab, put this project on its job token allowlist.\n` +
    `For one elsewhere, add ${TOKEN_VARIABLE}, masked and not protected, for the environments threadplan*`;
  const token = "Add the CI/CD variable GITLAB_TOKEN, masked and not protected, for the environment threadplan:\n" +
    "an access token with the role Reporter and the scope read_api. CI_JOB_TOKEN cannot read discussions";
  const reviewer = `Put your own reviewer in the script marked REPLACE in ${findingsPath},\n` +
    "and add the two variables that its first lines name";
  return {
    files,
    starters: root === undefined ? { [ROOT_FILE]: includeLines(Object.keys(files)) } : {},
    skill: GITLAB_SKILL,
    steps: (written) => [
      ...root === undefined ? [] : fitting(root, Object.keys(files)),
      ...spec === undefined && written.length > 0 ? [variable] : [],
      ...written.length > 0 ? [source] : [],
      token,
      ...written.includes(findingsPath) ? [reviewer] : [],
      MERGE,
      "On a merge request's branch, once its job has ended: `threadplan plan --from artifact`",
    ],
  };
}

/** What the project's own pipeline needs before our jobs can join it. */
function fitting(root: string, paths: readonly string[]): string[] {
  const live = root.replace(/(^|\s)#.*/g, "");
  const missing = paths.filter((path) => !live.includes(path));
  if (missing.length === 0) return [];
  const document = parseDocument(root, { logLevel: "silent" });
  const lines = includeLines(missing).trimEnd();
  const include = document.has("include")
    ? `Add to the list under \`include\` in ${ROOT_FILE}, which was left as it is:${lines.replace("include:", "")}`
    : `Add to ${ROOT_FILE}, which was left as it is:\n${lines}`;
  const stages = `${ROOT_FILE} has no stage named test: put one of its stages in ${missing.join(" and ")}`;
  // A merge request with two pipelines is judged by its own, which would then hold no test.
  const pipelines = "Make sure that your own jobs run in merge request pipelines, as these do. If they do not,\n" +
    '"Pipelines must succeed" is met by a pipeline that has none of them';
  return [
    include,
    ...document.has("stages") && !/["']test["']/.test(String(document.get("stages"))) ? [stages] : [],
    .../merge_request/i.test(live) ? [] : [pipelines],
  ];
}
