// Promise 4.
import type { Change, Command, Finding, History } from "./history.ts";
import {
  isCalm,
  isTyped,
  lastBefore,
  lastDecision,
  lastPlanning,
  partsOf,
  publishedAt,
  publishesDraftNotes,
  reportsAfter,
  type Write,
  writesOf,
} from "./log.ts";

const STILL_ON_ITS_WAY = "duplicate: no journal, and a write still on its way";

export function* nothingIsPostedTwice(history: History): Iterable<Finding> {
  const latest = new Map<string, { change: Change; says: string; id?: string }>();
  const probes = new Set<Command>();
  for (const change of history.changes) {
    // A reply that we reworded for another state of its conversation no longer says what it did.
    for (
      const { item, seen, disposition } of change.do === "edit" && change.request ? partsOf(change.comment.body) : []
    ) {
      const earlier = latest.get(`the reply to ${item}`);
      if (earlier?.id === change.comment.id) earlier.says = `${change.request!.command.account} ${seen} ${disposition}`;
    }
    // If another account's reply stands in place of our deleted copy, other words of ours are a new reply.
    for (const [about, { id, change: earlier }] of change.do === "delete" ? latest : []) {
      const isStoodInFor = [...publishedAt(history, change.tick).values()].some(({ comment }) =>
        comment.author !== authorOf(earlier) && partsOf(comment.body).some(({ item }) => about.endsWith(item))
      );
      if ("comment" in change && id === change.comment.id && isStoodInFor) latest.delete(about);
    }
    for (const { about, says, id } of statementsOf(change, history)) {
      const earlier = latest.get(about);
      // A reply from a draft stands where it was drafted, so someone else's may follow it though it came out earlier.
      const isAbove = earlier && id && Number(id) < Number(earlier.id) && authorOf(earlier.change) !== authorOf(change);
      if (!isAbove) latest.set(about, { change, says, id });
      if (!change.request || earlier?.says !== says) continue;
      const limit = limitMet(earlier.change, change as Write, history);
      const isReported = reportsAfter(history, change.tick).some(({ duplicates, notices }) =>
        id
          ? duplicates.some(({ ids }) => ids.includes(id)) || notices.some((notice) => notice.includes(id))
          : notices.some((notice) => /asked \d+ times/.test(notice))
      );
      if (limit?.endsWith("lagging reads") && about.startsWith("the reply")) {
        // The first comment of a run shows whether reads have caught up, so only that one can be a repeat.
        const { command } = change.request;
        if (probes.has(command) && isCalm(history, command, 0)) {
          yield { promise: "4", problem: `${about} was posted twice, and is not the first repeat of its run` };
        }
        probes.add(command);
      }
      if (limit && (isReported || isRevisedNext(change, about, history))) yield { limit };
      else yield { promise: "4", problem: `${about} was posted twice${limit ? `, and no report says so` : ""}` };
    }
  }
}

/** If the next apply rewords the copy for another verdict or state of its conversation, it is no longer a duplicate. */
function isRevisedNext(copy: Change, about: string, { changes, commands }: History): boolean {
  const next = commands.find(({ report, start }) => report && start > copy.shown);
  if (!next || !("comment" in copy)) return false;
  const partIn = (body: string) => partsOf(body).find(({ item }) => about === `the reply to ${item}`);
  const before = partIn(copy.comment.body);
  return changes.some((change) => {
    if (change.do !== "edit" || change.comment.id !== copy.comment.id || change.request?.command !== next) return false;
    const after = partIn(change.comment.body);
    return !!before && !!after && (after.seen !== before.seen || after.disposition !== before.disposition);
  });
}

function authorOf(change: Change): string | undefined {
  return "comment" in change ? change.comment.author : undefined;
}

/** Typed words that are public under one verdict have had their turn, and may contradict the next. */
export function* noWordsAreReused(history: History): Iterable<Finding> {
  for (const write of writesOf(history)) {
    if (write.do !== "post" || !write.comment.thread) continue;
    const [now] = partsOf(write.comment.body);
    if (!now || !isTyped(now.text)) continue;
    const { command } = write.request;
    const decided = lastDecision(command, now.item);
    const isReused = [...publishedAt(history, write.tick).values()].some(({ comment, shown }) => {
      const [then] = comment.thread === write.comment.thread ? partsOf(comment.body) : [];
      return comment.author === command.account && then?.text === now.text && then.disposition !== now.disposition &&
        !!decided && shown < lastPlanning(decided).start;
    });
    if (isReused) yield { promise: "4", problem: `"${now.text}" was posted again under another verdict` };
  }
}

/** A second person may give the same verdict in words of their own, but not in the words that already end the thread. */
export function* nobodyIsEchoed(history: History): Iterable<Finding> {
  for (const write of writesOf(history)) {
    if (write.do !== "post" || !write.comment.thread) continue;
    const { thread, author, body } = write.comment;
    const last = [...publishedAt(history, write.tick).values()].findLast(({ comment }) => comment.thread === thread);
    if (!last?.request || last.comment.author === author || last.shown > write.request.command.start) continue;
    if (partsOf(last.comment.body)[0]?.text === partsOf(body)[0]?.text) {
      yield { promise: "4", problem: `${author} repeated the reply of ${last.comment.author} in ${thread}` };
    }
  }
}

/** Two reports may word one finding differently, which gives it two names. */
export function* noFindingIsPostedTwice(history: History): Iterable<Finding> {
  const [first, second] = writesOf(history).flatMap((write) => {
    const [part] = write.do === "post" && write.comment.thread ? partsOf(write.comment.body) : [];
    return part?.item.startsWith("finding:") && part.text.includes("The total overflows")
      ? [{ ...write, ...part }]
      : [];
  });
  if (first && second && first.item !== second.item && first.shown < second.request.command.start) {
    yield { promise: "4", problem: "a finding was posted twice, in other words" };
  }
}

/** What a change says in our name. The same thing said twice running about one subject is a duplicate. */
function statementsOf(change: Change, history: History): { about: string; says: string; id?: string }[] {
  // A request belongs to its plan's round, even if a push raced it. That race is judged with promise 7.
  const tip = (): string =>
    change.request?.command.given?.target.final_sha ?? lastBefore(history, "push", change.tick)!.value;
  if (change.do === "request-review") return [{ about: `the request to ${change.value}`, says: tip() }];
  if (change.do !== "post" || !(change.request || change.comment.author === history.account)) return [];
  const { body, id, author } = change.comment;
  const parts = partsOf(body);
  if (parts.length === 0) {
    return change.request && body ? [{ about: `${author}'s command "${body}"`, says: tip(), id }] : [];
  }
  return parts.map(({ item, seen, disposition }) => (
    { about: `the reply to ${item}`, says: `${author} ${seen} ${disposition}`, id }
  ));
}

function limitMet(first: Change, second: Write, { forge, changes }: History): string | undefined {
  if (!first.request) return undefined;
  const copies = [first, second].flatMap((change) => "comment" in change ? [change.comment.id] : []);
  const isDraftedLate = changes.some((change) =>
    change.do === "draft" && copies.includes(change.comment.id) && change.request?.fault === "late write" &&
    change.request.command.machine !== second.request.command.machine
  );
  if (first.request === second.request && isDraftedLate) return STILL_ON_ITS_WAY;
  // A late write can land after the copy that was sent later.
  const [early, later] = ([first, second] as [Write, Write]).sort((a, b) => a.request.tick - b.request.tick);
  const [one, other] = [early.request.command, later.request.command];
  if (one.account === other.account && one.machine === other.machine) return undefined;
  if (one.start < other.end && other.start < one.end) {
    return one.flags.lease && other.flags.lease ? undefined : "duplicate: two applies at once, without a lease";
  }
  if (early.request.fault === "late write" && early.shown > other.start) {
    return STILL_ON_ITS_WAY;
  }
  // A draft shows when reads have caught up, so only a direct write on GitLab has this excuse.
  return forge === "gitlab" && !publishesDraftNotes(later.request) && early.shown > other.start
    ? "duplicate: no journal, and lagging reads"
    : undefined;
}
