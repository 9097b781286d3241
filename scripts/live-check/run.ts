import { CommanderError } from "commander";
import type { Host } from "../../src/cli/host.ts";
import { progressAsLines } from "../../src/cli/render/progress.ts";
import { visible } from "../../src/core/model/text/escape.ts";
import { pullUrl } from "../../src/forge/address.ts";
import { redact, removeSecrets } from "../../src/lib/environment.ts";
import { EXIT, exitCodeOf, messageOf, ThreadplanError } from "../../src/lib/errors.ts";
import { type Options, parseOptions } from "./options.ts";
import type { Assumption } from "./page.ts";
import { toolsFor } from "./probe.ts";
import { doubtsAbout, MOST_COMMITS, type Scratch } from "./scratch.ts";
import { type Target, targetAt } from "./target.ts";

const VERDICTS = ["holds", "does not hold", "cannot be told from here"] as const;
type Verdict = typeof VERDICTS[number];

interface Output {
  result(line: string): void;
  notice(line: string): void;
}

const SOME_DO_NOT_HOLD = 2;
const LONGEST_DETAIL = 300;

/** Returns the exit code. */
export async function runLiveCheck(argv: readonly string[], host: Host, signal?: AbortSignal): Promise<number> {
  const secrets: string[] = [];
  const safe = (text: string): string => visible(redact(removeSecrets(text, secrets), host.env));
  const output: Output = {
    result: (line) => host.stdout(`${safe(line)}\n`),
    notice: (line) => host.stderr(`${safe(line)}\n`),
  };
  let isCleaning = false;
  const checkpoint = (): void => {
    if (signal?.aborted && !isCleaning) throw new Error("interrupted");
  };

  try {
    const options = parseOptions(argv, { ...host, stderr: (text) => host.stderr(safe(text)) });
    const target = await targetAt(options.address, { ...host, progress: progressAsLines(output.notice), checkpoint });
    secrets.push(target.scratch.secret);
    await requireScratch(target.scratch);
    await requireApproval(target, options, host, output);
    const code = await probeAll(target, options, output, safe).catch((error: unknown) => {
      output.notice(`The check stopped: ${messageOf(error)}`);
      return EXIT.error;
    });
    isCleaning = true;
    return await cleanUp(target.scratch, output) ? code : EXIT.incomplete;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    output.notice(messageOf(error));
    return error instanceof ThreadplanError ? exitCodeOf(error) : EXIT.error;
  }
}

async function requireScratch(scratch: Scratch): Promise<void> {
  const { repository } = scratch.address;
  const next = 'create a repository named "scratch" with only a README, and use a token that may write to it';
  const survey = await scratch.survey().catch((error: unknown) => {
    throw new ThreadplanError("forge", { problem: `Cannot read ${repository}`, details: [messageOf(error)], next });
  });
  const details = doubtsAbout(survey);
  if (details.length === 0) return;
  throw new ThreadplanError("blocked", {
    problem: `${repository} does not look like a scratch repository`,
    details,
    next: `${next}; it may have up to ${MOST_COMMITS} commits`,
  });
}

async function requireApproval(
  { scratch, writes }: Target,
  options: Options,
  host: Host,
  output: Output,
): Promise<void> {
  const { origin, repository } = scratch.address;
  output.notice([
    `Under your name, the check writes to ${origin}/${repository}:`,
    ...writes.map((line) => `  - ${line}`),
    "It then deletes the branch and the ref. The closed request and its comments stay.",
  ].join("\n"));
  if (options.isApproved || /^y(es)?$/i.test((await host.prompt?.("Go ahead? [y/N] "))?.trim() ?? "")) return;
  throw new ThreadplanError("not-approved", { problem: "There was no go-ahead", next: "run it again with --yes" });
}

async function probeAll(
  { scratch, probes }: Target,
  { assumptions, quietMs }: Options,
  output: Output,
  safe: (text: string) => string,
): Promise<number> {
  // Secrets go first, since a cut one would no longer be recognised.
  const brief = (text: string): string => safe(text.replace(/\s*\n\s*/g, " ")).slice(0, LONGEST_DETAIL);
  const tools = toolsFor(scratch, quietMs);

  async function judge({ name, claim, consequence, settledBy }: Assumption): Promise<[Verdict, ...string[]]> {
    const probe = probes.get(name);
    if (!probe) return ["cannot be told from here", settledBy];
    try {
      const { holds, seen } = await probe(tools).finally(() => scratch.reset());
      const details = seen ? [`Seen: ${brief(seen)}`] : [];
      return holds
        ? ["holds", ...details]
        : ["does not hold", `Assumed: ${claim}`, ...details, `Consequence: ${consequence}`];
    } catch (error) {
      scratch.session.checkpoint();
      return ["cannot be told from here", `Why: ${brief(messageOf(error))}`];
    }
  }

  await scratch.open();
  output.notice(`Probing ${pullUrl(scratch.address)}`);
  const verdicts: Verdict[] = [];
  for (const assumption of assumptions) {
    const [verdict, ...details] = await judge(assumption);
    output.result([`${assumption.name}: ${verdict}`, ...details].join("\n  "));
    verdicts.push(verdict);
  }
  const counts = VERDICTS.map((verdict) => `${verdict} ${verdicts.filter((other) => other === verdict).length}`);
  output.result(`\nIn all: ${counts.join(", ")}`);
  return verdicts.includes("does not hold") ? SOME_DO_NOT_HOLD : EXIT.done;
}

/** Tries every step, and says whether all of them worked. */
async function cleanUp(scratch: Scratch, output: Output): Promise<boolean> {
  const left: string[] = [];
  for (const [what, act] of scratch.cleanups()) {
    await act().catch((error: unknown) => left.push(`  - ${what} (${messageOf(error)})`));
  }
  output.notice(left.length === 0 ? "Cleaned up." : ["The clean-up is incomplete. By hand:", ...left].join("\n"));
  return left.length === 0;
}
