// A second user of threadplan, with an account, a plan and a journal of their own.
import type { DecisionInput } from "../../src/app/decide/decide.ts";
import type { Entry } from "../../src/core/triage/schema.ts";
import { Commands } from "./commands.ts";
import { decideOrConcede, decisionOn, typed } from "./decisions.ts";
import { Dice } from "./dice.ts";
import type { Recorder } from "./recorder.ts";
import { type Scene, signedIn } from "./scene.ts";

export class Colleague {
  readonly #scene: Scene;
  readonly #recorder: Recorder;
  readonly #commands: Commands;
  readonly #dice: Dice;

  constructor(scene: Scene, recorder: Recorder) {
    const author = scene.sandbox.user("colleague");
    scene.repo.grant(author, "write");
    this.#scene = {
      ...scene,
      scenario: { ...scene.scenario, onDisk: false },
      author,
      dir: "/",
      env: { ...scene.env, ...signedIn(scene, author) },
    };
    this.#recorder = recorder;
    this.#commands = new Commands(this.#scene, recorder);
    this.#dice = new Dice(scene.scenario.seed, "colleague");
  }

  /** Answers one of the threads that the first user has decided. Whatever the report says, they leave it at that. */
  async answer(decided: readonly Entry[]): Promise<void> {
    const commands = this.#commands;
    if (decided.length === 0 || !(await commands.plan({})).wrote) return;
    const theirs = this.#dice.pick(decided);
    const entry = commands.current!.ledger.find(({ url }) => url === theirs.url);
    if (!entry) return;
    await decideOrConcede(commands, [this.#decisionOn(entry, theirs)]);
    await commands.apply({ lease: this.#scene.scenario.lease });
  }

  #decisionOn(entry: Entry, { actions: [theirs] }: Entry): DecisionInput {
    const [dice, common] = [this.#dice, { id: entry.key, only: true }];
    const stance = dice.weighted({ "agrees": 35, "judges afresh": 25, "objects": 40 });
    this.#recorder.note(`colleague: ${stance}`);
    if (stance === "judges afresh") return decisionOn(entry, this.#scene, dice);
    if (stance === "objects") {
      return { ...common, verdict: "confirmed", reply: `Still wrong, see ${this.#scene.words()}. Do not close.` };
    }
    const { verdict, evidence: [piece] = [] } = theirs!;
    const reply = dice.percent(60) ? typed(this.#scene, dice) : undefined;
    const place = entry.at ? [entry.at] : [];
    const evidence = !piece
      ? {}
      : "at" in piece
      ? { cite: place }
      : "gone" in piece
      ? { gone: place }
      : { attest: "I have checked it." };
    return { ...common, verdict, reply, ...evidence };
  }
}
