import type { CheckRun } from "../../core/model/check-runs.ts";
import type { ChangeRequest } from "../../core/model/review.ts";
import { outputFingerprint } from "../../core/model/output-fingerprint.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { itemsOf } from "../../core/plan/steps.ts";
import { FIELDS, metadataConversation } from "../../core/triage/ledger/metadata.ts";
import { outputsOf } from "../../core/triage/ledger/outputs.ts";
import { conversationsFor, type View } from "../apply/engine/view.ts";
import { readFollowingRuns } from "../session/following-runs.ts";
import type { Session } from "../session/session.ts";

/** One complete snapshot: the review, with the checks' outputs among its conversations, and the runs. */
export interface Look extends View {
  runs: CheckRun[];
  /** Read only for a plan that asks a person again. */
  changeRequests?: ChangeRequest[];
  /** Why some or all of the runs cannot be read. */
  unreadable?: string;
}

export async function takeLook(session: Session, plan: Plan): Promise<Look> {
  const { head_sha, final_sha } = plan.target;
  const reader = await session.reader();
  const earlier = itemsOf(plan).flatMap(({ entry, observation }) =>
    entry.kind === "output" && observation.reviewed ? [observation.reviewed] : []
  );
  // Runs come first: a bot comments and then ends its run, so the other order could see it ended and miss its words.
  const read = await reader.readRuns([final_sha, head_sha, ...earlier]);
  const review = await reader.readReview();
  const listed = Array.isArray(read) ? read : [];
  // These are read after the review, but a watch ends only when a second look agrees.
  const following = await readFollowingRuns(session, plan, review.pull, listed);
  const runs = [...listed, ...Array.isArray(following) ? following : []];
  const [unreadable] = [read, following].flatMap((list) => Array.isArray(list) ? [] : [list.unavailable]);
  const outputs = outputsOf(runs, {
    threads: review.threads,
    automations: plan.triggers.automations,
    snapshot: plan.snapshot,
  });
  const conversations = [
    ...await conversationsFor(plan, review, outputs, session),
    ...FIELDS.map((field) => metadataConversation(field, review.pull)),
  ];
  const changeRequests = plan.ask_again && await reader.readChangeRequests();
  return {
    ...review,
    ...Array.isArray(changeRequests) && { changeRequests },
    conversations: new Map(conversations.map((one) => [one.id, one])),
    runs,
    ...(unreadable !== undefined && { unreadable }),
  };
}

export function agree(a: Look, b: Look): boolean {
  return digestOf(a) === digestOf(b);
}

function digestOf({ pull, conversations, runs, unreadable }: Look): string {
  const talk = [...conversations.values()].map(({ id, thread, remarks }) =>
    [id, thread?.resolved, ...remarks.flatMap(({ comment, hash }) => [comment.id, hash])].join(" ")
  );
  const checks = runs.map((run) => [run.id, run.status, run.statusLine, outputFingerprint(run)].join(" "));
  const head = [pull.state, pull.headRepository?.id, pull.headRef, pull.tipSha, pull.reportedSha];
  return JSON.stringify([head, pull.title, pull.body, talk.sort(), checks.sort(), !!unreadable]);
}
