import { json } from "../../wire.ts";
import { type Account, GHOST, LEVELS } from "../accounts.ts";
import type { Project } from "../project.ts";
import { badRequest, forbidden, found } from "../refusal.ts";
import type { World } from "../world.ts";
import { list, optionalText, P, paged, projectOf, type Routes } from "./context.ts";
import { projectShape, userShape } from "./shapes.ts";

const HOOK_DEFAULTS = {
  url: "https://hooks.example.invalid/",
  name: null,
  push_events: false,
  tag_push_events: false,
  merge_requests_events: false,
  note_events: false,
  confidential_note_events: false,
  emoji_events: false,
  pipeline_events: false,
  push_events_branch_filter: null,
  alert_status: "executable",
};

export const projectRoutes: Routes = {
  "GET /version": ({ viewer }) =>
    json(200, { version: viewer.world.switches.olderShapes ? "15.0.0" : "19.0.0", revision: "sandbox" }),

  "GET /user": ({ viewer }) => json(200, profile(viewer.world, viewer.account)),

  "GET /users/:id": ({ viewer: { world }, params: { id } }) =>
    json(200, profile(world, found(Number(id) === GHOST.databaseId ? GHOST : world.accountWithId(id), "User"))),

  "GET /users": (context) => {
    const [{ world }, login] = [context.viewer, optionalText(context, "username")?.toLowerCase()];
    const matches = [...world.accounts].filter(([key, { isDeleted }]) => !isDeleted && key === (login ?? key));
    return paged(context, matches, ([, account]) => userShape(world, account));
  },

  "GET /personal_access_tokens/self": ({ viewer: { token: { kind, scopes, account } } }) => {
    if (kind !== "personal") throw badRequest("This endpoint requires token type to be a personal access token");
    const id = account.databaseId;
    return json(200, { id, name: "sandbox", user_id: id, scopes, active: true, revoked: false, expires_at: null });
  },

  [`GET ${P}`]: (context) => json(200, projectShape(context.viewer, projectOf(context))),

  [`GET ${P}/members/all`]: (context) => {
    const [project, ids] = [projectOf(context), list(context, "user_ids")];
    const members = [...project.members.keys()].filter(({ databaseId }) => ids?.includes(String(databaseId)) ?? true);
    return paged(context, members, (account) => memberShape(project, account));
  },

  [`GET ${P}/members/all/:user_id`]: (context) => {
    const project = projectOf(context);
    return json(200, found(memberShape(project, found(project.world.accountWithId(context.params.user_id)))));
  },

  [`GET ${P}/hooks`]: (context) => {
    const project = projectOf(context);
    if (!project.allows(context.viewer.account, "maintainer")) throw forbidden();
    return paged(
      context,
      project.hooks,
      (hook) => ({
        ...HOOK_DEFAULTS,
        branch_filter_strategy: hook.push_events_branch_filter ? "wildcard" : "all_branches",
        project_id: project.databaseId,
        ...hook,
      }),
    );
  },
};

function profile(world: World, account: Account): object {
  return { ...userShape(world, account), bot: account.type === "Bot" };
}

function memberShape(project: Project, account: Account): object | undefined {
  const role = project.roleOf(account);
  return role && { ...userShape(project.world, account), access_level: LEVELS[role], expires_at: null };
}
