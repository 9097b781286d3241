// The questions of a round, on a terminal.
import type { Choice, Person } from "../../app/round/person.ts";
import { visible } from "../../core/model/text/escape.ts";
import { fixingOn } from "../commands/fix.ts";
import { chooseByKey } from "../input.ts";
import type { CommandContext } from "../output.ts";
import { runScreen } from "../tui/run.ts";
import { fitsOnScreen } from "./reading.ts";
import { likelyFixAsText, likelyFixesHeading, listed, standingLines } from "./text.ts";

const CHOICES: Readonly<Record<Choice, { key: string; label: string }>> = {
  publish: { key: "p", label: "preview and publish" },
  review: { key: "r", label: "review" },
  refresh: { key: "c", label: "check for changes" },
  leave: { key: "q", label: "quit" },
};

const [YES, NO, QUIT] = [{ key: "y", label: "yes" }, { key: "n", label: "no" }, CHOICES.leave];

/** Undefined without a terminal. */
export function personAt(context: CommandContext): Person | undefined {
  const { host, host: { prompt }, out } = context;
  if (!prompt || !host.openTerminal) return undefined;
  const readKey = host.promptKey ?? prompt;
  const ask = async (question: string): Promise<boolean> =>
    await chooseByKey(readKey, question, { yes: YES, no: NO }) === "yes";

  return {
    async askToCommit({ paths, untracked, subject: usual }): ReturnType<Person["askToCommit"]> {
      out.note([
        "\nThese changes are not committed, so they are neither evidence nor pushed:",
        // Every file that a yes would commit is named, however many there are.
        ...paths.map((path) => `  ${path}`),
        ...untracked.length > 0 ? ["New files are left out until you `git add` them:", ...listed(untracked)] : [],
      ].join("\n"));
      const options = { yes: YES, reword: { key: "e", label: "edit the subject" }, no: NO, leave: QUIT };
      for (;;) {
        const answer = await chooseByKey(readKey, `Commit them as "${usual}"?`, options) ?? "leave";
        if (answer === "no" || answer === "leave") return answer;
        const subject = answer === "yes" ? usual : (await prompt("Subject: ")).trim();
        if (subject) return { subject };
      }
    },
    async askIfFixed(fix, { number, all, text }): ReturnType<Person["askIfFixed"]> {
      const heading = number === 1 ? `\n${likelyFixesHeading(all)}\n` : "";
      // The question takes the last row.
      const fits = (block: string): boolean => fitsOnScreen(`${heading}\n${block}\n`, host);
      out.note(`${heading}\n${likelyFixAsText(fix, text, fits)}`);
      return await chooseByKey(readKey, `Fixed (${number} of ${all.length})?`, { yes: YES, no: NO, leave: QUIT }) ??
        "leave";
    },
    async review(file): ReturnType<Person["review"]> {
      const { isInterrupted } = await runScreen(file, {}, context);
      return isInterrupted ? "leave" : "go-on";
    },
    async choose(standing, choices, isOnBranch): Promise<Choice> {
      const how = isOnBranch
        ? "Fix them in your editor and press c, or quit and come back."
        : `To fix them, quit, check out ${standing.plan.target.head_ref} in a clone, and run the round there.`;
      const byHand = standing.toFix.length > 0
        ? [`${how} If you publish first, each reply says that the problem is still there.`]
        : [];
      out.note(["", ...standingLines(standing), ...byHand].join("\n"));
      const offered = Object.fromEntries(choices.map((choice) => [choice, CHOICES[choice]]));
      return await chooseByKey(readKey, "What now?", offered) as Choice | undefined ?? "leave";
    },
    askToWait: () => ask("Wait for the bots and the checks?"),
    askToPlanAgain: () => ask("Read what changed, and go on?"),
    async approve(question): ReturnType<Person["approve"]> {
      const answer = (await prompt(`${visible(question)} (b goes back to the review) [y/N] `)).trim();
      return /^b(ack)?$/i.test(answer) ? "review" : /^y(es)?$/i.test(answer);
    },
    fixing: fixingOn(context, false, ask),
  };
}
