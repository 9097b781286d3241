// Tells text that has moved to a file from text that the file only quotes, as notes and dumps of review comments do.
import { posix } from "node:path";
import { blocksOf } from "../../model/text/code-blocks.ts";
import { flatten } from "../anchors/lines.ts";

const MARKDOWN = /^\.(?:mdx?|markdown)$/i;
const JSON_DATA = /^\.(?:json[cl5]?|ndjson|sarif|har)$/i;
const PATCH = /^\.(?:diff|patch)$/i;

/** Whether `text`, which comes from the file `from`, stands in another file as more than a quotation. */
export function standsUnquoted(text: string, from: string, path: string, lines: readonly string[]): boolean {
  const whole = flatten(lines);
  if (!whole.includes(text)) return false;
  // Code also moves into such files, as a script does into package.json. A quotation says which file it is from.
  if (!whole.includes(posix.basename(from))) return true;
  const isOnlyTarget = (kind: RegExp): boolean => kind.test(posix.extname(path)) && !kind.test(posix.extname(from));
  if (isOnlyTarget(PATCH)) return false;
  if (isOnlyTarget(JSON_DATA)) return leadsOf(text, whole).some((lead) => !isOpen('"', lead.replace(/\\./g, "")));
  if (!isOnlyTarget(MARKDOWN)) return true;
  const fenced = blocksOf(lines.join("\n")).flatMap((block) => block.kind === "fence" ? [flatten(block.lines)] : []);
  const bare = (within: string): number =>
    leadsOf(text, within).filter((lead) => !lead.startsWith(">") && !isOpen("`", lead)).length;
  return bare(whole) > fenced.reduce((sum, code) => sum + bare(code), 0);
}

/** For each copy of `text`, what stands before it on its line. */
function leadsOf(text: string, whole: string): string[] {
  const leads: string[] = [];
  for (let at = whole.indexOf(text); at !== -1 && at < whole.length; at = whole.indexOf(text, at + 1)) {
    leads.push(whole.slice(whole.lastIndexOf("\n", at) + 1, at));
  }
  return leads;
}

function isOpen(mark: string, lead: string): boolean {
  return lead.split(mark).length % 2 === 0;
}
