import { parseDocument } from "yaml";
import type { Repository } from "./repository.ts";

const FOLDER = ".github/workflows";

export type WorkflowState = "active" | "deleted" | "disabled_fork" | "disabled_inactivity" | "disabled_manually";

export interface Workflow {
  id: number;
  path: string;
  state: WorkflowState;
}

/** The paths of the default branch's workflow files. Subfolders do not count. */
export function workflowPaths({ git, defaultBranch }: Repository): string[] {
  const tip = git.resolve(defaultBranch);
  const folder = tip && git.objects.at(tip, FOLDER);
  const entries = folder ? git.objects.entries(folder.oid) : [];
  return entries.filter(({ name }) => /\.ya?ml$/.test(name)).map(({ name }) => `${FOLDER}/${name}`);
}

/** A workflow that has no name goes by its path. */
export function workflowName(repository: Repository, path: string): string {
  const name = parseDocument(repository.read(repository.defaultBranch, path) ?? "").get("name");
  return typeof name === "string" ? name : path;
}
