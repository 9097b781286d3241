import { entryType, isBinary, type TreeEntry } from "../../git/objects.ts";
import type { Repository } from "../repository.ts";
import type { Viewer } from "../viewer.ts";
import { connection, type PageArguments, type View } from "./connection.ts";

const BLOB_TEXT_LIMIT = 512_000;

export function refView(viewer: Viewer, repository: Repository, name: string): View | null {
  const ref = repository.git.qualify(name);
  if (!ref) return null;
  const prefix = /^refs\/[^/]+\//.exec(ref)?.[0] ?? "refs/";
  return {
    id: `REF_${repository.databaseId}_${ref}`,
    name: ref.slice(prefix.length),
    prefix,
    target: () => objectView(viewer, repository, repository.git.refs.get(ref) ?? ""),
  };
}

/** Resolves `REVISION` or `REVISION:PATH`. */
export function expressionView(viewer: Viewer, repository: Repository, expression: string): View | null {
  if (repository.isPrivate) viewer.require("contents", "read");
  const [revision = "", ...path] = expression.split(":");
  const commit = repository.git.resolve(revision === "HEAD" ? repository.defaultBranch : revision);
  const oid = path.length === 0 ? commit ?? revision : commit && repository.git.objects.at(commit, path.join(":"))?.oid;
  return oid ? objectView(viewer, repository, oid, path.join(":")) : null;
}

export function objectView(viewer: Viewer, repository: Repository, name: string, path = ""): View | null {
  const { objects } = repository.git;
  const object = objects.read(name);
  if (!object) return null;
  const { oid, type, data } = object;
  const common = { id: `GIT_${repository.databaseId}_${oid}`, oid, abbreviatedOid: oid.slice(0, 7) };
  if (type === "tree") {
    const entries = (): View[] => objects.entries(oid).map((entry) => entryView(viewer, repository, entry, path));
    return { __typename: "Tree", ...common, entries };
  }
  if (type === "blob") {
    return {
      __typename: "Blob",
      ...common,
      byteSize: data.length,
      isBinary: isBinary(data),
      isTruncated: data.length > BLOB_TEXT_LIMIT,
      text: () => isBinary(data) ? null : data.toString("utf8", 0, BLOB_TEXT_LIMIT),
    };
  }
  if (type !== "commit") return { __typename: "Tag", ...common };
  const { tree, parents, message, committedAt } = objects.commit(oid);
  return {
    __typename: "Commit",
    ...common,
    url: `${repository.url}/commit/${oid}`,
    message,
    messageHeadline: message.split("\n")[0],
    committedDate: () => viewer.world.timestamp(committedAt),
    tree: () => objectView(viewer, repository, tree),
    parents: (page: PageArguments) =>
      connection(
        viewer,
        parents.map((id) => ({ id })),
        page,
        (_, { id }) => ({ ...objectView(viewer, repository, id) }),
      ),
  };
}

function entryView(viewer: Viewer, repository: Repository, { mode, name, oid }: TreeEntry, folder: string): View {
  const path = [...folder.split("/").filter(Boolean), name].join("/");
  const object = (): View | null => objectView(viewer, repository, oid, path);
  return { name, path, oid, mode: parseInt(mode, 8), type: entryType(mode), object };
}
