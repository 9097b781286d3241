import { type Command, CommanderError } from "commander";
import { EXIT, ThreadplanError } from "../lib/errors.ts";
import type { Host } from "./host.ts";
import type { CommandContext } from "./output.ts";
import { defineProgram, PlanArgument } from "./syntax.ts";

/** Each command is imported when it runs, so that `--help` and the offline commands start quickly. */
const HANDLERS: Readonly<Record<string, (command: Command, context: CommandContext) => Promise<number>>> = {
  round: async (command, context) =>
    (await import("./commands/round.ts")).roundCommand(command.args[0], command.opts(), context),
  plan: async (command, context) =>
    (await import("./commands/plan.ts")).planCommand(command.args[0], command.opts(), context),
  review: async (command, context) =>
    (await import("./commands/review.ts")).reviewCommand(command.args[0]!, command.opts(), context),
  decide: async (command, context) =>
    (await import("./commands/decide.ts")).decideCommand(command.args, command.opts(), context),
  propose: async (command, context) =>
    (await import("./commands/propose.ts")).proposeCommand(command.args[0]!, command.opts(), context),
  undo: async (command, context) => (await import("./commands/undo.ts")).undoCommand(command.args[0], context),
  show: async (command, context) =>
    (await import("./commands/show.ts")).showCommand(command.args[0]!, command.opts(), context),
  check: async (command, context) => (await import("./commands/check.ts")).checkCommand(command.args[0]!, context),
  diff: async (command, context) =>
    (await import("./commands/diff.ts")).diffCommand(command.args, command.opts(), context),
  fix: async (command, context) =>
    (await import("./commands/fix.ts")).fixCommand(command.args[0]!, command.opts(), context),
  apply: async (command, context) =>
    (await import("./commands/apply.ts")).applyCommand(command.args[0]!, command.opts(), context),
  verify: async (command, context) =>
    (await import("./commands/verify.ts")).verifyCommand(command.args[0]!, command.opts(), context),
  status: async (command, context) =>
    (await import("./commands/status.ts")).statusCommand(command.args[0], command.opts(), context),
  doctor: async (command, context) =>
    (await import("./commands/doctor.ts")).doctorCommand(command.args[0], command.opts(), context),
  learn: async (command, context) =>
    (await import("./commands/learn.ts")).learnCommand(command.args, command.opts(), context),
  remarks: async (command, context) =>
    (await import("./commands/remarks.ts")).remarksCommand(command.args, command.opts(), context),
  mcp: async (command, context) => (await import("./commands/mcp.ts")).mcpCommand(command.args[0], context),
  init: async (command, context) => (await import("./commands/init.ts")).initCommand(command.opts(), context),
  completion: async (command, context) =>
    (await import("./commands/completion.ts")).completionCommand(command, context),
  demo: async (command, context) => (await import("./commands/demo.ts")).demoCommand(command.opts(), context, runCli),
};

/** Runs one command line and returns its exit code. */
export async function runCli(argv: readonly string[], host: Host): Promise<number> {
  let exitCode: number = EXIT.done;
  const program = defineProgram(host);
  for (const command of program.commands) {
    command.action(async () => {
      const { contextOf, reportFailure } = await import("./output.ts");
      const context = contextOf(host, program.opts());
      exitCode = await runCommand(command, context).catch((error) => reportFailure(error, context));
    });
  }
  try {
    await program.parseAsync([...argv], { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    exitCode = error.exitCode;
  }
  const isSuccess = exitCode === EXIT.done || exitCode === EXIT.pending;
  return isSuccess && await host.lostResult?.() ? EXIT.error : exitCode;
}

async function runCommand(command: Command, context: CommandContext): Promise<number> {
  let plan: string | undefined;
  try {
    if (command.registeredArguments[0] instanceof PlanArgument) {
      command.args = await (await import("./plan-argument.ts")).withPlanFirst(command, context.runtime);
      plan = command.args[0];
    }
    return await HANDLERS[command.name()]!(command, context);
  } catch (error) {
    if (command.opts().json && error instanceof ThreadplanError) {
      const failure = (await import("./json-failures.ts")).failureAsJson(command, plan, error);
      if (failure) context.out.json(failure);
    }
    throw error;
  }
}
