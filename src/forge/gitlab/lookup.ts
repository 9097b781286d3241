import type { Runtime } from "../../lib/runtime.ts";
import type { Lookup, RepositoryLocation } from "../ports.ts";
import { readAccess } from "./access.ts";
import { isUnavailable, openGitlabClient, projectPath } from "./client.ts";
import { findInstance } from "./instance.ts";

interface WireProjectSummary {
  id: number;
  path_with_namespace: string;
  default_branch?: string | null;
  /** Absent too when the token cannot see the parent. */
  forked_from_project?: { path_with_namespace: string } | null;
}

interface WireRequest {
  iid: number;
  state: string;
  source_project_id: number | null;
  references?: { full?: string };
}

export async function gitlabLookup(address: RepositoryLocation, runtime: Runtime): Promise<Lookup> {
  const instance = await findInstance(address.origin, address.repository, runtime);
  const client = openGitlabClient(instance, runtime);
  const subfolder = address.repository.slice(0, address.repository.length - instance.project.length);
  const route = (repository: string): string =>
    projectPath(repository.startsWith(subfolder) ? repository.slice(subfolder.length) : repository);
  return {
    async describe(repository): ReturnType<Lookup["describe"]> {
      const project = await client.one<WireProjectSummary>(`the project ${repository}`, route(repository));
      const parent = project.forked_from_project?.path_with_namespace;
      return {
        id: String(project.id),
        name: subfolder + project.path_with_namespace,
        defaultBranch: project.default_branch ?? undefined,
        parent: parent && subfolder + parent,
      };
    },
    async isOpen(repository, number): Promise<boolean | undefined> {
      const path = `${route(repository)}/merge_requests/${number}`;
      const request = await client.optional<WireRequest>(`${repository}!${number}`, path);
      return isUnavailable(request) ? undefined : request.state === "opened";
    },
    async openPulls(repository, branch): ReturnType<Lookup["openPulls"]> {
      const from = branch === undefined ? "" : `&source_branch=${encodeURIComponent(branch)}`;
      const path = `${route(repository)}/merge_requests?state=opened&order_by=created_at&sort=asc${from}`;
      const subject = `the merge requests of ${repository}`;
      // A fork may have merge requests turned off, and still be the source of its parent's.
      const requests = await (branch === undefined ? client.all : client.optionalAll)<WireRequest>(subject, path);
      if (isUnavailable(requests)) return [];
      return requests.map(({ iid, source_project_id }) => ({
        number: iid,
        headRepositoryId: source_project_id?.toString(),
      }));
    },
    async ownPulls(): ReturnType<Lookup["ownPulls"]> {
      const path = "/merge_requests?scope=created_by_me&state=opened&order_by=created_at&sort=desc";
      const requests = await client.all<WireRequest>("your open merge requests", path);
      const pulls = requests.flatMap(({ iid, references }) =>
        references?.full ? [{ repository: subfolder + references.full.replace(/!\d+$/, ""), number: iid }] : []
      );
      return { pulls, hidden: requests.length - pulls.length };
    },
    tokenSource: instance.credential.source,
    readAccess: (repository) => readAccess(client, instance.credential.source, route(repository), repository),
  };
}
