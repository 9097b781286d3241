// Promise 9: each generated sentence that is published is true of the commit that it names.
import type { Action, Finding, History } from "./history.ts";
import {
  isAncestor,
  isRace,
  isTyped,
  itemOf,
  lastBefore,
  lastDecision,
  type Part,
  partsOf,
  publishedAt,
  wasDrafted,
  type Write,
  writesOf,
} from "./log.ts";

/** Outside a thread, a link and a quotation stand above the answer. */
const PREAMBLE = /^Re: \S+\n\n(> .*\n\n)?/;

const CORRECTION = "This corrects an earlier reply. ";

const REMOVAL = /Code was removed from `([^`]*)`(?: \(\[[^\]]*\]\(\S+\)\))?: `([^`]*)`/g;

const UNSETTLED = ["confirmed", "uncertain"];

/** How the reply for each verdict starts, with the commit that it names. Reword a template here too. */
const OPENINGS: Record<string, RegExp> = {
  "fixed": /^(?:Addressed|A fix is prepared) (?:in|as of) (\w+)\./,
  "superseded": /^This no longer applies as of (\w+)\./,
  "incorrect": /^I checked this against (\w+), and it does not hold\./,
  "confirmed": /^Confirmed: this is right, and still present at (\w+)\./,
  "rejection-upheld": /^I agree with keeping this as it is\./,
  "declined": /^I am not changing this in this (?:pull|merge) request\./,
  "answered": /^I looked into this, and it needs no change\./,
  "uncertain": /^I could not settle this from the code/,
};

/** For a verdict that memory took from another thread, with that one's words as its reason. */
const REMEMBERED: Record<string, RegExp> = {
  "incorrect": /^This does not hold at (\w+)\./,
  "rejection-upheld": /^This can stay as it is\./,
  "answered": /^This needs no change\./,
};

/** One published reply, and the decision behind it. */
interface Reply {
  history: History;
  write: Write;
  id: string;
  text: string;
  action: Action;
  /** The commit that it names. */
  sha?: string;
}

export function* sentencesAreTrue(history: History): Iterable<Finding> {
  for (const write of writesOf(history)) {
    if (write.do !== "post" && write.do !== "edit") continue;
    // Words that a person added to the draft are for promise 8 to judge.
    if (write.comment.draft && wasDrafted(write, history)) continue;
    for (const part of partsOf(write.comment.body)) {
      for (const problem of faultsIn(part, write, history)) {
        yield { promise: "9", problem: `${JSON.stringify(part.text.slice(0, 80))} ${problem}` };
      }
    }
  }
}

function* faultsIn({ item: id, text: whole, disposition }: Part, write: Write, history: History): Iterable<string> {
  const entry = itemOf(write.request.command.given!, id)?.entry;
  const answer = whole.replace(PREAMBLE, "");
  const text = answer.replace(CORRECTION, "");
  if (!entry || entry.kind === "finding" || entry.finding || isTyped(text)) return;
  if (entry.kind === "summary") return yield* faultsInSummary(text, write, history);
  const action = entry.actions[0]!;
  if (disposition !== action.verdict) return yield `is marked ${disposition}, and the plan says ${action.verdict}`;
  if (answer !== text && !followsAnotherVerdict(id, disposition, write, history)) yield "corrects no earlier reply";
  const opening = OPENINGS[disposition]?.exec(text) ?? (action.reason ? REMEMBERED[disposition]?.exec(text) : null);
  if (!opening) return yield `is not the text for ${disposition}`;
  const sha = opening[1] && history.commit(opening[1])?.sha;
  if (opening[1] && !sha) return yield "names no commit";
  const reply = { history, write, id, text, action, sha };
  yield* faultsInCommit(reply);
  yield* faultsInEvidence(reply);
}

function followsAnotherVerdict(id: string, disposition: string, write: Write, history: History): boolean {
  // A person can publish our reply too, by submitting the draft that holds it.
  return history.changes.some((earlier) =>
    earlier.tick < write.tick && (earlier.do === "post" || earlier.do === "edit") &&
    partsOf(earlier.comment.body).some((part) => part.item === id && part.disposition !== disposition)
  );
}

function* faultsInCommit(reply: Reply): Iterable<string> {
  const { history, write, id, text, action, sha } = reply;
  if (!sha) return;
  const { given } = write.request.command;
  const { final_sha } = given!.target;
  if (!isAncestor(history, sha, final_sha)) yield "names a commit that is not on the branch";
  if (action.verdict === "fixed") yield* faultsInTense(reply, sha);

  const remark = itemOf(given!, id)!.observation.anchor;
  const cited = action.evidence?.flatMap(({ at }) => at ?? []) ?? [];
  if (/^(Addressed|A fix is prepared) in /.test(text)) {
    const { parent } = history.commit(sha)!;
    const isChanged = (place: string): boolean =>
      linesAt(history, sha, place) !== linesAt(history, parent!, place) &&
      linesAt(history, sha, place) === linesAt(history, final_sha, place);
    if (!(cited.length > 0 ? cited : remark ? [remark] : []).some(isChanged)) {
      yield "names a commit that did not change those lines";
    }
    if (remark && linesAt(history, sha, remark) !== linesAt(history, final_sha, remark)) {
      yield "names a commit after which the remark's lines changed again";
    }
  } else if (!wasDecidedAt(reply, sha) && !(action.verdict !== "confirmed" && isProvenAt(reply, sha))) {
    yield "names a commit at which nobody checked it";
  }
  if (
    action.verdict === "confirmed" && remark && linesAt(history, sha, remark) !== linesAt(history, final_sha, remark)
  ) {
    yield "went out after the remark's lines had changed";
  }
}

function* faultsInTense({ history, write, text }: Reply, sha: string): Iterable<string> {
  const push = lastBefore(history, "push", write.tick)!;
  const isPublic = isAncestor(history, sha, push.value);
  if (isPublic !== text.includes("is prepared") || isRace(history, push, write.request)) return;
  yield isPublic ? "calls a public commit unpushed" : "names a commit that is not public";
}

/** Whether a person gave or reaffirmed this verdict with that commit before them. */
function wasDecidedAt({ write: { request: { command } }, id, action }: Reply, sha: string): boolean {
  const { key } = itemOf(command.given!, id)!.entry;
  return command.lineage.some(({ keys, wrote }) =>
    keys?.includes(key) && wrote!.target.final_sha === sha &&
    itemOf(wrote!, id)?.entry.actions[0]?.verdict === action.verdict
  );
}

/** Evidence that a program can check may be checked again at a later commit. A person's word may not. */
function isProvenAt({ history, action: { evidence = [] } }: Reply, sha: string): boolean {
  return evidence.length > 0 &&
    evidence.every(({ at, quote, gone, from }) =>
      at ? linesAt(history, sha, at) === quote : !!gone && !history.read(sha, from!)?.includes(gone)
    );
}

function* faultsInEvidence(reply: Reply): Iterable<string> {
  const { history, write, id, text, action } = reply;
  const { command } = write.request;
  const { final_sha } = command.given!.target;
  const rest = text.replace(/^.*?\.(\s+|$)/, "");
  // The simulated people give these verdicts no evidence, so any that stands there was given for another.
  if (UNSETTLED.includes(action.verdict) && rest && lastDecision(command, id)?.name === "edit") {
    yield "keeps the evidence of the verdict that was edited away";
  }
  const quotes = [...rest.replace(REMOVAL, "").matchAll(/`(const [^`]*)`/g)].map(([, code]) => code!);
  const links = [...rest.matchAll(/`\]\(\S+\/blob\/(\w+)\/([^#?\s]+)(?:\?plain=1)?#L(\d+)(?:-L?(\d+))?/g)];
  for (const [, sha, path, first, last = first] of links) {
    if (history.commit(sha!)?.sha !== sha) yield "has a link without a full commit";
    else if (!quotes.every((code) => linesAt(history, sha!, `${path}:${first}-${last}`)?.includes(code))) {
      yield "links to lines that do not show what it quotes";
    } else yield* faultsInLink(reply, sha!, `${path}:${first}-${last}`);
  }
  if (quotes.length > 0 && links.length === 0) yield "quotes code without a permalink";
  for (const [, path, code] of rest.matchAll(REMOVAL)) {
    if (history.read(final_sha, path!)?.includes(code!)) yield "calls code gone that is still there";
    const [, sha, line] = /as reviewed\]\(\S+\/blob\/(\w{40})\/\S+#L(\d+)/.exec(rest) ?? [];
    if (!sha || !linesAt(history, sha, `${path}:${line}`)?.includes(code!)) {
      yield "has no permalink that shows the code that is gone";
    }
  }
}

/** A link opens the commit that the sentence names if that is public, and is never dead where it need not be. */
function* faultsInLink({ history, write, sha: named }: Reply, linked: string, place: string): Iterable<string> {
  const { head_sha: head } = write.request.command.given!.target;
  const showsTheSame = (sha: string): boolean => linesAt(history, sha, place) === linesAt(history, linked, place);
  if (named && named !== linked && isAncestor(history, named, head) && showsTheSame(named)) {
    yield "links to another commit than the public one that it names";
  }
  if (!isAncestor(history, linked, head) && showsTheSame(head)) {
    yield "links to an unpushed commit, though a public one shows the same lines";
  }
}

/** The plan says which requests there are, and the forge says which of them have their answer. */
function* faultsInSummary(text: string, write: Write, history: History): Iterable<string> {
  const { ledger, snapshot, target } = write.request.command.given!;
  const opening = /^I have answered (?:the review|(\d+) of the review's (\d+) requests) as of (\w+)\./.exec(text);
  if (!opening) return yield "is not the text of a summary";
  if (history.commit(opening[3]!)?.sha !== target.final_sha) yield "names another commit than the final one";

  // The replies of one review become public together.
  const end = writesOf(history).findLast(({ request }) => request === write.request)!.tick + 1;
  const parts = [...publishedAt(history, end).values()].flatMap(({ comment }) => partsOf(comment.body));
  const requests = ledger.flatMap(({ key, kind, state, finding, actions: [action] }) => {
    const { id, internal, published, comments, reopened } = snapshot.find(({ entry }) => entry === key)!;
    const { verdict, stale, decided_by } = action!;
    const isDecided = verdict !== "undecided" && !stale;
    const isRequest = ["thread", "comment", "review"].includes(kind) && state !== "deleted" && !internal &&
      !(finding && decided_by === "findings") && (isDecided ? verdict !== "context" : state === "open");
    // An undecided request has its answer if an earlier reply is still the last word on it.
    const lastWord = comments.findLast(({ id, role }) => !role || id === published?.id);
    const isLastWord = !!published && lastWord?.id === published.id && !published.answered && !reopened;
    const said = isDecided ? verdict : verdict === "undecided" && isLastWord ? published.verdict : "";
    const isAnswered = parts.some(({ item, disposition }) => item === id && disposition === said);
    return isRequest ? [{ verdict: said, isAnswered }] : [];
  });
  const answered = requests.filter(({ isAnswered }) => isAnswered);
  const stated = (words: RegExp): number => Number(words.exec(text)?.[1] ?? 0);
  const counts = {
    "requests": [Number(opening[2] ?? requests.length), requests.length],
    "answered requests": [Number(opening[1] ?? requests.length), answered.length],
    "answers that settle nothing": [
      stated(/(\d+) that I answered still/),
      answered.filter(({ verdict }) => UNSETTLED.includes(verdict)).length,
    ],
    "requests without an answer": [
      stated(/(\d+) \w+ still waiting/) + stated(/decided (\d+) without a reply/),
      requests.length - answered.length,
    ],
  };
  const wrong = Object.entries(counts).find(([, [said, actual]]) => said !== actual);
  if (wrong) yield `counts ${wrong[1][0]} ${wrong[0]}, and there are ${wrong[1][1]}`;
}

function linesAt({ read }: History, sha: string, place: string): string | undefined {
  const [, path, first, last = first] = /^(.*):(\d+)(?:-(\d+))?$/.exec(place)!;
  return read(sha, path!)?.split("\n").slice(Number(first) - 1, Number(last)).join("\n").trim();
}
