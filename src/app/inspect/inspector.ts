import type { Conversation, FileAt, Pull } from "../../core/model/review.ts";
import { checkKeys } from "../../core/plan/check.ts";
import type { Plan } from "../../core/plan/schema.ts";
import { withRequests } from "../../core/triage/ledger/split-review.ts";
import { parsePullUrl } from "../../forge/address.ts";
import { connect } from "../../forge/connect.ts";
import { findClone } from "../../git/git.ts";
import type { FileRef } from "../../git/ports.ts";
import { answerOnce } from "../../lib/collections.ts";
import { redact } from "../../lib/environment.ts";
import { messageOf, ThreadplanError } from "../../lib/errors.ts";
import { type Runtime, throwIfAborted } from "../../lib/runtime.ts";
import type { DecisionInput } from "../decide/decide.ts";
import { decideEach, type PartlyDecided } from "../decide/each.ts";
import { type PlanFile, requireSound } from "../plan-file.ts";
import { openSession, type Session } from "../session/session.ts";
import { type Checked, fails } from "../../core/triage/facts.ts";
import type { Item } from "../../core/triage/replies/replies.ts";
import { cloneWith } from "../../git/search.ts";
import type { Message } from "../../lib/phrase.ts";
import { type LiveReview, replyFor, type TriedDecision, tryDecision } from "./refusals.ts";
import { changesBetween, type FoundLines } from "./repository.ts";
import { suggestedEdit, type WorkTreeEdit, workTreeFile } from "./work-tree.ts";
import { type Code, compare, versionOf } from "./code.ts";
import { anchorOf, requestsOf, reviewedSha, type ShownRequest } from "./requests.ts";

/** A plan's requests, with what the plan does not hold: whole conversations, and code. */
export interface PlanInspection {
  /** The plan file's text. */
  text: string;
  plan: Plan;
  requests: readonly ShownRequest[];
  /** By id, or else why the forge could not be read. */
  conversations: ReadonlyMap<string, Conversation> | { unavailable: string };
  code: readonly Code[];
  /** Whether a clone with the final commit is at hand, as a search needs. */
  hasClone: boolean;
}

/** Remembers what it has read. Whatever cannot be read is returned as such, and stops nothing. Tokens are redacted. */
export interface Inspector {
  /** Code is read only for `requests`, which are all of the plan's by default. */
  inspect(file: PlanFile, requests?: readonly ShownRequest[]): Promise<PlanInspection>;
  /** Each file at its commit, beside the same file at the final one. */
  codeAt(plan: Plan, files: readonly FileRef[]): Promise<Code[]>;
  changedPaths(from: string, to: string): Promise<string[]>;
  /** Everything that changed between the commit that a request was made on and the final one. */
  changesSince(plan: Plan, request: ShownRequest): Promise<FoundLines>;
  /** Undefined if the decision would be recorded, as far as can be told before its reply is typed. */
  whyRefused(file: Pick<PlanFile, "text" | "plan">, decision: TriedDecision): Promise<Message | undefined>;
  /** What would be posted for the request after the decision. Undefined if nothing would, or if it is refused. */
  replyAfter(
    file: Pick<PlanFile, "text" | "plan">,
    decision: TriedDecision,
    index: number,
  ): Promise<string | undefined>;
  suggestedEdit(request: ShownRequest): Promise<Checked<WorkTreeEdit>>;
  workTreeFile(path: string): Promise<Checked<string>>;
  /** Records the decisions that hold, without reading again the code and history that are already known. */
  decide<Decision extends DecisionInput>(
    file: Pick<PlanFile, "name" | "text" | "plan">,
    decisions: readonly Decision[],
    runtime: Runtime,
  ): Promise<PartlyDecided<Decision>>;
}

export function openInspector(first: PlanFile, runtime: Runtime): Inspector {
  let url = first.plan.target.url;
  const open = (using = runtime): Session =>
    openSession(using, async () => await connect(parsePullUrl(url), using), first.path);
  let session = open();
  let clone: ReturnType<typeof findClone> | undefined;
  const cloneHere = (): ReturnType<typeof findClone> => clone ??= findClone(runtime.cwd, runtime.env);
  /** By the plan's text, then by decision. A screen asks the same questions for every frame. */
  const tried = new Map<string, Map<string, Promise<Checked<Item, Message>>>>();
  let read: { snapshot: string; review: LiveReview | { unavailable: string } } | undefined;
  const live = (): LiveReview | undefined => read && "conversations" in read.review ? read.review : undefined;

  async function codeAt({ target: { final_sha: finalSha } }: Plan, files: readonly FileRef[]): Promise<Code[]> {
    const found = await readFiles(files.flatMap((file) => [file, { ...file, sha: finalSha }]), session, runtime);
    return files.map(({ sha, path }, index) =>
      compare(path, versionOf(sha, found[2 * index]!), versionOf(finalSha, found[2 * index + 1]!))
    );
  }

  async function inspect(file: PlanFile, wanted?: readonly ShownRequest[]): Promise<PlanInspection> {
    const { text, plan } = file;
    requireSound(checkKeys(plan), file);
    tried.clear();
    if (plan.target.url !== url) [url, session] = [plan.target.url, open()];
    // A decision answers the plan's snapshot, so what is shown must never be older than that.
    const snapshot = snapshotKey(plan);
    if (read?.snapshot !== snapshot) read = { snapshot, review: await readWhole(plan, session, runtime) };
    const requests = wanted ?? requestsOf(plan);
    const files = new Map(requests.flatMap((request) => {
      const [sha, path] = [reviewedSha(request, plan), anchorOf(request)?.path];
      return path ? [[`${sha} ${path}`, { sha, path }] as const] : [];
    }));
    const conversations = "conversations" in read.review ? read.review.conversations : read.review;
    const hasClone = !!await cloneWith(plan.target.final_sha, runtime);
    return { text, plan, requests, conversations, hasClone, code: await codeAt(plan, [...files.values()]) };
  }

  function tryOnce(
    { text, plan }: Pick<PlanFile, "text" | "plan">,
    decision: TriedDecision,
  ): Promise<Checked<Item, Message>> {
    if (!tried.has(text)) tried.set(text, new Map());
    const ask = (): Promise<Checked<Item, Message>> => tryDecision(plan, decision, live(), session, runtime.env);
    return answerOnce(tried.get(text)!, JSON.stringify(decision), ask).catch((error) => fails(problemOf(error)));
  }

  return {
    inspect,
    codeAt,
    changedPaths: async (from, to) => await session.code.changedPaths(from, to).catch(() => undefined) ?? [],
    changesSince(plan, request): Promise<FoundLines> {
      const span = { from: reviewedSha(request, plan), to: plan.target.final_sha, near: anchorOf(request)?.path };
      return changesBetween(span, session.code, runtime.env);
    },
    async whyRefused(file, decision): Promise<Message | undefined> {
      const result = await tryOnce(file, decision);
      return result.holds ? undefined : result.problem;
    },
    async replyAfter(file, decision, index): Promise<string | undefined> {
      const result = await tryOnce(file, decision);
      return result.holds ? replyFor(result.value, index, file.plan) : undefined;
    },
    suggestedEdit: async (request) =>
      suggestedEdit(request, live()?.conversations.get(request.observation.id), session, await cloneHere()),
    workTreeFile: async (path) => workTreeFile(path, await cloneHere()),
    async decide(file, decisions, using) {
      const result = await decideEach(file, decisions, using, session);
      // A session remembers a failed connection and a running check, so a second try needs a new one.
      if (result.refusals.length > 0) {
        session = open(using);
        tried.clear();
      }
      return result;
    },
  };
}

export function codeOf({ code, plan }: PlanInspection, request: ShownRequest): Code | undefined {
  const [sha, anchor] = [reviewedSha(request, plan), anchorOf(request)];
  return code.find(({ path, old }) => path === anchor?.path && old.sha === sha);
}

export function conversationOf({ conversations }: PlanInspection, request: ShownRequest): Conversation | undefined {
  return "unavailable" in conversations ? undefined : conversations.get(request.observation.id);
}

/** Differs between two plans if they saw different comments. */
export function snapshotKey({ target, snapshot }: Plan): string {
  return JSON.stringify([target.url, snapshot.map(({ id, comments }) => [id, comments])]);
}

/** Every conversation as the forge has it now, without tokens. */
export async function readLiveReview(
  plan: Plan,
  session: Session,
  { env }: Runtime,
): Promise<LiveReview & { pull: Pull }> {
  const review = await (await session.reader()).readReview();
  const all = await session.conversations(withRequests(review, plan.policy), plan.policy);
  for (const { comment } of all.flatMap(({ remarks }) => remarks)) {
    comment.body = redact(comment.body, env);
    for (const request of comment.requests ?? []) request.text &&= redact(request.text, env);
  }
  return { conversations: new Map(all.map((one) => [one.id, one])), pullAuthor: review.pull.author, pull: review.pull };
}

async function readWhole(
  plan: Plan,
  session: Session,
  runtime: Runtime,
): Promise<LiveReview | { unavailable: string }> {
  try {
    return await readLiveReview(plan, session, runtime);
  } catch (error) {
    throwIfAborted(runtime);
    return { unavailable: problemOf(error) };
  }
}

async function readFiles(files: readonly FileRef[], session: Session, runtime: Runtime): Promise<FileAt[]> {
  try {
    const found = await session.code.readFiles(files);
    return found.map((file) => file.kind === "text" ? { ...file, text: redact(file.text, runtime.env) } : file);
  } catch (error) {
    throwIfAborted(runtime);
    if (files.length === 1) return [{ kind: "unreadable", reason: problemOf(error) }];
    // The clone may hold the others.
    const found: FileAt[] = [];
    for (const file of files) found.push(...await readFiles([file], session, runtime));
    return found;
  }
}

function problemOf(error: unknown): string {
  return error instanceof ThreadplanError ? error.explanation.problem : messageOf(error);
}
