import { answerFrom } from "../core/learn/answer-from.ts";
import { itemsOf } from "../core/plan/steps.ts";
import { NO_REPLY } from "../core/triage/replies/replies.ts";
import { actionsIn } from "../core/triage/requests.ts";
import { ThreadplanError } from "../lib/errors.ts";
import { withSlashes } from "../lib/files.ts";
import { option, phrase } from "../lib/phrase.ts";
import type { Runtime } from "../lib/runtime.ts";
import { type AnswersDraft, draftAnswers } from "./config/write-answers.ts";
import { decide, type Decided, type DecideOptions, type DecisionInput } from "./decide/decide.ts";

/** Declines some remarks, and drafts a standing answer for each of their rules. If it cannot do both, it does neither. */
export async function decideAlways(
  name: string,
  given: DecisionInput,
  runtime: Runtime,
  options: DecideOptions,
): Promise<Decided & { answers: AnswersDraft }> {
  const state = `${name} is unchanged`;
  const words = given.attest ?? (given.reply === NO_REPLY ? undefined : given.reply);
  if (given.verdict !== "declined" || !words?.trim()) {
    throw new ThreadplanError("usage", {
      problem: "A standing answer declines a remark, in your own words",
      state,
      next: phrase`give the verdict declined, and the words with ${option("reply")}`,
    });
  }
  // These threads are closed by the same words that will close the later ones.
  const decision = { ...given, attest: words };
  // This only finds the remarks, so a cited check need not run for it.
  const { plan, chosen } = await decide(name, [{ ...decision, run_check: undefined }], runtime, { dryRun: true });
  // A batch can leave some members undecided, and no answer is drafted from those.
  const drafts = actionsIn(itemsOf(plan)).filter(({ id, action }) =>
    chosen.includes(id) && action.verdict === "declined"
  )
    .map(({ id, item, action }) => ({ id, answer: answerFrom(item, action) }));
  const details = drafts.flatMap(({ id, answer }) => answer.holds ? [] : `${id}: ${answer.problem}`);
  if (details.length > 0) {
    throw new ThreadplanError("invalid-decision", {
      problem: "A standing answer is for a bot's rule",
      details,
      state,
      next: "decide those remarks for this plan alone",
    });
  }
  const paths = "filter" in given && given.filter.path
    ? { paths: given.filter.path.map((one) => withSlashes(one)) }
    : {};
  const answers = await draftAnswers(
    drafts.flatMap(({ answer }) => answer.holds ? [answer.value] : [])
      .map(({ bot, rule, reply }) => ({ bot, rule, ...paths, reply })),
    runtime,
  );
  const decided = await decide(name, [decision], runtime, options);
  if (!options.dryRun) await answers.save();
  return { ...decided, answers };
}
