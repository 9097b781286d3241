// The pull request on which the first release wrote tests/fixtures/release. After a change here, record them again.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openSandbox, source } from "../support/stage.ts";

export const FIXTURES = join(import.meta.dirname!, "..", "fixtures", "release");

/** Stands for the sandbox's address, whose port differs in each run. */
export const HOST = "127.0.0.1:1";

export async function openScene(t: Parameters<typeof openSandbox>[0]) {
  // The release asks for larger pages of diffs than GitLab 17 can send, so it is given a later GitLab.
  const stage = await openSandbox(t, t.forge === "gitlab" ? { switches: { largeDiffPagesFail: false } } : {});
  const [fixed, wrong, question] = [
    stage.thread(10),
    stage.thread(20),
    stage.thread(30, stage.reviewer, "Why thirty?"),
  ];
  stage.pr.push({ "src/cart.ts": source(100, { 10: "const value10 = discounted(10);" }) });
  const finding = { path: "src/cart.ts", line: 50, side: "RIGHT", severity: "Major", body: "This can overflow." };
  writeFileSync(join(stage.dir, "lint.json"), JSON.stringify({ verdict: "COMMENT", inline_comments: [finding] }));
  const decisions = [
    { id: fixed.id, verdict: "fixed", cite: ["src/cart.ts:10"] },
    { id: wrong.id, verdict: "incorrect", cite: ["src/cart.ts:20"] },
    { id: question.id, verdict: "answered", reply: "It is the number of days in the billing period." },
  ];
  /** Everything that a reader of the pull request sees. */
  const published = () => ({
    threads: stage.pr.threads.map(({ comments, isResolved }) => ({
      comments: comments.map(({ body }) => body),
      reactions: comments[0].reactions.length,
      isResolved,
    })),
    comments: stage.pr.comments.map(({ body }) => body),
  });
  return { ...stage, decisions, published };
}
