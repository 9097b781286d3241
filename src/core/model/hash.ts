import { createHash } from "node:crypto";
import { recentResults } from "../../lib/recent-results.ts";

// Each look at the forge hashes every comment again.
const recentHashes = recentResults<string>(2000);

export function sha256(text: string): string {
  return createHash("sha256").update(text, "utf8").digest("hex");
}

/** Forges and browsers change line endings and outer whitespace on their own, so neither is ever a difference. */
export function normalise(text: string): string {
  return text.replace(/\r\n?/g, "\n").trim();
}

/**
 * A text as it is published. It is `normalise`d, except that a first line which Markdown shows as code keeps its indent.
 * `textHash` ignores that indent, so a reply is still recognised if a forge or an earlier release has removed it.
 */
export function trimReply(text: string): string {
  const words = normalise(text);
  const before = text.slice(0, text.length - text.trimStart().length);
  const indent = before.slice(Math.max(before.lastIndexOf("\n"), before.lastIndexOf("\r")) + 1);
  return words && /^(?: {4}| {0,3}\t)[ \t]*$/.test(indent) ? indent + words : words;
}

export function textHash(text: string): string {
  return recentHashes(text, () => sha256(normalise(text)).slice(0, 12));
}
