import { changedFiles } from "../git/history.ts";
import type { MergeRequest } from "./merge-request.ts";
import type { GitLabEvent } from "./world.ts";

/** Starts Duo where an event calls for it. What Duo then writes is up to a scripted reviewer on `duo.review`. */
export function alertDuo(
  mr: MergeRequest,
  { name, actor, reviewer, subject, thread, before, after }: GitLabEvent,
): void {
  const { duo } = mr.world;
  if (actor === duo) return;
  const { duoAutoReview, duoReviewsPushes } = mr.repository.settings;
  const isAutomatic = duoAutoReview && !mr.isDraft;
  if (name === "merge_request.open" || name === "merge_request.update.ready") {
    if (isAutomatic) mr.requestReview(actor, duo);
  } else if (name === "merge_request.update.reviewers") {
    if (reviewer === duo) mr.emit("duo.review", actor);
  } else if (name === "merge_request.update.push") {
    const isWatching = isAutomatic && duoReviewsPushes && mr.reviewers.has(duo);
    if (isWatching && before && after && changedFiles(mr.repository.git.objects, before, after).length > 0) {
      mr.emit("duo.review", actor);
    }
  } else if (name === "note.create" && /(?<![\w`])@GitLabDuo\b/i.test(subject?.body ?? "")) {
    mr.emit("duo.chat", actor, { subject, thread });
  }
}
