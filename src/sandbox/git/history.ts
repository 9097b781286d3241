import type { Objects } from "./objects.ts";
import { git, tryGit } from "./run.ts";

export interface FileChange {
  status: "added" | "removed" | "modified" | "renamed";
  path: string;
  previousPath: string;
  /** Blob ids; undefined on the side where the file does not exist. */
  before: string | undefined;
  after: string | undefined;
}

// An answer about two commit ids holds in any repository, and tests build the same commits over and over.
const answers = new Map<string, string>();

function ask(objects: Objects, args: string[]): string {
  const answer = answers.get(args.join(" ")) ?? git(objects.gitDir, args);
  answers.set(args.join(" "), answer);
  return answer;
}

export function mergeBase(objects: Objects, base: string, head: string): string | undefined {
  if (base === head || objects.commit(head).parents[0] === base) return base;
  const key = `merge-base ${base} ${head}`;
  const answer = answers.get(key) ?? tryGit(objects.gitDir, key.split(" "))?.toString().trim();
  if (answer) answers.set(key, answer);
  return answer;
}

/** Commits that `head` has and `base` lacks, oldest first. */
export function commitsBetween(objects: Objects, base: string, head: string): string[] {
  return ask(objects, ["rev-list", "--reverse", "--topo-order", `${base}..${head}`]).split("\n").filter(Boolean);
}

export function changedFiles(objects: Objects, from: string, to: string): FileChange[] {
  const fields = ask(objects, ["diff-tree", "-r", "-M", "-z", from, to]).split("\0").slice(0, -1).reverse();
  const blob = (oid: string | undefined): string | undefined => /^0+$/.test(oid ?? "") ? undefined : oid;
  const changes: FileChange[] = [];
  for (let record = fields.pop(); record; record = fields.pop()) {
    const [, , before, after, letter = ""] = record.split(" ");
    const status = ({ A: "added", D: "removed", R: "renamed" } as const)[letter.charAt(0)] ?? "modified";
    const previousPath = fields.pop() ?? "";
    const path = status === "renamed" ? fields.pop() ?? "" : previousPath;
    changes.push({ status, path, previousPath, before: blob(before), after: blob(after) });
  }
  return changes;
}
