import { minimatch } from "minimatch";

/** As Ruby's `fnmatch`: dot files match, and there is no negation. */
export function globMatches(glob: string, path: string): boolean {
  return minimatch(path, glob, { dot: true, nonegate: true, nocomment: true, noext: true });
}
