// The commands, their flags and their help.
import { Argument, Command, InvalidArgumentError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import type { ForgeName } from "../app/init.ts";
import { LEVELS } from "../core/model/requests/severity.ts";
import { MEANINGS } from "../core/triage/verdicts.ts";
import type { Host } from "./host.ts";

const FORGES: readonly ForgeName[] = ["github", "gitlab"];
const JUDGE_HELP = "let a judge decide what it can cite: command:CMD, by-file:CMD, anthropic:MODEL or openai:MODEL";
const CHALLENGER_HELP = "let a second judge try to refute each closing verdict of a model; the spec is as for --judge";
const BUDGET_HELP = "the most questions to put to each judge in one plan (default: 200)";
const JUDGE_TIMEOUT_HELP = "how long a judge may take over one turn of a question (default: 120)";
const REREVIEW_HELP = "end with a summary for people, and ask the bots and those who requested changes again";
const CONFIG_HELP = "a configuration file, read after the base branch's and your own";

const EXIT_CODES = `
Exit codes:
  0  done, or nothing to do
  1  error; nothing was published
  2  the plan has steps, or status finds something to wait on (only with --detailed-exitcode)
  3  the plan is stale; nothing was published
  4  blocked or not approved; nothing was published
  5  incomplete: something may be published, and the report names each unfinished step`;

const VERIFY_EXIT_CODES = `
Exit codes:
  0  everything has ended, and there is nothing new
  1  error
  3  there is new feedback, or the head moved: plan again
  5  something is still pending, has failed, or is missing`;

/** A command whose first argument is of this class gets the current branch's plan when none is named. */
export class PlanArgument extends Argument {
  constructor() {
    super("[plan]", "the plan file (default: the current branch's)");
  }
}

export function defineProgram(host: Host): Command {
  const program = new Command("threadplan")
    .description("Answer and close review threads on GitHub and GitLab safely: plan, review the plan, apply.")
    .version(manifest.version)
    .option("--verbose", "log each request on stderr, without tokens")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: host.stdout, writeErr: host.stderr })
    .showHelpAfterError("Nothing was written. Add --help to see what the command takes.")
    .addHelpText("after", `${example("demo")}\n${EXIT_CODES}`)
    .exitOverride();
  const onPlan = (name: string, description: string): Command =>
    program.command(name).description(description).addArgument(new PlanArgument());

  program.command("round")
    .description("do a whole round: plan, review, fix, preview, apply and wait; it picks up where you left it")
    .argument(
      "[pr-or-plan]",
      "a URL, owner/repo#N, group/project!N, a number or a plan file (default: the current branch)",
    )
    .option("--from <source>", "first merge in another plan, as `plan` does; artifact is CI's")
    .option("--rereview", REREVIEW_HELP)
    .option("--judge <spec>", JUDGE_HELP)
    .option("--challenger <spec>", CHALLENGER_HELP)
    .option("--judge-budget <count>", BUDGET_HELP, wholeNumber)
    .option("--judge-timeout <seconds>", JUDGE_TIMEOUT_HELP, wholeNumber)
    .option("--no-push", "leave your local commits out of the plan")
    .option("--config <file>", CONFIG_HELP)
    .option("-y, --yes", "approve the preview without asking")
    .option("--allow-push", "approve the plan's push without asking; --yes does not")
    .option("--allow-merge", "approve the resolve that could set off an armed auto-merge")
    .option("--allow-run", "approve running a workflow again for a check's expired output; --yes does not")
    .option("--resume", "go on with steps whose earlier outcome cannot be known; look at the threads first")
    .option("--lease", "exclude applies on other machines that also take the lease")
    .option("--verify", "wait for the bots without asking")
    .option("--timeout <seconds>", "how long to wait for the bots (default: 180)", wholeNumber)
    .option("--pace <ms>", "the pause between write requests; 0 turns it off (default: 1000)", wholeNumber)
    .option("--settle <ms>", "how long to look for a write that has not shown (default: 30000)", wholeNumber)
    .addHelpText("after", `${example("round", "round --from artifact")}\n${EXIT_CODES}`);

  program.command("plan")
    .description("read a pull or merge request and write or refresh its plan; nothing is written to the forge")
    .argument(
      "[pr-or-plan]",
      "a URL, owner/repo#N, group/project!N, a number or a plan file (default: the current branch)",
    )
    .option("--out <file>", "where to write the plan (default: plans/pr-N.yaml, or plans/mr-N.yaml on GitLab)")
    .option("--scope <who>", "whose threads the rules may decide: bots, all, or logins with commas between")
    .option("--writer <login>", "trust this account's reply markers too (repeatable)", collect)
    .option("--config <file>", CONFIG_HELP)
    .option("--with-push", "take your local HEAD as the final commit, and plan to push it")
    .option("--no-push", "drop the push that the plan carries")
    .option("--title <text>", "plan a new title")
    .option("--description-file <file>", "plan a new description; - is standard input")
    .option("--rereview", REREVIEW_HELP)
    .option("--strict", "triage everything, block on doubt, and stop at any change")
    .option("--as <login>", "classify triggers for this account, NAME[bot] for an app (default: the author)")
    .option("--judge <spec>", JUDGE_HELP)
    .option("--challenger <spec>", CHALLENGER_HELP)
    .option("--judge-budget <count>", BUDGET_HELP, wholeNumber)
    .option("--judge-timeout <seconds>", JUDGE_TIMEOUT_HELP, wholeNumber)
    .option(
      "--findings <file...>",
      "reports of your own reviewer: SARIF, rdjson or review JSON; TOOL=FILE names one; - is stdin",
    )
    .option("--findings-commit <sha>", "the commit that those reports are of, if they do not say")
    .option("--verdicts <file>", "propose from a review of your own, where it speaks of the same problem")
    .option("--from <source>", "merge in another plan: a file, REV, REV:PATH, head, artifact, or a CI run's URL")
    .option("--wait [seconds]", "first wait until the review bots have finished (default: 600)", wholeNumber)
    .option("--all-open", "plan every open pull or merge request of the repository; --out then names a folder")
    .option("--detailed-exitcode", "exit 2 when the plan has steps")
    .addHelpText(
      "after",
      example("plan https://github.com/acme/shop/pull/123", "plan https://gitlab.com/acme/shop/-/merge_requests/123"),
    );

  onPlan("review", "go through a plan's entries in the terminal, code beside comment, one key for each decision")
    .option("--by <login>", "start with only this author's entries")
    .option("--path <glob>", "start with only the entries on these files")
    .addHelpText("after", example("review plans/pr-123.yaml"));

  onPlan("decide", "record a verdict, check its evidence, and derive the steps again")
    .argument(
      "[id]",
      "an entry's key, KEY.N for one action, KEY.rest for its undecided ones, or any id of its thread or comments; a unique prefix will do",
    )
    .argument("[verdict]", "see below")
    .option("--reply <text>", "the reply, in place of the template's")
    .option("--reply-file <file>", "read the reply from a file, or - for standard input")
    .option("--no-reply", "publish no reply")
    .option("--cite <path:line>", "evidence: this line or range at the final commit (repeatable)", collect)
    .option("--gone <path:line>", "evidence: this line or range of the reviewed commit is gone (repeatable)", collect)
    .option("--suggestion", "evidence: the comment's suggestion is applied")
    .option("--check <name>", "evidence: this check passed at the final commit (repeatable)", collect)
    .option("--run-check <name>", "evidence: run this configured check on the final commit (repeatable)", collect)
    .option("--attest <note>", "evidence: your own word for what you checked; the template quotes it")
    .option("--accepted <comment>", "the comment in which the reviewer or a maintainer accepts our answer")
    .option("--always", "with declined: also draft a standing answer to this bot's rule, in .threadplan.yaml")
    .option("--only", "leave the rest of the entry's group undecided")
    .option("--split", "in place of a verdict: give each point that the remark lists an action of its own")
    .option("--hints", "let an accept of several requests, or a fixed batch, take hints too")
    .addOption(
      new Option("--decided-by <who>", "agent: record it as a model's, under a judge's checks (default: person)")
        .choices(["person", "agent"]),
    )
    .option("--reason <text>", "needed with --decided-by agent: why; the template's reply publishes it")
    .option("--json", "print the result as JSON")
    .option("--dry-run", "show what would be recorded and replied, and change nothing")
    .option("-y, --yes", "replace earlier decisions without asking")
    .option("--by <login>", "in place of an id: the undecided entries by this author (repeatable)", collect)
    .option("--path <glob>", "in place of an id: the undecided entries on these files (repeatable)", collect)
    .option("--match <text>", "in place of an id: the undecided entries whose claim holds this text")
    .option(
      "--severity <level>",
      "in place of an id: the undecided entries at this level: nit, low, medium, high or critical (repeatable)",
      collect,
    )
    .option("--untouched", "in place of an id: the undecided entries whose file has not changed; closes no thread")
    .option("--batch <name>", "in place of an id: the undecided entries of this batch, each checked by itself")
    .option("--from <file>", "record a JSON list of decisions, all or none; - is standard input")
    .addHelpText(
      "after",
      `${verdictHelp()}\n${example("decide cart-3fa9 fixed --cite src/cart.ts:44")}`,
    );

  onPlan("propose", "record an agent's proposals and check their evidence; they yield no step until a person accepts")
    .requiredOption("--from <file>", "a JSON list of {id, verdict, reason, cite, gone, reply}; - is standard input")
    .option("--json", "print the result as JSON")
    .addHelpText(
      "after",
      `${
        example("propose --from proposals.json")
      }\n\nIt exits 1 if an item was refused. The others are still recorded.`,
    );

  program.command("undo")
    .description("take back the last change that a command made to a plan; nothing is written to the forge")
    .argument("[plan]", "the plan file (default: the one that was changed last in this clone)")
    .addHelpText("after", example("undo plans/pr-123.yaml"));

  onPlan("show", "preview a plan, offline")
    .addOption(
      new Option(
        "--format <format>",
        "json is the plan itself; actions is its findings, for a poster of your own; quickfix is for editors",
      )
        .choices(["text", "markdown", "json", "actions", "quickfix"]).default("text"),
    )
    .addHelpText("after", example("show plans/pr-123.yaml --format markdown"));

  onPlan("check", "check, offline, that a plan fits the schema and that its steps follow from its ledger")
    .addHelpText("after", example("check plans/pr-123.yaml"));

  program.command("diff")
    .description("say what changed between two rounds of a plan, offline; each is a file or REV:PATH")
    .addArgument(new PlanArgument())
    .argument("[later]", "the later plan (default: compare the first with its last different committed version)")
    .addOption(new Option("--format <format>", "how to print it").choices(["text", "markdown", "json"]).default("text"))
    .addHelpText("after", example("diff HEAD~3:plans/pr-123.yaml plans/pr-123.yaml"));

  onPlan("fix", "turn confirmed entries into local commits, and plan their push; nothing is written to the forge")
    .option("-y, --yes", "approve without asking")
    .option("--dry-run", "show what would be fixed, and change nothing")
    .option("--timeout <seconds>", "how long each run of the fixer or its check may take (default: 900)", wholeNumber)
    .option("--config <file>", CONFIG_HELP)
    .addHelpText("after", example("fix plans/pr-123.yaml"));

  onPlan("apply", "preview a plan, ask, publish exactly its steps, and read them back")
    .option("-y, --yes", "approve without asking")
    .option("--dry-run", "check the plan against the forge, and write nothing")
    .option("--resume", "go on with steps whose earlier outcome cannot be known; look at the threads first")
    .option("--allow-push", "approve the plan's push; --yes does not")
    .option("--allow-merge", "approve the resolve that could set off an armed auto-merge")
    .option("--allow-run", "approve running a workflow again for a check's expired output; --yes does not")
    .option("--lease", "exclude applies on other machines that also take the lease")
    .option("--verify", "then wait for the bots as `verify` does, under the same lease and --timeout")
    .option("--delete-duplicate <id>", "delete this copy of a reply that stands twice (repeatable)", collect)
    .option("--config <file>", CONFIG_HELP)
    .option("--json", "print the report as JSON")
    .option(
      "--timeout <seconds>",
      "how long to wait for reviews in all: before a review request, and with --verify (default: 180)",
      wholeNumber,
    )
    .option("--pace <ms>", "the pause between write requests; 0 turns it off (default: 1000)", wholeNumber)
    .option("--settle <ms>", "how long to look for a write that has not shown (default: 30000)", wholeNumber)
    .addHelpText("after", `${example("apply plans/pr-123.yaml")}\n${EXIT_CODES}`);

  onPlan("verify", "wait for the automation that an apply woke, and report what it said; nothing is written")
    .option("--timeout <seconds>", "the deadline for the whole wait (default: 180)", wholeNumber)
    .option("--interval <seconds>", "the pause between two looks (default: 15, growing to 30)", wholeNumber)
    .option("--json", "print the result as JSON")
    .addHelpText("after", `${example("verify plans/pr-123.yaml --timeout 600")}\n${VERIFY_EXIT_CODES}`);

  program.command("status")
    .description("say whether a pull or merge request can be merged, and whose turn it is; nothing is written")
    .argument("[pr]", "a URL, owner/repo#N, group/project!N or a number (default: the current branch)")
    .option("--mine", "all of your open ones on this host, those that need you first")
    .option("--json", "print the result as JSON")
    .option("--detailed-exitcode", "exit 2 while anything is waited on")
    .addHelpText("after", example("status", "status --mine"));

  program.command("doctor")
    .description("say which token is used, what it may do here, and how to cure each problem; nothing is written")
    .argument("[pr]", "a URL, owner/repo#N, group/project!N or a number (default: the current branch)")
    .option("--json", "print the result as JSON")
    .addHelpText("after", `${example("doctor")}\n\nIt exits 1 if it found a problem.`);

  program.command("learn")
    .description("from past plans: how often each reviewer was right, and the lessons that recur; offline")
    .argument("[plans...]", "plan files or folders (default: plans)")
    .option(
      "--write [file]",
      "add the lessons to this file, as a change for you to commit (default: REVIEW-LESSONS.md)",
    )
    .option("--answers", "add the standing answers to .threadplan.yaml, as a change for you to commit")
    .option("--json", "print the result as JSON")
    .addHelpText("after", example("learn plans --write"));

  program.command("remarks")
    .description("for an agent: list the requests, or give some in full with their code; nothing is written")
    .argument("[plan]", "the plan file (default: the current branch's)")
    .argument("[ids...]", "the requests to give in full")
    .addOption(
      new Option(
        "--state <state>",
        "only these; left is what an agent has yet to answer (default: left, or all with ids)",
      )
        .choices(["left", "undecided", "stale", "proposed", "unsettled", "decided", "all"]),
    )
    .option("--by <login>", "only this author's")
    .option("--path <glob>", "only these files, also for --diff and --search")
    .addOption(new Option("--severity <level>", "only those at this level").choices(LEVELS))
    .option("--cursor <id>", "go on after the page that ended with this id")
    .addOption(new Option("--read <place>", "give the code at PATH or PATH:START-END").conflicts(["diff", "search"]))
    .option("--at <commit>", "with --read: final (default), reviewed, or the id of a request for its reviewed commit")
    .addOption(new Option("--diff <id>", "give what changed since this request was made").conflicts("search"))
    .option("--search <text>", "give the final commit's lines that hold this text")
    .option("--json", "print the result as JSON")
    .addHelpText(
      "after",
      example("remarks --path src", "remarks cart-3fa9 cart-4c8b", "remarks --read src/cart.ts:40-60"),
    );

  program.command("mcp")
    .description("for an agent: serve MCP on standard input and output; no tool writes to the forge")
    .argument("[plan]", "the plan file, which need not exist yet (default: the current branch's)")
    .addHelpText("after", example("mcp"));

  program.command("init")
    .description("set this repository up: a commented configuration, and a CI job that plans")
    .addOption(forgeOption("whose CI to write for (default: that of the clone's remote, or else github)"))
    .option("--package <spec>", "where the job gets threadplan: a git URL or a tarball that npm can pack")
    .option("--skill", "besides the configuration and the CI job, write the skill that teaches a coding agent to judge")
    .option("--mcp", "as --skill, and add the MCP server to .mcp.json, keeping what is there")
    .option("--findings", "also write CI jobs that keep your own reviewer's threads, unattended")
    .option("--enterprise-server", "write the workflows for GitHub Enterprise Server (default: go by the remote)")
    .option("--no-enterprise-server", "write them for github.com or ghe.com")
    .option("--force", "overwrite files that differ, but never .gitlab-ci.yml")
    .addHelpText("after", example("init", "init --mcp"));

  program.command("completion")
    .description("print a completion script for your shell")
    .addArgument(new Argument("<shell>").choices(["bash", "zsh", "fish"]))
    .addHelpText("after", example("completion bash >> ~/.bashrc"));

  program.command("demo")
    .description("run the whole job on a built-in local forge; it needs no token and no network")
    .addOption(forgeOption("the forge to simulate (default: github)"))
    .option(
      "--serve <folder>",
      "keep the forge running, with a clone in this new folder, for you to try the commands on",
    )
    .addHelpText("after", example("demo", "demo --forge gitlab"));

  return program;
}

function forgeOption(description: string): Option {
  return new Option("--forge <name>", description).choices(FORGES);
}

function example(...lines: string[]): string {
  return `\nExample:${lines.map((line) => `\n  threadplan ${line}`).join("")}`;
}

function verdictHelp(): string {
  const meanings = Object.entries({
    ...MEANINGS,
    keep: "reaffirm a stale decision",
    accept: "take the proposal; with no id and no filter, take them all",
  });
  return ["\nVerdicts:", ...meanings.map(([name, meaning]) => `  ${name.padEnd(20)}${meaning}`)].join("\n");
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function wholeNumber(value: string): number {
  if (!/^\d{1,9}$/.test(value)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(value);
}
