// The assumptions are worded once, on their page, and the report quotes it.
import { readFileSync } from "node:fs";
import type { ForgeName } from "../../src/forge/address.ts";

export interface Assumption {
  name: string;
  claim: string;
  evidence: string;
  consequence: string;
  settledBy: string;
}

const SECTIONS: Record<ForgeName, string[]> = {
  github: ["Both forges", "GitHub", "Bots"],
  gitlab: ["Both forges", "GitLab", "Bots"],
};

export function assumptionsOf(forge: ForgeName): Assumption[] {
  const page = readFileSync(new URL("../../docs/assumptions.md", import.meta.url), "utf8");
  return page.split(/^## /m).map((section) => section.split(/\r?\n/))
    .filter(([heading = ""]) => SECTIONS[forge].includes(heading))
    .flatMap((lines) => lines.filter((line) => line.startsWith("| `")).map(toAssumption));
}

function toAssumption(row: string): Assumption {
  const cells = row.replace(/\[([^\]]+)\]\([^)]+\)/g, "$1").split("|").map((cell) => cell.trim());
  const [, name = "", claim = "", evidence = "", consequence = "", byHand = ""] = cells;
  // Only the tables of what no probe can settle have the last column.
  const settledBy = byHand ? `By hand: ${byHand}` : "Live check";
  return { name: name.replaceAll("`", ""), claim, evidence, consequence, settledBy };
}
