// Asking again the people who requested changes.
import { isNamed, sameActor } from "../../model/actors.ts";
import type { Actor, ChangeRequest, ReviewRequest } from "../../model/review.ts";
import { SUMMARY, type WantedWrite } from "../../triggers/order.ts";
import { type Item, replyNeed } from "./replies.ts";
import { isAnswered } from "./rereview.ts";

/** `after` is the last request that they had, by which a later one is recognised as this one. */
export interface PersonToAsk {
  reviewer: string;
  after?: string;
  /** They were, or may have been, asked about the final commit, so only a new reply or summary is a reason to ask again. */
  was_asked?: true;
}

interface AskingContext {
  changeRequests: readonly ChangeRequest[];
  /** Undefined if they cannot be read. Anyone may then have been asked already. */
  requests?: readonly ReviewRequest[];
  /** Those whose review is awaited already, and those who cannot be asked. */
  except: readonly Actor[];
  bots: readonly string[];
  finalSha: string;
}

export function peopleToAsk({ changeRequests, requests, except, bots, finalSha }: AskingContext): PersonToAsk[] {
  return changeRequests.flatMap(({ by }): PersonToAsk[] => {
    if (!by || by.bot || isNamed(by, [...bots, "ghost"]) || except.some((one) => sameActor(one, by))) return [];
    const last = requestsTo({ reviewer: by.login }, requests ?? []).at(-1);
    return [{
      reviewer: by.login,
      ...last && { after: last.id },
      ...(!requests || last?.headSha === finalSha) && { was_asked: true },
    }];
  });
}

/** Someone is asked once a remark of theirs is answered, or none of them is left to decide. */
export function requestsToPeople(people: readonly PersonToAsk[], items: readonly Item[]): WantedWrite[] {
  const isSummaryDue = items.some((item) => item.entry.key === SUMMARY && replyNeed(item) === "post");
  return people.flatMap(({ was_asked, ...person }): WantedWrite[] => {
    const theirs = items.filter(({ entry, observation }) => !observation.bot && entry.by === person.reviewer);
    const isDue = was_asked
      ? theirs.some((item) => isAnswered(item) && (isSummaryDue || replyNeed(item) === "post"))
      : theirs.some(isAnswered) || theirs.every(isSettled);
    return isDue ? [{ do: "request-review", ...person }] : [];
  });
}

/** The requests to this person since the one that the plan saw last. */
export function requestsTo(
  { reviewer = "", after }: Partial<PersonToAsk>,
  requests: readonly ReviewRequest[],
): ReviewRequest[] {
  return requests.slice(requests.findIndex(({ id }) => id === after) + 1)
    .filter((one) => sameActor(one.reviewer, { login: reviewer, bot: false }));
}

function isSettled({ entry }: Item): boolean {
  return entry.state !== "open" || entry.actions.every(({ verdict, stale }) => verdict !== "undecided" && !stale);
}
