// What a shell has to know of the command line, read from the program's own definition.
import type { Command, Option } from "commander";
import { VERDICTS } from "../../core/triage/verdicts.ts";

/** What may stand in one place. An empty list is free text. */
export type Values = "file" | "folder" | readonly string[];

export interface Flag {
  names: string[];
  description: string;
  /** Absent when the next word is not, or need not be, its value. */
  takes?: Values;
}

export interface Usage {
  name: string;
  description: string;
  flags: Flag[];
  operands: Values[];
}

export interface Grammar {
  /** Those that stand before a command. */
  flags: Flag[];
  commands: Usage[];
}

const VERDICT_WORDS = [...VERDICTS, "keep", "accept"];

/** By the placeholder that the help shows. */
const PLACEHOLDERS: Readonly<Record<string, Values>> = {
  "file": "file",
  "plan": "file",
  "plans": "file",
  "pr-or-plan": "file",
  "source": "file",
  "later": "file",
  "path:line": "file",
  "glob": "file",
  "folder": "folder",
  // Without a plan before it, the verdict stands where the id would.
  "id": VERDICT_WORDS,
  "who": ["bots", "all"],
  "verdict": VERDICT_WORDS,
};

export function grammarOf(program: Command): Grammar {
  const help = program.createHelp();
  const commands = help.visibleCommands(program).map((command): Usage => {
    const isHelp = command.name() === "help";
    return {
      name: command.name(),
      description: command.description(),
      flags: isHelp ? [] : [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)].map(flagOf),
      operands: isHelp
        ? [program.commands.map((other) => other.name())]
        : command.registeredArguments.map((operand) => operand.argChoices ?? PLACEHOLDERS[operand.name()] ?? []),
    };
  });
  return { flags: help.visibleOptions(program).map(flagOf), commands };
}

function flagOf({ short, long, description, required, argChoices, flags }: Option): Flag {
  const placeholder = /<(.+?)\.*>/.exec(flags)?.[1] ?? "";
  return {
    names: [short, long].filter((name) => name !== undefined),
    description,
    takes: required ? argChoices ?? PLACEHOLDERS[placeholder] ?? [] : undefined,
  };
}
