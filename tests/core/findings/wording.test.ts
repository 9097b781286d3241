import { test } from "node:test";
import { assert, assertEquals, assertMatch } from "@std/assert";
import { summarySources } from "../../../src/core/findings/own-texts.ts";
import { withFindings } from "../../../src/core/findings/reconcile.ts";
import { madeSafe } from "../../../src/core/findings/safe-text.ts";
import { summaryText } from "../../../src/core/findings/summary.ts";
import { conversationAbout } from "../../../src/core/model/stand-ins.ts";
import { findingText } from "../../../src/core/triage/replies/finding-text.ts";
import { AUTHOR, comment, marked, NEW, PATH, planRound, PULL, thread } from "../triage/round.ts";

const finding = (body, more?) => ({ side: "new", severity: "minor", body, ...more });

async function reconciled(findings, threads = []) {
  const { items, context } = await planRound({ threads });
  const summary = conversationAbout(summarySources(PULL, [], ["findings-lint"])[0]);
  return withFindings(items(), {
    ...{
      ...context,
      trustedTools: [],
      reportedAt: new Map(),
      pull: PULL,
      conversations: [...context.conversations.values(), summary],
    },
    ...{ reports: [{ tool: "lint", findings }], hunks: new Map(), cap: 10, earlier: [], resolvedHere: () => false },
  }).items.map(({ entry }) => entry);
}

test("a clean first report adds nothing, and a finding about no file goes in the summary", async () => {
  assertEquals(await reconciled([]), []);
  const [entry, summary] = await reconciled([finding("The lock file is stale.")]);
  assertEquals([entry.at, entry.actions[0].verdict], [undefined, "context"]);
  assertMatch(summary.reply, /Outside the diff:\n\n- \*\*minor\*\*: The lock file is stale\.$/);
});

test("a regression that a person's account answered and left resolved is theirs to decide", async () => {
  const replies = ["fixed", "confirmed"].map((verdict) => [AUTHOR, marked("T10", verdict)]);
  const opening = marked("finding:lint:0", "confirmed", "Unexpected lookup.");
  const own = thread(10, 5, opening, { by: AUTHOR, replies, resolved: true, resolvedBy: AUTHOR });
  const [entry] = await reconciled([finding("Unexpected lookup.", { path: PATH, lines: own.reviewedLines })], [own]);
  assertEquals(entry.actions[0].verdict, "undecided");
  assertMatch(entry.actions[0].note, /^Reported again, and resolved/);
});

test("a summary shortens long findings, and counts those that do not fit in a comment", () => {
  const outside = Array(100).fill(finding("word ".repeat(200)));
  const text = summaryText({ tool: "lint", findings: outside }, { outside, doubtful: [], capped: [] }, NEW);
  const shown = text.match(/^- \*\*minor\*\*: .{600} \.\.\.$/gm).length;
  assert(text.length < 60_000 && text.endsWith(`\n- and ${100 - shown} more, which the plan lists`));
});

test("a marker names a summary only by a well-formed key", () => {
  const comments = ["findings-lint", "findings-Not A Key"].map((id) => comment(1, AUTHOR, marked(id, "context")));
  assertEquals(summarySources(PULL, comments, []).map(({ id }) => id), ["findings-lint"]);
});

test("a finding is never posted without a heading or words", async () => {
  const { findings } = await madeSafe({ tool: "lint", findings: [finding("\n")] }, String);
  assertEquals(findingText({ severity: "!!" }, findings[0].body), "**Finding**\n\n(no message)");
});

test("a suggestion gains no line in its fence", () => {
  const posted = (suggestion) => findingText({ severity: "minor", suggestion }, "B").split("```suggestion\n")[1];
  assertEquals(["", "a", "a\n\n"].map(posted), ["```", "a\n```", "a\n\n```"]);
});
