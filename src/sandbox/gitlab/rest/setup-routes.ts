// What a person needs to set up a merge request, watch its events and clear it away.
import { json, type SandboxResponse } from "../../wire.ts";
import type { Project } from "../project.ts";
import { badParameter, badRequest, forbidden, found, refusal } from "../refusal.ts";
import { commitOf } from "./code-routes.ts";
import { codeOf, type Context, NO_CONTENT, optionalText, P, paged, type Routes, text } from "./context.ts";
import { commitShape, mergeRequestShape } from "./shapes.ts";

/** By the kind of event: the field that subscribes to it, and its name in the log. */
const HOOKS: Record<string, [field: string, trigger: string]> = {
  push: ["push_events", "push_hooks"],
  tag_push: ["tag_push_events", "tag_push_hooks"],
  note: ["note_events", "note_hooks"],
  merge_request: ["merge_requests_events", "merge_request_hooks"],
  emoji: ["emoji_events", "emoji_hooks"],
};

export const setupRoutes: Routes = {
  [`POST ${P}/repository/commits`]: commitFiles,

  [`DELETE ${P}/repository/branches/:branch`]: (context) => {
    const { branch = "" } = context.params;
    const project = pushable(context, branch);
    found(project.tip(branch), "Branch");
    project.setBranch(branch, undefined, context.viewer.account);
    return NO_CONTENT;
  },

  [`POST ${P}/merge_requests`]: (context) => {
    const [branch, baseBranch] = [text(context, "source_branch"), text(context, "target_branch")];
    const project = pushable(context, branch);
    if (!project.tip(branch) || !project.tip(baseBranch)) throw badRequest("A branch does not exist");
    if (project.pullRequestsFrom(`refs/heads/${branch}`).length > 0) {
      throw refusal(409, ["This source branch already has an open merge request"]);
    }
    const words = { title: text(context, "title"), body: optionalText(context, "description") };
    const mr = project.openPullRequest({ author: context.viewer.account, branch, baseBranch, ...words });
    return json(201, mergeRequestShape(context.viewer, mr));
  },

  [`POST ${P}/statuses/:sha`]: (context) => {
    const project = codeOf(context);
    if (!project.allows(context.viewer.account, "developer")) throw forbidden();
    const sha = commitOf(project, context.params.sha);
    // The sandbox keeps pipelines by merge request.
    const mr = found(project.pullRequests.find(({ head }) => head === sha), "References for commit");
    const options = { app: context.viewer.account.login, status: text(context, "state"), sha };
    const { id, name, status } = mr.check(optionalText(context, "name") ?? "default", options);
    return json(201, { id, name, status, sha });
  },

  // A hook is taken to be as old as its project.
  [`GET ${P}/hooks/:hook_id/events`]: (context) => {
    const project = codeOf(context);
    if (!project.allows(context.viewer.account, "maintainer")) throw forbidden();
    const hook = found(project.hooks.find(({ id }) => String(id) === context.params.hook_id));
    const log = project.world.events.all.flatMap(({ name, repository }, id) => {
      const [kind = ""] = name.split(".");
      const [field = "", trigger] = HOOKS[kind] ?? [];
      const entry = { id, trigger, request_data: { object_kind: kind }, response_status: "200" };
      return repository === project && hook[field] ? [entry] : [];
    });
    return paged(context, log.reverse(), (entry) => entry);
  },
};

function pushable(context: Context, branch: string): Project {
  const [project, ref] = [codeOf(context), `refs/heads/${branch}`];
  if (!context.viewer.canPush(project, ref) || project.isProtected(ref)) throw forbidden();
  return project;
}

function commitFiles(context: Context): SandboxResponse {
  const [branch, start, { actions }] = [text(context, "branch"), optionalText(context, "start_branch"), context.input];
  const project = pushable(context, branch);
  const parent = project.tip(start ?? branch);
  if (!parent || (start && project.tip(branch))) throw badRequest("Name a branch, or a new one and where it starts");
  if (!Array.isArray(actions)) throw badParameter("actions is missing");
  const files = Object.fromEntries(actions.map((input: Record<string, unknown>) => {
    const [action, path, content] = ["action", "file_path", "content"].map((field) => optionalText({ input }, field));
    if (action !== "create" || !path) throw badRequest("The sandbox takes only the action create, with a file_path");
    return [path, content ?? ""];
  }));
  const sha = project.git.objects.writeCommit([parent], files, text(context, "commit_message"));
  project.setBranch(branch, sha, context.viewer.account);
  return json(201, commitShape(project, sha));
}
