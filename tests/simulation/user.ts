// Someone who plans, decides and applies, and then does what each report tells them to.
import type { DecisionInput } from "../../src/app/decide/decide.ts";
import type { PlanInput } from "../../src/app/plan/plan.ts";
import type { Command, Flags, History, Report } from "./checker/history.ts";
import type { Commands } from "./commands.ts";
import { commitByHand } from "./commits.ts";
import { decideOrConcede, firstDecisions, secondThoughts, typed, withForgedEvidence } from "./decisions.ts";
import { Dice } from "./dice.ts";
import type { Recorder } from "./recorder.ts";
import { FILE, type Scene } from "./scene.ts";
import { SLIPS } from "./slips.ts";
import type { Storm } from "./storm.ts";
import { Twists } from "./twists.ts";

/** How many applies a user will try once the faults have stopped. */
const PATIENCE = 8;
const MOST_TRIES = 8;
const MARKER = "<!-- threadplan:v1";

type Ending = History["ending"];

export class User {
  readonly #scene: Scene;
  readonly #recorder: Recorder;
  readonly #commands: Commands;
  readonly #storm: Storm;
  readonly #dice: Dice;
  readonly #twists: Twists;
  #flags: Flags = {};
  #round = 0;

  constructor(scene: Scene, recorder: Recorder, commands: Commands, storm: Storm) {
    [this.#scene, this.#recorder, this.#commands, this.#storm] = [scene, recorder, commands, storm];
    this.#dice = new Dice(scene.scenario.seed, "user");
    this.#twists = new Twists(scene, recorder, commands, storm, () => this.#apply());
  }

  async work(): Promise<Ending> {
    let ending: Ending = "finished";
    for (; this.#round < this.#scene.scenario.rounds && ending === "finished"; this.#round++) {
      await this.#workInStorm();
      await this.#storm.end();
      ending = await this.#finish();
      if (ending === "finished" && this.#round === 0 && await this.#twists.afterRound()) ending = await this.#finish();
    }
    return ending;
  }

  async #workInStorm(): Promise<void> {
    const [scene, commands, dice, { scenario }] = [this.#scene, this.#commands, this.#dice, this.#scene];
    // Without a change to its file, the finding that this round's report drops has to stay open.
    if (scenario.findings && this.#round > 0 && scene.pr.state === "OPEN" && dice.percent(75)) {
      this.#recorder.byOthers(() => commitByHand(scene, FILE, (read) => `${read()}clampTotal();\n`));
    }
    this.#storm.begin();
    if ((this.#round === 0 || scenario.findings) && !await this.#plan()) return;
    await this.#decide((this.#round === 0 ? firstDecisions : secondThoughts)(commands.current!, scene, dice));
    if (scenario.slip && this.#round === 0) await SLIPS[scenario.slip](commands, commands.current!);
    if (scenario.forges) commands.current = withForgedEvidence(commands.current!, dice);
    if (this.#round === 0) await this.#twists.afterDeciding();
    if (dice.percent(2)) await commands.apply({ dryRun: true });
    for (let applies = 1; applies <= scenario.stormyApplies; applies++) {
      this.#storm.pause();
      const { report } = await this.#twists.afterApply(await this.#apply());
      if (scenario.losesJournals && dice.percent(60)) commands.loseJournal();
      if (report?.exit_code === 0 || applies === scenario.stormyApplies) return;
      await scene.clock.sleep(dice.pick([0, 0, 2000, 60_000]));
      // Some people plan again after a crash, and some reword a reply first.
      if (report ? await this.#follow(report) : dice.percent(15) && !await this.#replan()) return;
      if (dice.percent(5)) await this.#decide(secondThoughts(commands.current!, scene, dice));
    }
  }

  async #finish(): Promise<Ending> {
    if (!this.#commands.current) return this.#scene.pr.state === "OPEN" ? "gave up" : "merged";
    const isDone = ({ report, flags }: Command): boolean =>
      report?.exit_code === 0 && !flags.dryRun && !this.#isAnythingLate();
    // Some run it once more, or plan again, to see that nothing is left.
    const isThorough = this.#dice.percent(20) || this.#round + 1 < this.#scene.scenario.rounds;
    if (!isThorough && isDone(this.#commands.last) && !this.#scene.scenario.rival) return "finished";
    for (let applies = 0; applies < PATIENCE; applies++) {
      const command = await this.#apply();
      if (!isThorough && isDone(command) && command.report!.notices.length === 0) return "finished";
      const ending = command.report && await this.#follow(command.report);
      if (ending) return ending;
    }
    return "gave up";
  }

  #apply(): Promise<Command> {
    const { push, lease, prompts } = this.#scene.scenario;
    const flags = { ...this.#flags, ...push && { allowPush: true }, ...lease && { lease } };
    const { allowMerge } = this.#flags;
    this.#flags = { allowMerge };
    const linger = async (): Promise<void> => {
      await this.#scene.clock.sleep(5000);
      this.#storm.pause();
      this.#storm.pause();
    };
    return this.#commands.apply(flags, prompts ? linger : undefined);
  }

  /** Takes the report's advice. Returns an ending if there is nothing more to do. */
  async #follow({ exit_code, error, steps, duplicates }: Report): Promise<Ending | undefined> {
    const { pr, clock, author } = this.#scene;
    if (pr.state !== "OPEN") return "merged";
    const reasons = steps.flatMap(({ status, reason }) => reason && status !== "pending" ? [reason] : []);
    const advice = [error?.problem, error?.next, ...reasons].join("\n");
    if (advice.includes("draft review of your own")) {
      const draft = pr.draftOf(author);
      this.#recorder.byOthers(() => this.#dice.percent(50) ? draft?.submit() : draft?.delete());
      await this.#storm.wait();
    } else if (advice.includes("reword it on the forge")) {
      for (const review of pr.reviews.filter(({ body }) => body.split(MARKER).length > 2)) {
        this.#recorder.byOthers(() => review.edit(author, review.body.replaceAll(MARKER, `Reworded.\n\n${MARKER}`)));
      }
      await this.#replan();
    } else if (advice.includes("can be deleted")) {
      const copies = duplicates.flatMap(({ ids }) => ids.slice(1));
      const comments = [...pr.comments, ...pr.threads.flatMap((thread) => thread.comments)];
      this.#recorder.byOthers(() => comments.find(({ databaseId }) => copies.includes(`${databaseId}`))?.delete());
      await this.#replan();
    } else if (error?.code === "throttled" || /\blease\b/.test(advice)) await clock.sleep(40 * 60_000);
    else if (error?.code === "blocked" && this.#commands.current!.blockers.length > 0) return await this.#unblock();
    else if (duplicates.length > 0 && exit_code !== 0 && !error && reasons.length === 0) {
      this.#flags.deleteDuplicates = duplicates.flatMap(({ ids }) => ids.slice(1));
    } else if (!error && /--resume|--allow-merge/.test(advice)) {
      // They are told to look first.
      await this.#storm.wait();
      const { resume, allowMerge } = this.#commands.last.flags;
      const isMerge = advice.includes("--allow-merge");
      this.#flags = { resume: advice.includes("--resume") || (isMerge && resume), allowMerge: isMerge || allowMerge };
      // A flag that did not help last time will not help alone.
      if (resume && !isMerge) await this.#replan();
    } else if (
      exit_code === 0 || error?.next.includes("threadplan plan") ||
      steps.some(({ status }) => status === "held" || status === "denied") && !error
    ) {
      if (!await this.#replan()) return pr.state === "OPEN" ? "gave up" : "merged";
      if (exit_code === 0 && this.#commands.current!.steps.length === 0) return "finished";
    }
    return undefined;
  }

  /** Whether something may have shown only after the last run, so that it takes another command to notice. */
  #isAnythingLate(): boolean {
    const [{ changes }, { last }] = [this.#recorder, this.#commands];
    return changes.some(({ shown, request }) =>
      shown > last.start && (!request || request.command !== last || shown > last.end)
    );
  }

  /** Planning again settles a blocker that is out of date. Writes that would each wake a bot stay blocked. */
  async #unblock(): Promise<Ending | undefined> {
    await this.#replan();
    await this.#decide(firstDecisions(this.#commands.current!, this.#scene, this.#dice));
    return this.#commands.current!.blockers.length > 0 ? "blocked" : undefined;
  }

  async #plan(): Promise<boolean> {
    const { scenario, pr } = this.#scene;
    const isFirst = !this.#commands.current;
    const options: PlanInput = {
      ...isFirst && scenario.push && { withPush: true },
      ...isFirst && scenario.metadata && { title: "Add the cart, fixed" },
      ...scenario.findings && { findings: { files: [{ name: "review.json", text: findingsOf(this.#round) }] } },
    };
    for (let tries = 0; tries < MOST_TRIES && pr.state === "OPEN"; tries++) {
      const { wrote, error } = await this.#commands.plan(options);
      if (wrote) return true;
      if (error?.includes("Cannot plan a push")) options.withPush = false;
    }
    return false;
  }

  /** Plans again, reads what changed, and stands by each decision that can still be made. */
  async #replan(): Promise<boolean> {
    if (!await this.#plan()) return false;
    const stale = this.#commands.current!.ledger.filter(({ actions, state }) =>
      state !== "deleted" && actions.some((action) => action.stale)
    );
    const reply = (kind: string): string | undefined =>
      kind === "thread" && this.#dice.percent(30) ? typed(this.#scene, this.#dice) : undefined;
    await this.#decide(stale.map(({ key, kind }) => ({ id: key, verdict: "keep", reply: reply(kind) })));
    return true;
  }

  #decide(wanted: DecisionInput[]): Promise<void> {
    return decideOrConcede(this.#commands, wanted);
  }
}

/** A reviewer's report. By the second round it has dropped one of its findings. */
function findingsOf(round: number): string {
  const findings = ["The total overflows.", "Nobody closes this file."].slice(round).map((body, index) => (
    { path: FILE, line: 15 + round + index, side: "RIGHT", severity: "Major", body }
  ));
  return JSON.stringify({ verdict: "COMMENT", summary: "", inline_comments: findings });
}
