import { json, type SandboxResponse, withHeaders } from "../../wire.ts";
import type { PullRequest } from "../pull-request.ts";
import { invalidField, notFound, unprocessable } from "../refusal.ts";
import type { Repository } from "../repository.ts";
import type { Viewer } from "../viewer.ts";

/** One REST request, with the parts of its path by name. */
export interface Context {
  viewer: Viewer;
  url: URL;
  params: Record<string, string | undefined>;
  body: Record<string, unknown>;
  accept: string;
}

/** Handlers by `METHOD /path/{part}`. A `{part+}` may hold slashes. */
export type Routes = Record<string, (context: Context) => SandboxResponse>;

export function found<T>(value: T | undefined): T {
  if (value === undefined) throw notFound();
  return value;
}

export function repositoryOf({ viewer, params }: Context, permission?: "contents" | "pullRequests"): Repository {
  const repository = found(viewer.world.repositories.get(`${params.owner}/${params.repo}`.toLowerCase()));
  if (!viewer.canRead(repository)) throw notFound();
  if (permission && repository.isPrivate) viewer.require(permission, "read");
  return repository;
}

/** The repository, for a permission that is needed even where it is public. */
export function guardedRepository(context: Context, permission: "actions" | "checks" | "metadata"): Repository {
  const repository = repositoryOf(context);
  context.viewer.require(permission, "read");
  return repository;
}

export function commitOf(repository: Repository, { params: { ref = "" } }: Context): string {
  const sha = repository.git.resolve(ref);
  if (!sha) throw unprocessable(`No commit found for SHA: ${ref}`);
  return sha;
}

export function pullRequestOf(context: Context): PullRequest {
  const { pullRequests } = repositoryOf(context, "pullRequests");
  return found(pullRequests.find(({ number }) => String(number) === context.params.number));
}

export function optionalText(body: Record<string, unknown>, field: string): string | undefined {
  const value = body[field] ?? undefined;
  if (value === undefined || typeof value === "string") return value;
  throw invalidField("Request", field, `${field} is not a string`);
}

export function text(body: Record<string, unknown>, field: string): string {
  const value = optionalText(body, field);
  if (value === undefined) throw invalidField("Request", field, `${field} wasn't supplied`);
  return value;
}

/** One page of a list with its `Link` header. `render` makes the body from the page's items. */
export function paged<T>({ url }: Context, items: readonly T[], render: (page: T[]) => unknown): SandboxResponse {
  const positive = (name: string): number | undefined => {
    const value = Number(url.searchParams.get(name));
    return Number.isInteger(value) && value > 0 ? value : undefined;
  };
  const [size, page] = [Math.min(positive("per_page") ?? 30, 100), positive("page") ?? 1];
  const last = Math.ceil(items.length / size);
  const targets = { ...page > 1 ? { prev: page - 1, first: 1 } : {}, ...page < last ? { next: page + 1, last } : {} };
  const link = Object.entries(targets).map(([relation, number]) => {
    const target = new URL(url);
    target.searchParams.set("page", String(number));
    return `<${target}>; rel="${relation}"`;
  }).join(", ");
  return withHeaders(json(200, render(items.slice((page - 1) * size, page * size))), link ? { link } : {});
}
