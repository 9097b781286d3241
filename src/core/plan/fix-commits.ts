// Records what a template is about to say of the history: the commit that made a fix, and where each link leads.
import type { Conversation } from "../model/review.ts";
import { changingCommit, completingCommit, type HistoryFacts } from "../triage/evidence/changing-commit.ts";
import { linksOf } from "../triage/evidence/links.ts";
import { answeredByTemplate, isPublic, publishedDraft, withDraftedReply } from "../triage/replies/drafting.ts";
import type { Item } from "../triage/replies/replies.ts";
import type { Action, Observation } from "../triage/schema.ts";
import { type PlanSource, withItems, wordingOf } from "./steps.ts";

export interface FixSearch {
  /** The entries to bring up to date. */
  items: readonly Item[];
  /** By id. Only a suggestion needs its conversation. */
  conversations: ReadonlyMap<string, Conversation>;
}

/** The requests of an entry whose reply will name the commit of a fix. */
export function announcedFixes(item: Item, source: PlanSource): Action[] {
  return answeredByTemplate(item, wordingOf(source))
    .filter(({ verdict, stale, decided_by }) => verdict === "fixed" && !stale && decided_by !== "findings");
}

/** The commits are found afresh each time, since what a plan recorded may rest on an older rule or an older history. */
export function withFixCommits(source: PlanSource, search: FixSearch, facts: HistoryFacts): PlanSource {
  const { head_sha: headSha, final_sha: finalSha } = source.target;
  const changeOf = (action: Action, observation: Observation, find: typeof changingCommit): Action["changed_in"] => {
    const conversation = search.conversations.get(observation.id);
    // guard: a fix names the commit that made it
    const sha = find(action.evidence ?? [], { finalSha, observation, conversation, facts });
    if (!sha) return undefined;
    const unpushed = headSha !== finalSha && (sha === finalSha || facts.ancestry(sha, headSha) !== "ancestor");
    return { sha, unpushed: unpushed || undefined };
  };
  const withCommits = (item: Item, find: typeof changingCommit): Item => {
    const answered = answeredByTemplate(item, wordingOf(source));
    const fixes = announcedFixes(item, source);
    const actions = item.entry.actions.map((action, index): Action => {
      // Nothing is published from a stale decision, so its draft stays as it is until someone decides again.
      if (action.stale) return action;
      // What a published reply was drafted from stays too, unless it calls a commit unpushed.
      if (isPublic(item, index) && !answered.includes(action) && !action.changed_in?.unpushed) return action;
      // A request in a list has a place of its own.
      const observation = { ...item.observation, anchor: action.was ?? action.at ?? item.observation.anchor };
      const named = { ...action, changed_in: fixes.includes(action) ? changeOf(action, observation, find) : undefined };
      const isLinked = answered.includes(action);
      return { ...named, links: isLinked ? linksOf(named, headSha, { finalSha, observation, facts }) : undefined };
    });
    return { ...item, entry: { ...item.entry, actions } };
  };
  const items = search.items.map((item): [string, Item] => {
    // Earlier releases named the commit that completed a fix. Such a reply is not repeated in today's words.
    const released = item.observation.published && announcedFixes(item, source).length > 0 &&
      withCommits(item, completingCommit);
    const isSaid = released && publishedDraft(withDraftedReply(released, finalSha, wordingOf(source)));
    return [item.entry.key, isSaid ? released : withCommits(item, changingCommit)];
  });
  return withItems(source, new Map(items));
}
