import schema from "../../../schemas/decisions.schema.json" with { type: "json" };
import { decideAlways } from "../../app/decide-always.ts";
import { decideAsAgent, type DecidedByAgent } from "../../app/decide-as-agent.ts";
import { decideResultOf } from "../../app/decide-result.ts";
import { decide, type Decided, type DecisionInput } from "../../app/decide/decide.ts";
import { type Level, levelOf, LEVELS } from "../../core/model/requests/severity.ts";
import { splitEntry } from "../../app/split.ts";
import type { Choice } from "../../core/triage/decide/choice.ts";
import type { RequestChange } from "../../core/triage/decide/outcome.ts";
import { NO_REPLY } from "../../core/triage/replies/replies.ts";
import { VERDICTS } from "../../core/triage/verdicts.ts";
import { readDocument } from "../../lib/documents/read.ts";
import { closest } from "../../lib/documents/suggest.ts";
import { EXIT, ThreadplanError } from "../../lib/errors.ts";
import { confirm, readInput } from "../input.ts";
import type { CommandContext } from "../output.ts";
import { selectsSeveral } from "../plan-argument.ts";
import { draftedAnswerLines } from "../render/answers.ts";
import { agentDecisionsAsText, decidedAsText, replacedLines } from "../render/decide.ts";
import { inCommandLineWords, shellWord } from "../wording.ts";

interface DecideFlags extends Omit<Choice, "verdict" | "reply" | "run_check" | "passed"> {
  runCheck?: string[];
  /** `false` for --no-reply. */
  reply?: string | false;
  replyFile?: string;
  by?: string[];
  path?: string[];
  match?: string;
  severity?: string[];
  untouched?: boolean;
  batch?: string;
  from?: string;
  always?: boolean;
  reason?: string;
}

interface RunFlags {
  dryRun?: boolean;
  yes?: boolean;
  split?: boolean;
  json?: boolean;
  decidedBy?: "person" | "agent";
}

interface RecordOptions {
  dryRun: boolean;
  yes?: boolean;
  always?: boolean;
}

interface Recorded {
  decided: Decided | DecidedByAgent;
  text: string;
  /** What --always added to the configuration. */
  drafted?: string;
}

export async function decideCommand(
  args: string[],
  { dryRun = false, yes, split, json, decidedBy, ...flags }: DecideFlags & RunFlags,
  context: CommandContext,
): Promise<number> {
  const file = args[0]!;
  const { out } = context;
  if (split) return await splitCommand(args, dryRun || !!json || Object.keys(flags).length > 0, context);
  const decisions = flags.from === undefined
    ? [await decisionOf(args, flags, context)]
    : await readDecisions(args, flags, context);
  const record = decidedBy === "agent" ? recordAsAgent : recordAsPerson;
  const { decided, text, drafted } = await record(file, decisions, { dryRun, yes, always: flags.always }, context);
  out.warn(decided.warnings);
  if (drafted !== undefined) (json ? out.note : out.result)(drafted);
  if (json) out.json(inCommandLineWords(decideResultOf(decided, file, dryRun)));
  else out.result(text);
  return EXIT.done;
}

async function recordAsAgent(
  file: string,
  decisions: DecisionInput[],
  { dryRun, always }: RecordOptions,
  { runtime }: CommandContext,
): Promise<Recorded> {
  if (always) throw usage("Only a person can give a standing answer", file);
  const decided = await decideAsAgent(file, decisions, runtime, { dryRun });
  return { decided, text: agentDecisionsAsText(inCommandLineWords(decided), file, dryRun) };
}

async function recordAsPerson(
  file: string,
  decisions: DecisionInput[],
  { dryRun, yes, always }: RecordOptions,
  { host: { prompt }, out, runtime }: CommandContext,
): Promise<Recorded> {
  let isListed = false;
  const mayReplace = prompt && !yes
    ? (replaced: readonly RequestChange[]): Promise<boolean> => {
      isListed = true;
      out.note(replacedLines(replaced, "This would replace").join("\n"));
      return confirm(prompt, "Replace them?");
    }
    : undefined;
  const standing = always ? await decideAlways(file, decisions[0]!, runtime, { dryRun, mayReplace }) : undefined;
  const decided = standing ?? await decide(file, decisions, runtime, { dryRun, mayReplace, typedPaths: true });
  return {
    decided,
    text: decidedAsText(isListed ? { ...decided, replaced: [] } : decided, file, dryRun),
    drafted: standing && draftedAnswerLines(standing.answers, dryRun).join("\n"),
  };
}

async function splitCommand(args: string[], hasFlags: boolean, { out, runtime }: CommandContext): Promise<number> {
  const [plan = "", id, verdict] = args;
  if (!id || verdict || hasFlags) throw usage("--split takes an id, and no verdict or other option", plan);
  const { key, actions } = await splitEntry(plan, id, runtime);
  out.result([
    `Split ${key} into ${actions.length} requests:`,
    ...actions.map(({ claim }, index) => `  ${key}.${index + 1}: ${claim}`),
    `Next: decide each with \`threadplan decide ${shellWord(plan)} ${key}.1 VERDICT\``,
  ].join("\n"));
  return EXIT.done;
}

async function decisionOf(args: string[], flags: DecideFlags, context: CommandContext): Promise<DecisionInput> {
  const [plan = "", id, verdict] = args;
  const {
    by,
    path,
    match,
    severity,
    untouched,
    batch,
    reply,
    replyFile,
    runCheck,
    from: _from,
    always: _always,
    ...evidence
  } = flags;
  const acceptsAll = id?.toLowerCase() === "accept" && verdict === undefined;
  const isBulk = acceptsAll || selectsSeveral(flags);
  if ([...by ?? [], ...path ?? [], match ?? "-"].some((value) => !value.trim())) {
    throw usage("--by, --path and --match cannot be blank", plan);
  }
  const word = isBulk ? id : verdict;
  if (!word || (isBulk && verdict)) {
    throw usage(
      "Give either an id and a verdict, or a verdict with --by, --path, --match, --severity, --untouched or --batch",
      plan,
    );
  }
  if (replyFile !== undefined && reply !== undefined) {
    throw usage("Give only one of --reply, --reply-file and --no-reply", plan);
  }
  const text = replyFile !== undefined ? await readInput(replyFile, context) : reply === false ? NO_REPLY : reply;
  if (replyFile !== undefined && !text?.trim()) {
    throw usage(`${replyFile} is empty; for no reply, give --no-reply`, plan);
  }
  const choice = { ...evidence, run_check: runCheck, verdict: verdictOf(word, plan), reply: text };
  const levels = severity?.map((word) => levelNamed(word, plan));
  return isBulk ? { ...choice, filter: { by, path, match, levels, batch }, untouched } : { ...choice, id: id! };
}

/** A reviewer's own word, such as "major", is refused: it would select the whole level, which is more than it says. */
function levelNamed(word: string, plan: string): Level {
  const level = levelOf(word);
  if (level && (level === word.toLowerCase() || level === "nit")) return level;
  const advice = level ? `it counts as ${level}, and the levels are` : "the levels are";
  throw usage(`"${word}" is no level of severity; ${advice} ${LEVELS.join(", ")}`, plan);
}

async function readDecisions(
  [plan = "", id]: string[],
  { from, ...others }: DecideFlags,
  context: CommandContext,
): Promise<DecisionInput[]> {
  if (id !== undefined || Object.keys(others).length > 0) {
    throw usage("--from takes the place of every other argument", plan);
  }
  const file = from === "-" ? "standard input" : from!;
  const next =
    `correct ${file}, which is a list such as [{"id": "cart-3fa9", "verdict": "confirmed"}], and run it again`;
  return readDocument<DecisionInput[]>(await readInput(from!, context), { file, schema, next }).value;
}

function verdictOf(word: string, plan: string): Choice["verdict"] {
  const names = [...VERDICTS, "keep", "accept"] as const;
  const verdict = names.find((name) => name === word.toLowerCase().replace(/[_ ]/g, "-"));
  if (verdict) return verdict;
  const guess = closest(word, names);
  throw usage(`"${word}" is no verdict; ${guess ? `did you mean ${guess}?` : `they are ${names.join(", ")}`}`, plan);
}

function usage(problem: string, plan: string): ThreadplanError {
  return new ThreadplanError("usage", {
    problem,
    state: `${plan} is unchanged`,
    next: "see `threadplan decide --help`",
  });
}
