// How the bots and the person of `demo --serve` answer. They act at once, where real ones take minutes.
import { shortSha } from "../../core/model/place.ts";
import { type Finding, findingsIn, LINT_RULES, REVIEW_RULES, type Rule } from "./findings.ts";
import type { Account, DemoForge, DemoThread, Sandbox } from "./forges.ts";
import type { Scene } from "./scene.ts";

const SIGNATURE = "<!-- This is an auto-generated reply by CodeRabbit -->";

export function startReviewers(sandbox: Sandbox, forge: DemoForge, scene: Scene<Account>): void {
  startCodeRabbit(sandbox, forge, scene);

  // The forge's own bot reviews only when it is asked, and does not answer a plain reply.
  const ownBot = sandbox.bot(forge.ownBot);
  sandbox.reviewer(ownBot, {
    on: [forge.requestEvent],
    when: ({ reviewer = ownBot }) => reviewer === ownBot,
    act(): void {
      const opened = openThreads(ownBot, REVIEW_RULES, scene);
      forge.summarize(scene.pr, ownBot, `Reviewed commit ${scene.pr.head}. New comments: ${opened}.`);
    },
  });

  // The team's own bot has no profile, so threadplan cannot know that only a push wakes it.
  const linter = sandbox.bot("shop-lint");
  sandbox.reviewer(linter, {
    on: [forge.pushEvent],
    check: "shop-lint",
    act: () => void openThreads(linter, LINT_RULES, scene),
  });

  const { reviewer, author, threads: { stacking } } = scene;
  sandbox.reviewer(reviewer, {
    on: [forge.replyEvent],
    when: ({ actor, thread }) => actor === author && thread === stacking,
    act: () => void stacking.resolve(reviewer),
  });
}

/** With its default settings, CodeRabbit reviews each push and answers each reply in its own threads. */
function startCodeRabbit(sandbox: Sandbox, forge: DemoForge, scene: Scene<Account>): void {
  const { pr, coderabbit, author } = scene;
  const objections = new Set<string>();
  const awaitsAnswer = ({ comments }: DemoThread): boolean =>
    comments[0]?.author === coderabbit && comments.at(-1)?.author === author;
  const answer = (thread: DemoThread): void => {
    const finding = findingsAtHead(REVIEW_RULES, scene).find((one) => isAbout(thread, one));
    const objection = `${thread.id} ${finding?.says}`;
    const words = !finding
      ? `Thanks. I no longer see the problem in ${shortSha(pr.head)}.\n\n<!-- <review_comment_addressed> -->`
      : objections.has(objection)
      ? "Understood. I withdraw this remark.\n\n<!-- <review_comment_withdrawn> -->"
      : finding.says;
    objections.add(objection);
    thread.reply(coderabbit, `${words}\n\n${SIGNATURE}`);
  };

  sandbox.reviewer(coderabbit, {
    on: [forge.replyEvent],
    when: ({ actor }) => actor === author,
    act(_, { event: { thread } }): void {
      // A reply about a commit that is not pushed yet is answered with the review of that push.
      if (thread && awaitsAnswer(thread) && !/\bis prepared\b/.test(thread.comments.at(-1)!.body)) answer(thread);
    },
  });
  sandbox.reviewer(coderabbit, {
    on: [forge.pushEvent],
    check: "CodeRabbit",
    pausedBy: "@coderabbitai pause",
    resumedBy: "@coderabbitai resume",
    calledBy: "@coderabbitai review",
    act(): void {
      pr.threads.filter(awaitsAnswer).forEach(answer);
      const opened = openThreads(coderabbit, REVIEW_RULES, scene, "_⚠️ Potential issue_ | _🟠 Major_\n\n");
      forge.summarize(pr, coderabbit, `**Actionable comments posted: ${opened}**\n\nReviewed commit ${pr.head}.`);
    },
  });
}

/** Opens a thread for each finding that is not under discussion and was not made before, and returns their number. */
function openThreads(bot: Account, rules: readonly Rule[], scene: Scene<Account>, heading = ""): number {
  const isRaised = (finding: Finding): boolean =>
    scene.pr.threads.some((thread) =>
      thread.comments.some(({ body }) => body.includes(finding.says)) ||
      (!thread.isResolved && isAbout(thread, finding))
    );
  const fresh = findingsAtHead(rules, scene).filter((finding) => !isRaised(finding));
  for (const { path, line, says } of fresh) scene.pr.thread(bot, { path, line, body: `${heading}**${says}**` });
  return fresh.length;
}

function findingsAtHead(rules: readonly Rule[], { pr, repo }: Scene<Account>): Finding[] {
  return findingsIn(rules, (path) => repo.read(pr.head, path));
}

function isAbout({ comments }: DemoThread, { topic, says }: Finding): boolean {
  const body = comments[0]?.body ?? "";
  return (topic !== undefined && body.includes(topic)) || body.includes(says);
}
