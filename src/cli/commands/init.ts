import { type FileOutcome, findProject, type ForgeName, installFiles } from "../../app/init.ts";
import { EXIT } from "../../lib/errors.ts";
import { CONFIG } from "../init/config.ts";
import { ignoringAdvice } from "../init/ignoring.ts";
import { MCP_FILE, OTHER_AGENTS, withServer } from "../init/mcp-config.ts";
import { type SetupOptions, SETUPS } from "../init/setups.ts";
import { confirm } from "../input.ts";
import type { CommandContext } from "../output.ts";

interface InitFlags extends SetupOptions {
  forge?: ForgeName;
  skill?: boolean;
  mcp?: boolean;
  force?: boolean;
}

const SKILL_FILE = ".claude/skills/threadplan/SKILL.md";

const OUTCOMES: Readonly<Record<FileOutcome | "extended", (path: string) => string>> = {
  written: (path) => `Wrote ${path}`,
  replaced: (path) => `Replaced ${path}`,
  extended: (path) => `Added the server to ${path}`,
  current: (path) => `${path} is up to date`,
  kept: (path) => `Kept ${path}, which differs`,
};

export async function initCommand(flags: InitFlags, { host, out, runtime }: CommandContext): Promise<number> {
  const project = await findProject(flags.forge, runtime);
  const setup = await SETUPS[project.forge](flags, project);
  const hasSkill = flags.skill || flags.mcp;
  // These texts keep all that their files hold, so they are written without asking.
  const extended: Record<string, string> = flags.mcp ? { [MCP_FILE]: withServer(await project.read(MCP_FILE)) } : {};
  const texts = {
    ".threadplan.yaml": CONFIG.replaceAll("pull request", project.noun),
    ...setup.files,
    ...setup.starters,
    ...hasSkill && { [SKILL_FILE]: setup.skill },
    ...extended,
  };
  const mayReplace = async (path: string): Promise<boolean> =>
    path in extended || !!flags.force ||
    (!!host.prompt && await confirm(host.prompt, `${path} exists and differs. Overwrite it?`));

  const kept: string[] = [];
  let needsHeading = project.root !== runtime.cwd;
  const outcomes = installFiles(project, texts, { starters: Object.keys(setup.starters), mayReplace });
  for await (const { path, outcome } of outcomes) {
    if (needsHeading) out.result(`In ${project.root}:`);
    needsHeading = false;
    if (outcome === "kept") kept.push(path);
    out.result(OUTCOMES[outcome === "replaced" && path in extended ? "extended" : outcome](path));
  }
  if (kept.length > 0 && !host.prompt) out.warn([`To overwrite ${kept.join(" and ")}, run it again with --force`]);
  if (hasSkill) {
    out.result(
      `An agent needs neither ${
        [".threadplan.yaml", ...Object.keys(setup.files)].join(" nor ")
      }: commit only what you want.`,
    );
    out.result(
      flags.mcp ? OTHER_AGENTS : `The skill works from a shell. --mcp also adds the MCP server to ${MCP_FILE}.`,
    );
  }
  out.result(ignoringAdvice(project.forge));
  out.result(nextSteps(setup.steps(Object.keys(setup.files).filter((path) => !kept.includes(path)))));
  return EXIT.done;
}

function nextSteps(steps: readonly string[]): string {
  return ["Next:", ...steps.map((step, index) => `  ${index + 1}. ${step.replaceAll("\n", "\n     ")}`)].join("\n");
}
