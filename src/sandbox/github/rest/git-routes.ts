import { entryType, type Files } from "../../git/objects.ts";
import { json, type SandboxResponse } from "../../wire.ts";
import { requireContentsWrite, updateRefs } from "../ref-writes.ts";
import { unprocessable } from "../refusal.ts";
import type { Repository } from "../repository.ts";
import { type Context, found, optionalText, repositoryOf, type Routes, text } from "./context.ts";
import type { Shape } from "./shapes.ts";

const GIT = "/repos/{owner}/{repo}/git";

export const gitRoutes: Routes = {
  [`POST ${GIT}/trees`]: createTree,
  [`POST ${GIT}/commits`]: createCommit,
  [`GET ${GIT}/commits/{sha}`]: (context) => {
    const repository = repositoryOf(context, "contents");
    const object = repository.git.objects.read(context.params.sha ?? "");
    return json(200, gitCommitShape(repository, found(object?.type === "commit" ? object.oid : undefined)));
  },
  [`POST ${GIT}/refs`]: (context) => {
    const repository = writable(context);
    const name = text(context.body, "ref");
    if (repository.git.refs.has(name)) return json(422, { message: "Reference already exists" });
    updateRefs(context.viewer, repository, [{ name, afterOid: existing(repository, "commit", context.body.sha) }]);
    return json(201, refShape(repository, name));
  },
  [`GET ${GIT}/ref/{name+}`]: (context) =>
    json(200, refShape(repositoryOf(context, "contents"), `refs/${context.params.name}`)),
};

function writable(context: Context): Repository {
  const repository = repositoryOf(context);
  requireContentsWrite(context.viewer, repository);
  return repository;
}

function existing({ git }: Repository, type: string, sha: unknown): string {
  const object = git.objects.read(String(sha));
  if (object?.type !== type || object.oid !== sha) throw unprocessable(`${sha} is not the id of a ${type}`);
  return object.oid;
}

function createTree(context: Context): SandboxResponse {
  const repository = writable(context);
  const { objects } = repository.git;
  const [entries, base] = [context.body.tree, optionalText(context.body, "base_tree")];
  if (!Array.isArray(entries) || entries.length === 0) throw unprocessable("Invalid tree info");
  const files = Object.fromEntries(entries.map((entry) => inlineFile(entry ?? {})));
  const sha = objects.writeTree(base && existing(repository, "tree", base), files);
  const tree = objects.entries(sha)
    .map(({ name, mode, oid }) => ({ path: name, mode: mode.padStart(6, "0"), type: entryType(mode), sha: oid }));
  return json(201, { sha, tree, truncated: false });
}

function inlineFile(entry: Record<string, unknown>): [string, Files[string]] {
  const path = text(entry, "path");
  if (path.split("/").some((name) => /^(\.{0,2}|\.git)$|\0/.test(name))) throw unprocessable("tree.path is malformed");
  if (text(entry, "mode") !== "100644") throw unprocessable("The sandbox takes only the mode 100644");
  return [path, text(entry, "content")];
}

function createCommit(context: Context): SandboxResponse {
  const repository = writable(context);
  const { tree, parents = [] } = context.body;
  if (!Array.isArray(parents)) throw unprocessable("parents is not an array");
  const sha = repository.git.objects.commitTree({
    tree: existing(repository, "tree", tree),
    parents: parents.map((parent) => existing(repository, "commit", parent)),
    message: text(context.body, "message"),
    committedAt: repository.world.clock.now(),
  });
  return json(201, gitCommitShape(repository, sha));
}

function gitCommitShape({ git, world, url }: Repository, sha: string): Shape {
  const { message, tree, parents, committedAt } = git.objects.commit(sha);
  const signature = { date: world.timestamp(committedAt) };
  return {
    sha,
    html_url: `${url}/commit/${sha}`,
    message,
    author: signature,
    committer: signature,
    tree: { sha: tree },
    parents: parents.map((parent) => ({ sha: parent })),
  };
}

function refShape({ git, databaseId }: Repository, ref: string): Shape {
  const sha = found(git.refs.get(ref));
  return { ref, node_id: `REF_${databaseId}_${ref}`, object: { type: git.objects.read(sha)?.type, sha } };
}
