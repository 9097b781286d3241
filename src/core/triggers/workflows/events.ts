import { BOTS } from "../../model/bots/known-bots.ts";
import type { Actor, Comparison } from "../../model/review.ts";
import { all, maybe, no, type TriggerAnswer, YES } from "../answer.ts";
import type { Survey } from "../survey.ts";
import type { ProposedWrite } from "../writes.ts";
import { type Fields, Unknown, type Value } from "./expression.ts";
import { accountOf, currentText, githubContext, isFork, issueOf, pullRequestOf } from "./payload.ts";
import type { WorkflowTree, WorkflowTrees } from "./trees.ts";

/** One event, with all that decides which workflows it starts. */
export interface Event {
  name: string;
  action?: string;
  /** Whether it is fired, and may start workflows at all. */
  fires: TriggerAnswer;
  /** Where its workflow files come from. */
  tree: WorkflowTree;
  github: Fields;
  /** The texts in which a tool looks for its name. */
  said: Value[];
  /** What branch filters are matched on. Undefined when unknown. */
  branch?: string;
  /** What path filters are matched on. Undefined when unknown. */
  changes?: Comparison;
  /** For `workflow_run`: the name of the workflow that ran. */
  upstream?: string;
  /** For a dispatch: the step that sends it. */
  sentBy?: string;
  /** For `workflow_dispatch`: the path of the one workflow that it starts, if that is known. */
  target?: string;
  /** Nothing shows that it follows from the write, so only what could matter to the order is reported. */
  conjectured?: boolean;
}

interface Moment {
  survey: Survey;
  trees: WorkflowTrees;
  head: string;
}

type CommentPayload = Fields & { body: Value };

const SKIP = /\[(?:skip ci|ci skip|no ci|skip actions|actions skip)\]|\n\n\nskip-checks: ?true\n?$/;

export function isWorkflowToken(actor: Actor): boolean {
  return actor.bot && actor.login === "github-actions";
}

export function eventsOf(write: ProposedWrite, survey: Survey, trees: WorkflowTrees): Event[] {
  const heads = write.kind === "push" || write.heads.length === 0 ? [survey.finalSha] : [...new Set(write.heads)];
  const events = heads.flatMap((head) => fired(write, { survey, trees, head }));
  if (!isWorkflowToken(survey.actor)) return events;
  return events.map((event) => {
    const token = event.name === "pull_request" && event.action === "synchronize"
      ? maybe("a push with a workflow's token may start a run that awaits approval")
      : no("writes with a workflow's token start no workflows");
    return { ...event, fires: all(token, event.fires) };
  });
}

/** The events of one run of a workflow, which `cause` started. */
export function runEvents(
  upstream: string,
  cause: Event,
  fires: TriggerAnswer,
  survey: Survey,
  trees: WorkflowTrees,
): Event[] {
  const { headRef, defaultSha } = survey.review.pull;
  const branch = cause.name === "push" || cause.name === "pull_request" ? headRef : undefined;
  const workflow_run = { name: upstream, event: cause.name, ...(branch !== undefined && { head_branch: branch }) };
  return ["completed", "requested", "in_progress"].map((action) => {
    const github = githubContext(survey, "workflow_run", { action, workflow_run });
    const [tree, conjectured] = [trees.at(defaultSha), cause.conjectured];
    return { name: "workflow_run", action, fires, tree, github, said: [], branch, upstream, conjectured };
  });
}

function fired(write: ProposedWrite, moment: Moment): Event[] {
  const bodies: Value[] = write.texts.length > 0 ? [...new Set(write.texts)] : [new Unknown("the text of the write")];
  const user = accountOf(moment.survey.actor);
  switch (write.kind) {
    case "push":
      return [...pushEvents(moment), ...pullEvents(moment, "synchronize", {})];
    case "submit": {
      const review = { body: write.reviewBody || null, state: "commented", user };
      const edited = reviewEvent(moment, "edited", review);
      const replies = write.texts.length === 0 && write.reviewBody ? [] : bodies;
      return [
        reviewEvent(moment, "submitted", review),
        ...replies.map((body) => threadEvent(moment, "created", { body, user })),
        { ...edited, fires: all(maybe("a submit may also fire edited"), edited.fires) },
      ];
    }
    case "comment":
    case "command":
      return bodies.map((body) => commentEvent(moment, "created", { body, user }));
    case "edit":
    case "delete":
      return bodies.flatMap((body) => changeEvents(write, moment, body));
    case "metadata":
      return (["title", "body"] as const)
        .filter((field) => write.subject !== (field === "title" ? "description" : "title"))
        .flatMap((field) => {
          const changes = { title: null, body: null, base: null, [field]: {} };
          return pullEvents(moment, "edited", { changes }, { [field]: bodies[0]! });
        });
    case "request-review":
      return reviewersOf(write).flatMap((requested_reviewer) =>
        pullEvents(moment, "review_requested", { requested_reviewer })
      );
    case "react":
    case "resolve":
    case "reopen":
      return [];
  }
}

/** The comment may be another writer's, so its author is left unknown. */
function changeEvents({ kind, subject }: ProposedWrite, moment: Moment, body: Value): Event[] {
  const action = kind === "edit" ? "edited" : "deleted";
  const concerns = (what: string): boolean => subject === undefined || subject === what;
  return [
    ...concerns("thread") ? [threadEvent(moment, action, { body })] : [],
    ...concerns("comment") ? [commentEvent(moment, action, { body })] : [],
    ...concerns("review") && kind === "edit" ? [reviewEvent(moment, action, { body, state: "commented" })] : [],
  ];
}

/** A bot has several spellings, and the payload may hold any of them. */
function reviewersOf(write: ProposedWrite): Fields[] {
  if (write.reviewer) return [{ login: write.reviewer }];
  const logins = BOTS.find(({ id }) => id === write.bot)?.logins ?? [];
  return logins.length === 0 ? [{}] : logins.flatMap((login) => [{ login }, { login: `${login}[bot]` }]);
}

function pushEvents({ survey, trees, head }: Moment): Event[] {
  if (isFork(survey)) return [];
  const { tipSha, headRef } = survey.review.pull;
  const comparison = head === tipSha ? undefined : survey.code.comparison(tipSha, head);
  // Pushes are filtered on the two-dot diff, which a comparison gives only for a fast-forward.
  const changes = comparison?.mergeBase === tipSha ? comparison : undefined;
  const message = commitMessageOf(head, changes);
  const head_commit = { ...(message !== undefined && { message: message.trimEnd() }) };
  const payload = { ref: `refs/heads/${headRef}`, created: false, deleted: false, forced: false, head_commit };
  const earlier = changes?.commits?.some((commit) => SKIP.test(commit.message))
    ? maybe("an earlier commit of the push asks to skip workflows")
    : YES;
  const fires = all(unskipped(message), earlier);
  const github = githubContext(survey, "push", payload);
  return [{ name: "push", fires, tree: trees.at(head), github, said: [], branch: headRef, changes }];
}

function pullEvents({ survey, trees, head }: Moment, action: string, extra: Fields, edits: Fields = {}): Event[] {
  const { pull } = survey.review;
  const pull_request = { ...pullRequestOf(survey, head), ...edits };
  // With nothing to push, the write stands for a later push, whose files and message nobody knows.
  const foreseen = action !== "synchronize" || head !== pull.tipSha;
  const changes = foreseen ? survey.code.comparison(pull.baseSha, head) : undefined;
  const event = (name: string, tree: WorkflowTree, fires: TriggerAnswer): Event => ({
    name,
    action,
    fires,
    tree,
    github: githubContext(survey, name, { action, number: pull.number, pull_request, ...extra }),
    said: [edits.title ?? currentText(survey, "title"), edits.body ?? currentText(survey, "description")],
    branch: pull.baseRef,
    changes,
  });
  const conflicted = action !== "synchronize" && head === pull.reportedSha
    ? no("pull_request starts nothing while the pull request has conflicts")
    : maybe("the pull request has conflicts, which the push may settle");
  const fires = all(unskipped(commitMessageOf(head, changes)), pull.conflicts ? conflicted : YES);
  return [
    event("pull_request", trees.merged(pull.baseSha, head), fires),
    // Older Enterprise servers read this event's workflows from the base branch.
    ...[...new Set([pull.defaultSha, pull.baseSha])].map((sha) => event("pull_request_target", trees.at(sha), YES)),
  ];
}

function reviewEvent(moment: Moment, action: string, review: CommentPayload): Event {
  return mergeEvent(moment, "pull_request_review", action, { review }, review.body);
}

function threadEvent(moment: Moment, action: string, comment: CommentPayload): Event {
  return mergeEvent(moment, "pull_request_review_comment", action, { comment }, comment.body);
}

function mergeEvent({ survey, trees, head }: Moment, name: string, action: string, what: Fields, body: Value): Event {
  const { pull } = survey.review;
  const payload = { ...actionFields(action), pull_request: pullRequestOf(survey, head), ...what };
  return {
    name,
    action,
    fires: pull.conflicts ? maybe("the pull request has conflicts, which may stop the run") : YES,
    tree: trees.merged(pull.baseSha, head),
    github: githubContext(survey, name, payload),
    said: [body],
  };
}

function commentEvent({ survey, trees }: Moment, action: string, comment: CommentPayload): Event {
  const github = githubContext(survey, "issue_comment", { ...actionFields(action), issue: issueOf(survey), comment });
  const tree = trees.at(survey.review.pull.defaultSha);
  return { name: "issue_comment", action, fires: YES, tree, github, said: [comment.body] };
}

function actionFields(action: string): Fields {
  return { action, changes: action === "edited" ? {} : null };
}

function commitMessageOf(sha: string, changes: Comparison | undefined): string | undefined {
  return changes?.commits?.find((commit) => commit.sha === sha)?.message;
}

function unskipped(message = ""): TriggerAnswer {
  return SKIP.test(message) ? no("the head commit's message skips workflows") : YES;
}
