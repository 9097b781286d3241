import { fullLogin } from "../accounts.ts";
import type { Quota } from "../limits.ts";
import { PullRequest } from "../pull-request.ts";
import { notFound, Refusal } from "../refusal.ts";
import { Remark } from "../remark.ts";
import { Repository } from "../repository.ts";
import { Thread } from "../thread.ts";
import type { Viewer } from "../viewer.ts";
import type { Node } from "../world.ts";
import type { View } from "./connection.ts";
import { accountView, remarkView, threadView } from "./conversation-views.ts";
import type { Measure } from "./cost.ts";
import { ownPullRequests, type PullRequestFilter, pullRequestView, repositoryView } from "./repository-views.ts";

export function queryRoot(viewer: Viewer, { limit, used, resetAt }: Quota, cost: Measure): View {
  const { world, account } = viewer;
  const nodeOrError = (id: string): View | Refusal => {
    const node = visibleNode(viewer, id);
    return node ? nodeView(viewer, node) : unknownNode(id);
  };
  return {
    viewer: {
      ...accountView(viewer, account),
      login: fullLogin(account),
      pullRequests: (filter: PullRequestFilter) => ownPullRequests(viewer, filter),
    },
    rateLimit: {
      cost: cost.points,
      nodeCount: cost.nodeCount,
      limit,
      used,
      remaining: Math.max(0, limit - used),
      resetAt: world.timestamp(resetAt),
    },
    node: ({ id }: { id: string }) => nodeOrError(id),
    nodes: ({ ids }: { ids: string[] }) => {
      if (ids.length > 100) throw new Refusal("ARGUMENT_LIMIT", "You may not provide more than 100 node ids.");
      return ids.map(nodeOrError);
    },
    repository: ({ owner, name }: { owner: string; name: string }) => {
      const repository = world.repositories.get(`${owner}/${name}`.toLowerCase());
      if (repository && viewer.canRead(repository)) return repositoryView(viewer, repository);
      throw notFound(`Could not resolve to a Repository with the name '${owner}/${name}'.`);
    },
  };
}

export function unknownNode(id: string): Refusal {
  return notFound(`Could not resolve to a node with the global id of '${id}'`);
}

export function visibleNode(viewer: Viewer, id: string): Node | undefined {
  const node = viewer.world.nodes.get(id);
  if (!node) return undefined;
  if (node instanceof Repository) return viewer.canRead(node) ? node : undefined;
  const { repository } = node instanceof PullRequest ? node : node.pullRequest;
  if (!viewer.canRead(repository) || (repository.isPrivate && viewer.token.pullRequests === "none")) return undefined;
  if (node instanceof Thread) return node.allComments.some((comment) => viewer.sees(comment)) ? node : undefined;
  return node instanceof Remark && !viewer.sees(node) ? undefined : node;
}

function nodeView(viewer: Viewer, node: Node): View {
  if (node instanceof Repository) return repositoryView(viewer, node);
  if (node instanceof PullRequest) return pullRequestView(viewer, node);
  return node instanceof Thread ? threadView(viewer, node) : remarkView(viewer, node);
}
