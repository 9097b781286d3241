// Stops or disturbs `apply` at each of its write requests, runs it again, and judges by what the sandbox holds.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { assert, assertEquals } from "@std/assert";
import type { StepReport } from "../../src/applying/schema.ts";
import type { Transport } from "../../src/forge/ports.ts";
import { httpTransport } from "../../src/forge/transport.ts";
import type { Thread, TransportFault } from "../../src/sandbox/mod.ts";
import { matrixTest } from "./matrix.ts";
import { openStage, PLAN, type Stage, type StageOptions } from "./stage.ts";

export interface Scenario<Scene extends { contested: Thread } = { contested: Thread }> {
  /** The first operation of each write request of an undisturbed run. */
  writes: string[];
  /** Builds the pull request, the same way each time. A reviewer may object in `contested`, which the plan resolves. */
  arrange(stage: Stage): Scene;
  decide(stage: Stage, scene: Scene): Promise<void>;
  /** Asserts that everything stands exactly once. The contested thread is left out when there was an objection. */
  assertPublished(stage: Stage, scene: Scene, objected?: boolean): void;
}

const plans = new Map<unknown, { host: string; text: string }>();

/** A stage with the scenario's plan on it. The sandbox's ids repeat, so the plan is made once. */
export async function openScenario<Scene extends { contested: Thread }>(
  t: Parameters<typeof openStage>[0],
  scenario: Scenario<Scene>,
  options?: StageOptions,
) {
  const stage = await openStage(t, options);
  const scene = scenario.arrange(stage);
  const known = options ? undefined : plans.get(scenario);
  if (known) {
    mkdirSync(dirname(join(stage.dir, PLAN)), { recursive: true });
    writeFileSync(join(stage.dir, PLAN), known.text.replaceAll(known.host, stage.sandbox.host));
  } else {
    await stage.plan();
    await scenario.decide(stage, scene);
    if (!options) plans.set(scenario, { host: stage.sandbox.host, text: stage.text() });
  }
  return { stage, scene };
}

/** Leaves the forge, the clock and the state folder as a kill at that write request would. */
export async function killApply(
  stage: Stage,
  writeIndex: number,
  at: "before" | "after",
  meanwhile = () => {},
  flags: string[] = [],
) {
  const [state, copy] = [stage.env.XDG_STATE_HOME!, join(stage.dir, "state-at-kill")];
  const http = httpTransport(stage.sandbox.url, {});
  const fatal = stage.sandbox.writes.length + writeIndex;
  let dead = false;
  // The sandbox picks the moment, since a push does not pass through the transport.
  const off = stage.sandbox.before((request) => {
    if (request.writeIndex !== fatal) return;
    meanwhile();
    if (at === "before") stage.sandbox.faults.add({ kind: "drop", at }, { when: (one) => one.writeIndex === fatal });
    cpSync(state, copy, { recursive: true });
    dead = true;
  });
  const transport: Transport = async (request) => {
    const response = dead ? undefined : await http(request);
    if (dead || !response) throw new Error("killed");
    return response;
  };
  const clock = { now: stage.clock.now, sleep: (ms: number) => stage.clock.sleep(dead ? 0 : ms) };
  await stage.run(["apply", PLAN, "--yes", ...flags], { transport, clock });
  off();
  assert(dead, `there is no write request ${writeIndex}`);
  stage.loseJournal();
  cpSync(copy, state, { recursive: true });
}

export const LAG = { ms: 8000 };

export const LOSSES: Record<string, TransportFault> = {
  "is dropped on its way": { kind: "drop", at: "before" },
  "loses its response": { kind: "drop", at: "after" },
  "is stored and answered with 500": { kind: "error", at: "after", status: 500 },
  "lands late": { kind: "late", ms: 12_000 },
};

export function crashMatrix<Scene extends { contested: Thread }>(scenario: Scenario<Scene>) {
  test("an undisturbed run sends exactly the write requests that the matrix disturbs", async (t) => {
    const { stage, scene } = await openScenario(t, scenario);
    assertEquals((await stage.apply()).code, 0);
    assertEquals(stage.sandbox.writes.map((write) => write.operations[0]), scenario.writes);
    scenario.assertPublished(stage, scene);
  });

  for (const [index, operation] of scenario.writes.entries()) {
    for (const at of ["before", "after"] as const) {
      for (const journal of [true, false]) {
        for (const twist of ["prompt reads", "lagging reads", "an objection"]) {
          matrixTest(
            `killed ${at} ${operation}, ${journal ? "with" : "without"} the journal, with ${twist}`,
            async (t) => {
              const { stage, scene } = await openScenario(t, scenario);
              const objected = twist === "an objection";
              if (twist === "lagging reads") stage.sandbox.faults.lag = LAG;
              await killApply(stage, index, at, () => {
                if (objected) scene.contested.reply(stage.reviewer, "Wait, this is still wrong.");
              });
              if (!journal) stage.loseJournal();
              const closedBefore = scene.contested.isResolved;
              const steps = await finish(stage, journal, objected ? stage.keyOf(scene.contested) : undefined);
              scenario.assertPublished(stage, scene, objected);
              if (!objected) return;
              assertEquals(steps.find((step) => step.do === "resolve")?.status, "held");
              // Without a journal our resolve looks like the person's own, so it is reported and not undone.
              assertEquals(scene.contested.isResolved, closedBefore && !journal);
            },
          );
        }
      }
    }

    for (const [loss, fault] of Object.entries(LOSSES)) {
      for (const lag of [undefined, LAG]) {
        matrixTest(`${operation} ${loss}${lag ? ", with lagging reads" : ""}`, async (t) => {
          const attempt = async (journal: boolean) => {
            const { stage, scene } = await openScenario(t, scenario);
            stage.sandbox.faults.lag = lag;
            stage.sandbox.faults.add(fault, { when: (request) => request.writeIndex === index });
            const { code, stdout } = await stage.apply();
            assertEquals(stage.sandbox.faults.unspent, []);
            const neverArrives = operation === "addComment" && "at" in fault && fault.at === "before";
            assertEquals(code, neverArrives ? 5 : 0, stdout);
            const sent = stage.sandbox.writes.length;
            if (!journal) stage.loseJournal();
            await finish(stage, journal);
            if (code === 0) {
              stage.loseJournal();
              await finish(stage, false);
              assertEquals(stage.sandbox.writes.length, sent);
            }
            scenario.assertPublished(stage, scene);
            return code;
          };
          if (await attempt(true) !== 0) await attempt(false);
        });
      }
    }
  }
}

/** Reruns, and adds --resume only for the two things that cannot be known. Returns the contested entry's steps. */
async function finish(stage: Stage, journal: boolean, contested?: string): Promise<StepReport[]> {
  const unfinished = (steps: StepReport[]) =>
    steps.filter(({ entry, status }) => entry && entry !== contested && status !== "done" && status !== "already");
  let { code, report, stdout } = await stage.apply();
  assertEquals(report.error, undefined);
  if (unfinished(report.steps).length > 0) {
    const unknowable = journal ? "comment unknown" : "resolve held";
    for (const step of unfinished(report.steps)) assertEquals(`${step.do} ${step.status}`, unknowable, stdout);
    assertEquals(code, 5);
    ({ code, report, stdout } = await stage.apply("--resume"));
  }
  await stage.sandbox.settle();
  assertEquals([code, unfinished(report.steps), report.duplicates], [contested ? 5 : 0, [], []], stdout);
  assertEquals(stage.pr.draftOf(stage.author), undefined, "a draft was left behind");
  assertEquals(stage.sandbox.events.filter(({ name }) => name.endsWith(".deleted")).map(({ name }) => name), []);
  return report.steps.filter((step: StepReport) => step.entry === contested);
}
