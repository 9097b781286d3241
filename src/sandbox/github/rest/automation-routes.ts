import type { SandboxResponse } from "../../wire.ts";
import { workflowName, workflowPaths } from "../workflows.ts";
import { type Context, guardedRepository, paged, type Routes } from "./context.ts";

export const automationRoutes: Routes = {
  "GET /repos/{owner}/{repo}/actions/workflows": workflows,
  "GET /repos/{owner}/{repo}/rules/branches/{branch+}": rules,
};

function workflows(context: Context): SandboxResponse {
  const repository = guardedRepository(context, "actions");
  const all = workflowPaths(repository).map((path) => repository.workflow(path));
  return paged(context, all, (page) => ({
    total_count: all.length,
    workflows: page.map(({ id, path, state }) => ({
      id,
      node_id: `W_${id}`,
      name: workflowName(repository, path),
      path,
      state,
      html_url: `${repository.url}/blob/${repository.defaultBranch}/${path}`,
    })),
  }));
}

function rules(context: Context): SandboxResponse {
  const repository = guardedRepository(context, "metadata");
  const { branch = "" } = context.params;
  const source = { ruleset_source_type: "Repository", ruleset_source: repository.nameWithOwner };
  const active = repository.rules
    .map((rule, index) => ({ ...rule, id: index + 1 }))
    .filter(({ branches, enforcement = "active" }) => enforcement === "active" && (branches?.includes(branch) ?? true))
    .map(({ type, parameters, id }) => ({ type, parameters, ...source, ruleset_id: id }));
  return paged(context, active, (page) => page);
}
