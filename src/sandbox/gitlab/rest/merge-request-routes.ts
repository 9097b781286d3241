import { commitsBetween } from "../../git/history.ts";
import { json, type SandboxResponse } from "../../wire.ts";
import type { MergeRequest } from "../merge-request.ts";
import { approvalsLeft } from "../merging.ts";
import { badParameter, forbidden, refusal } from "../refusal.ts";
import type { Viewer } from "../viewer.ts";
import { receiveText, runCommands } from "../writes.ts";
import {
  codeOf,
  type Context,
  filtered,
  list,
  mergeRequestOf,
  MR,
  optionalText,
  P,
  paged,
  type Routes,
} from "./context.ts";
import { commitShape, diffShape, mergeRequestBasics, mergeRequestShape, STATES, userShape } from "./shapes.ts";

const EDITABLE = ["title", "description", "labels", "add_labels", "remove_labels", "state_event", "reviewer_ids"];
const [TITLE_LIMIT, DESCRIPTION_LIMIT] = [255, 1_048_576];

export const mergeRequestRoutes: Routes = {
  [`GET ${MR}`]: (context) => json(200, mergeRequestShape(context.viewer, mergeRequestOf(context))),

  [`PUT ${MR}`]: update,

  [`GET ${P}/merge_requests`]: (context) => {
    const { pullRequests } = codeOf(context);
    for (const mr of pullRequests) mr.versions.catchUp();
    const matches = filtered(context, pullRequests, {
      state: (mr) => context.input.state === "all" ? "all" : STATES[mr.state],
      iids: (mr) => mr.number,
      source_branch: (mr) => mr.branch,
      target_branch: (mr) => mr.baseBranch,
      source_project_id: (mr) => mr.headRepository.databaseId,
      author_username: (mr) => mr.author.login,
    });
    return paged(context, context.input.sort === "asc" ? matches : matches.reverse(), mergeRequestBasics);
  },

  "GET /merge_requests": (context) => {
    const { viewer, input: { scope = "created_by_me", state = "all", sort } } = context;
    const matches = [...new Set(viewer.world.projects.values())].filter((project) => viewer.canReadCode(project))
      .flatMap(({ pullRequests }) => pullRequests)
      .filter((mr) =>
        (scope === "all" || mr.author === viewer.account) && ["all", STATES[mr.state]].includes(String(state))
      )
      .sort((a, b) => a.databaseId - b.databaseId);
    return paged(context, sort === "asc" ? matches : matches.reverse(), mergeRequestBasics);
  },

  [`GET ${MR}/versions`]: (context) => {
    const mr = mergeRequestOf(context);
    return paged(
      context,
      mr.isPreparing ? [] : mr.versions.all.toReversed(),
      ({ id, head, base, start, createdAt }) => ({
        id,
        head_commit_sha: head,
        base_commit_sha: base,
        start_commit_sha: start,
        created_at: createdAt,
        merge_request_id: mr.databaseId,
        state: "collected",
      }),
    );
  },

  [`GET ${MR}/diffs`]: (context) => {
    const { olderShapes, largeDiffPagesFail } = context.viewer.world.switches;
    if (olderShapes) return json(404, { error: "404 Not Found" });
    const mr = mergeRequestOf(context);
    if (largeDiffPagesFail && Number(context.input.per_page) > 30) {
      return json(500, { message: "500 Internal Server Error" });
    }
    return paged(context, mr.isPreparing ? [] : mr.changes(), (change) => diffShape(mr.repository, change));
  },

  [`GET ${MR}/changes`]: (context) => {
    const mr = mergeRequestOf(context);
    const changes = mr.isPreparing ? [] : mr.changes().map((change) => diffShape(mr.repository, change));
    return json(200, { ...mergeRequestShape(context.viewer, mr), changes, overflow: false });
  },

  [`GET ${MR}/commits`]: (context) => {
    const { repository, versions: { current: { start, head } } } = mergeRequestOf(context);
    const commits = commitsBetween(repository.git.objects, start, head).toReversed();
    return paged(context, commits, (sha) => commitShape(repository, sha));
  },

  [`GET ${MR}/reviewers`]: (context) => {
    const { world, reviewers, approvers, reviewed, requestingChanges } = mergeRequestOf(context);
    const states = Object.entries({ approved: approvers, requested_changes: requestingChanges, reviewed });
    return paged(context, [...reviewers], (account) => ({
      user: userShape(world, account),
      state: states.find(([, accounts]) => accounts.has(account))?.[0] ?? "unreviewed",
    }));
  },

  [`GET ${MR}/approvals`]: (context) => {
    const mr = mergeRequestOf(context);
    const [{ world, approvers }, left] = [mr, approvalsLeft(mr)];
    const users = [...approvers].map((account) => ({ user: userShape(world, account) }));
    return json(200, {
      approved: left === undefined ? users.length > 0 : left === 0,
      approvals_left: left,
      approved_by: users,
    });
  },
};

function update(context: Context): SandboxResponse {
  const [{ viewer, input }, mr] = [context, mergeRequestOf(context)];
  if (!EDITABLE.some((field) => field in input)) {
    throw badParameter(`${EDITABLE.join(", ")} are missing, at least one parameter must be provided`);
  }
  if (!viewer.canUpdate(mr)) throw forbidden();
  const [title, description] = [optionalText(context, "title")?.trim(), optionalText(context, "description")];
  if (title === "") throw badParameter("title is empty");
  for (
    const [field, value, limit] of [["title", title, TITLE_LIMIT], [
      "description",
      description,
      DESCRIPTION_LIMIT,
    ]] as const
  ) {
    if ([...value ?? ""].length > limit) {
      throw refusal(400, { [field]: [`is too long (maximum is ${limit} characters)`] });
    }
  }
  const { body, commands = [] } = description === undefined ? {} : receiveText(viewer, description);
  mr.world.events.atomically(() => {
    const dropped = list(context, "remove_labels") ?? [];
    const labels = new Set([...list(context, "labels") ?? mr.labels, ...list(context, "add_labels") ?? []]);
    mr.labels = [...labels].filter((label) => !dropped.includes(label));
    mr.edit(viewer.account, { title, body });
    const reviewers = list(context, "reviewer_ids");
    if (reviewers) setReviewers(viewer, mr, reviewers);
    if (input.state_event === "close" && mr.state === "OPEN") mr.close(viewer.account);
    if (input.state_event === "reopen" && mr.state === "CLOSED") mr.reopen(viewer.account);
  });
  runCommands(viewer, mr, commands);
  return json(200, mergeRequestShape(viewer, mr));
}

/** The list replaces the reviewers. Only a newcomer is asked, and an id that cannot review is ignored. */
function setReviewers({ world, account }: Viewer, mr: MergeRequest, ids: string[]): void {
  const { repository } = mr;
  const wanted = ids.flatMap((id) => world.accountWithId(id) ?? [])
    .filter((user) => user === world.duo || !repository.isPrivate || repository.allows(user, "reporter"));
  for (const reviewer of [...mr.reviewers].filter((reviewer) => !wanted.includes(reviewer))) {
    mr.reviewers.delete(reviewer);
    mr.systemNote(account, `removed review request for @${reviewer.login}`);
    mr.emit("merge_request.update.reviewers", account);
  }
  for (const reviewer of wanted) if (!mr.reviewers.has(reviewer)) mr.requestReview(account, reviewer);
}
