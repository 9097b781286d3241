// Runs the product's commands on a machine that can be killed and can lose its journal.
import { Buffer } from "node:buffer";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { apply, type ApplyInput, applyPlan } from "../../src/app/apply/apply.ts";
import { decide, decideIn, type DecisionInput } from "../../src/app/decide/decide.ts";
import type { NamedPlan } from "../../src/app/plan-file.ts";
import { makePlan, planFor, type PlanInput } from "../../src/app/plan/plan.ts";
import type { Plan } from "../../src/core/plan/schema.ts";
import { formatPlan } from "../../src/core/plan/yaml/codec.ts";
import type { Verdict } from "../../src/core/triage/verdicts.ts";
import { parsePullUrl } from "../../src/forge/address.ts";
import { type JournalLine, journalOf } from "../../src/journal/journal.ts";
import type { Machine } from "../../src/journal/machine.ts";
import { ThreadplanError } from "../../src/lib/errors.ts";
import type { Runtime } from "../../src/lib/runtime.ts";
import type { Command, Flags } from "./checker/history.ts";
import type { Recorder } from "./recorder.ts";
import type { Scene } from "./scene.ts";
import { inCommandLineWords } from "../../src/cli/wording.ts";

const NAME = "plan.yaml";

type Body = (runtime: Runtime, machine: Machine, command: Command) => Promise<Partial<Command>>;

export class Commands {
  readonly #scene: Scene;
  readonly #recorder: Recorder;
  readonly #journals: JournalLine[][] = [[]];
  readonly #lineages = new WeakMap<Plan, Command[]>();
  #current?: Plan;
  #machine = 0;
  #meanwhile?: () => unknown;
  #isInEditor = false;

  constructor(scene: Scene, recorder: Recorder) {
    [this.#scene, this.#recorder] = [scene, recorder];
  }

  /** What the plan file holds. */
  get current(): Plan | undefined {
    return this.#current;
  }

  /** An earlier plan comes back with its own lineage. Any other is an edit of the current one. */
  set current(plan: Plan | undefined) {
    if (plan && !this.#lineages.has(plan)) this.#lineages.set(plan, this.#lineage());
    this.#current = plan;
  }

  /** Puts an earlier plan back, as from version control. */
  restore(plan: Plan): Plan {
    if (this.#scene.scenario.onDisk) writeFileSync(join(this.#scene.dir, NAME), formatPlan(plan));
    return this.current = plan;
  }

  /** The command that this user started last. */
  get last(): Command {
    return this.#recorder.commands.findLast(({ account }) => account === this.#scene.author.login)!;
  }

  /** Changes a verdict as a text editor would, and nothing else. */
  editVerdict(key: string, verdict: Verdict): Promise<Command> {
    return this.#run("edit", {}, () => {
      const plan = structuredClone(this.current!);
      plan.ledger.find((entry) => entry.key === key)!.actions[0]!.verdict = verdict;
      return Promise.resolve({ wrote: this.#save(plan), keys: [key] });
    });
  }

  plan(options: PlanInput): Promise<Command> {
    const { pr, dir, scenario } = this.#scene;
    return this.#run("plan", {}, async (runtime, machine) => {
      const origin = { address: parsePullUrl(pr.url), name: NAME, path: join(dir, NAME), previous: this.#named() };
      const { plan } = scenario.onDisk
        ? await makePlan({ ...options, pull: pr.url, out: NAME }, runtime)
        : await planFor(origin, options, runtime, machine);
      return { wrote: this.#save(plan) };
    });
  }

  /** Plans again, and runs `act` at the first request. What `act` decides is saved by an editor, which takes no lock. */
  async planDuring(act: () => unknown): Promise<void> {
    if (!this.#scene.scenario.onDisk) return;
    this.#meanwhile = async () => {
      this.#isInEditor = true;
      await Promise.resolve(act()).finally(() => this.#isInEditor = false);
    };
    await this.plan({});
  }

  decide(requests: DecisionInput[]): Promise<Command> {
    return this.#run("decide", {}, async (runtime, machine) => {
      const { plan, keys } = this.#scene.scenario.onDisk && !this.#isInEditor
        ? await decide(NAME, requests, runtime)
        : await decideIn(this.#named()!, requests, runtime, machine);
      if (this.#isInEditor) writeFileSync(join(this.#scene.dir, NAME), formatPlan(plan));
      return { wrote: this.#save(plan), keys };
    });
  }

  /** `atPrompt` runs while the question stands open. Without it the run is approved beforehand. */
  apply(flags: Flags, atPrompt?: () => Promise<void>, machineNumber?: number): Promise<Command> {
    return this.#run("apply", flags, async (runtime, machine, command) => {
      const options: ApplyInput = {
        ...flags,
        yes: !atPrompt,
        timeoutMs: 10_000,
        paceMs: this.#scene.scenario.paceMs,
      };
      if (atPrompt) {
        command.approved = Infinity;
        options.ask = async (question) => {
          await atPrompt();
          if (flags.declines) return false;
          command.approved = this.#recorder.tick();
          return !question.includes("merge");
        };
      }
      const report = this.#scene.scenario.onDisk
        ? await apply(NAME, options, runtime)
        : await applyPlan(this.#named()!, options, runtime, machine);
      return { report: inCommandLineWords(report) };
    }, machineNumber);
  }

  async applyElsewhere(): Promise<void> {
    this.#recorder.note("a second apply at once");
    const { flags, machine } = this.#recorder.running!;
    await this.apply(flags, undefined, this.#scene.scenario.rivalIsLocal ? machine : this.#journals.push([]) - 1);
  }

  loseJournal(): void {
    this.#machine = this.#journals.push([]) - 1;
    if (this.#scene.scenario.onDisk) rmSync(this.#scene.env.XDG_STATE_HOME!, { recursive: true, force: true });
    this.#recorder.note("lost journal");
  }

  /** As in a file, what is undefined is gone and nothing is shared. */
  #save(plan: Plan): Plan {
    this.#current = JSON.parse(JSON.stringify(plan)) as Plan;
    this.#lineages.set(this.#current, [...this.#recorder.running!.lineage, this.#recorder.running!]);
    return this.#current;
  }

  #lineage(): Command[] {
    return this.#current ? this.#lineages.get(this.#current)! : [];
  }

  #named(): NamedPlan | undefined {
    return this.current &&
      { name: NAME, path: join(this.#scene.dir, NAME), plan: this.current, lineOf: () => undefined };
  }

  async #run(name: Command["name"], flags: Flags, body: Body, machine: number = this.#machine): Promise<Command> {
    const [recorder, outer] = [this.#recorder, this.#recorder.running];
    const [account, given, lineage] = [this.#scene.author.login, this.current, this.#lineage()];
    const command: Command = { name, flags, account, machine, given, lineage, start: recorder.tick(), end: Infinity };
    recorder.commands.push(recorder.running = command);
    try {
      const result = await new Promise<Partial<Command>>((resolve, reject) => {
        // A killed process does nothing more: whatever it next asks of the outside never answers.
        const ifAlive = <T>(act: () => T | Promise<T>): Promise<T> =>
          command.wasKilled ? new Promise(() => resolve({})) : Promise.resolve(act());
        body(
          this.#runtime(ifAlive),
          this.#inMemory(this.#journals[machine]!, ifAlive, outer?.account === account && outer.machine === machine),
          command,
        ).then(resolve, reject);
      });
      Object.assign(command, result);
    } catch (error) {
      command.error = error instanceof ThreadplanError
        ? [error.code, error.explanation.problem, ...error.explanation.details ?? []].join(": ")
        : `unexpected: ${(error as Error).stack}`;
    }
    if (command.wasKilled && this.#scene.scenario.onDisk) this.#clearLocks();
    [command.end, recorder.running] = [recorder.tick(), outer];
    return command;
  }

  #runtime(ifAlive: <T>(act: () => T | Promise<T>) => Promise<T>): Runtime {
    const { sandbox, clock, env, dir } = this.#scene;
    // One request at a time, so that a kill leaves none of them half way.
    let queue: Promise<unknown> = Promise.resolve();
    return {
      env,
      cwd: dir,
      clock: { now: clock.now, sleep: (ms) => ifAlive(() => clock.sleep(ms)) },
      progress() {},
      transport: async ({ method, url, headers, body = "" }) => {
        const meanwhile = this.#meanwhile;
        this.#meanwhile = undefined;
        if (meanwhile) await meanwhile();
        const request = { method, headers, path: url.slice(url.indexOf("/", 8)), body: Buffer.from(body) };
        const answer = await (queue = queue.then(() => ifAlive(() => sandbox.handle(request)))) as Awaited<
          ReturnType<typeof sandbox.handle>
        >;
        await ifAlive(() => {});
        if (answer === "dropped") throw new Error("the connection was reset");
        return answer;
      },
    };
  }

  #inMemory(lines: JournalLine[], ifAlive: (act: () => void) => Promise<void>, isLocked: boolean): Machine {
    return {
      journal: () => Promise.resolve(journalOf(lines, (added) => ifAlive(() => void lines.push(...added)))),
      lock: () =>
        isLocked
          ? Promise.reject(new ThreadplanError("blocked", { problem: "Another apply is publishing", next: "wait" }))
          : Promise.resolve(() => Promise.resolve()),
    };
  }

  /** A lock is known to be dead by its process, and here that lives on. */
  #clearLocks(): void {
    const { dir } = this.#scene;
    for (const path of readdirSync(dir, { recursive: true, encoding: "utf8" })) {
      if (/lock[.-]/.test(path)) rmSync(join(dir, path));
    }
  }
}
