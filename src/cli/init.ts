import { join } from "node:path";
import { EXIT, ThreadplanError } from "../errors.ts";
import { readTextFile, replaceFile } from "../files.ts";
import { findClone } from "../repo/git.ts";
import { CONFIG } from "./init/config.ts";
import { findingsWorkflow } from "./init/findings-workflow.ts";
import { SKILL } from "./init/skill.ts";
import { workflow } from "./init/workflow.ts";
import type { Context } from "./output.ts";

interface InitFlags {
  package?: string;
  skill?: boolean;
  findings?: boolean;
  force?: boolean;
}

interface Target {
  path: string;
  text: string;
  present: string | undefined;
}

const WORKFLOW_PATH = ".github/workflows/threadplan.yml";
const FINDINGS_PATH = ".github/workflows/threadplan-findings.yml";

export async function initCommand(flags: InitFlags, context: Context): Promise<number> {
  const { host, out, world } = context;
  const wanted = {
    ".threadplan.yaml": CONFIG,
    [WORKFLOW_PATH]: workflow(flags.package),
    ...flags.findings && { [FINDINGS_PATH]: findingsWorkflow(flags.package) },
    ...flags.skill && { ".claude/skills/threadplan/SKILL.md": SKILL },
  };
  const root = await rootOf(context);
  // Everything is read and asked first, so that a failure there leaves no half-made setup.
  const targets = await Promise.all(
    Object.entries(wanted).map(async ([path, text]): Promise<Target> => ({
      path,
      text,
      present: await readTextFile(join(root, path), path),
    })),
  );
  const kept: string[] = [];
  for (const { path } of flags.force ? [] : targets.filter(differs)) {
    const answer = await host.prompt?.(`${path} exists and differs. Overwrite it? [y/N] `) ?? "";
    if (!/^y(es)?$/i.test(answer.trim())) kept.push(path);
  }

  if (root !== world.cwd) out.result(`In ${root}:`);
  for (const target of targets) {
    const { path, text, present } = target;
    if (kept.includes(path)) out.result(`Kept ${path}, which differs`);
    else if (present !== undefined && !differs(target)) out.result(`${path} is up to date`);
    else {
      await replaceFile(join(root, path), text, present);
      out.result(`${present === undefined ? "Wrote" : "Replaced"} ${path}`);
    }
  }
  if (kept.length > 0 && !host.prompt) out.warn([`To overwrite ${kept.join(" and ")}, run it again with --force`]);
  const isOurs = (path: string): boolean => path in wanted && !kept.includes(path);
  const needsVariable = flags.package === undefined && [WORKFLOW_PATH, FINDINGS_PATH].some(isOurs);
  out.result(nextSteps(needsVariable, isOurs(FINDINGS_PATH)));
  return EXIT.done;
}

async function rootOf({ world }: Context): Promise<string> {
  const clone = await findClone(world.cwd, world.env);
  if (clone) return clone.root;
  throw new ThreadplanError("usage", {
    problem: `${world.cwd} is not in a git clone, or git is not installed`,
    next: "run `threadplan init` in a clone of the repository",
  });
}

/** Git may have checked our own text out with CRLF. */
function differs({ text, present }: Target): boolean {
  return present !== undefined && present.replaceAll("\r\n", "\n") !== text;
}

function nextSteps(needsVariable: boolean, hasPlaceholder: boolean): string {
  const variable = "Tell the workflow where threadplan comes from, as a git URL or a tarball's URL:\n" +
    "     `threadplan init --package URL`, or `gh variable set THREADPLAN_PACKAGE --body URL` (not for forks' runs)";
  const steps = [
    ...needsVariable ? [variable] : [],
    ...hasPlaceholder ? [`Put your own reviewer in the step marked REPLACE in ${FINDINGS_PATH}`] : [],
    "Commit these files, and merge them into the default branch",
    "On a pull request's branch, once its run has ended: `threadplan plan --from artifact`",
  ];
  return ["Next:", ...steps.map((step, index) => `  ${index + 1}. ${step}`)].join("\n");
}
