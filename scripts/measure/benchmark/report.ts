// The results as Markdown, and each target that they bear on.
import type { GitLabRound } from "./gitlab.ts";
import type { Round } from "./jobs.ts";
import { type KeyTimes, percentile, REMARKS } from "./keys.ts";
import type { Cost } from "./measure.ts";
import { JOBS, MOST_CHARGED, type WaitCost } from "./waiting.ts";

export const [SMALL, LARGE] = [80, 800];
export const EARLY_CUT = 6;
/** The default pause between two write requests. */
const PACE_SECONDS = 1;

/** A part that was not run is absent. */
export interface Results {
  small?: Round;
  paced?: Round;
  cut?: Round;
  large?: Round;
  loop?: Cost;
  combinedLoop?: Cost;
  waiting?: WaitCost;
  gitlab?: GitLabRound;
  keys?: KeyTimes;
}

export interface Target {
  what: string;
  measured: number;
  bound: "at least" | "at most";
  limit: number;
}

export function targetsOf({ small, paced, cut, large, loop, waiting, gitlab, keys }: Results): Target[] {
  const targets: Target[] = [];
  const add = (what: string, measured: number, bound: Target["bound"], limit: number): void =>
    void targets.push({ what, measured, bound, limit });
  const [few, many] = [small?.planAndApply, large?.planAndApply];
  if (few && loop) add(`${SMALL} threads: times faster than the loop`, loop.seconds / few.seconds, "at least", 5);
  if (small) {
    add(`${SMALL} threads: notifications`, small.planAndApply.notifications, "at most", 1);
    add(`${SMALL} threads, batches cut at 15: waits for \`--settle\``, small.settleWaits, "at most", 0);
  }
  if (cut) add(`${SMALL} threads, batches cut at ${EARLY_CUT}: threads finished`, cut.resolved, "at least", SMALL);
  if (paced) {
    const { seconds, writeRequests } = paced.planAndApply;
    const pauses = (writeRequests - 1) * PACE_SECONDS;
    add(`${SMALL} threads, default pacing: time, in times its pauses`, seconds / pauses, "at most", 1.25);
  }
  if (few && many) {
    add(`${LARGE} threads: time, in times that of ${SMALL}`, many.seconds / few.seconds, "at most", 12);
    add(`${LARGE} threads: requests, in times those of ${SMALL}`, many.requests / few.requests, "at most", 12);
    add(`${LARGE} threads: peak MB`, Math.max(many.peakMegabytes, large!.decide.peakMegabytes), "at most", 500);
  }
  if (waiting) add(`Ten-minute wait, ${JOBS} jobs: charged requests`, waiting.charged, "at most", MOST_CHARGED);
  if (gitlab) {
    add(`${SMALL} threads on GitLab: e-mails`, gitlab.planAndApply.notifications, "at most", 1);
    add(`${SMALL} threads on GitLab: requests of the next plan`, gitlab.nextPlan.requests, "at most", 30);
  }
  for (const kind of keys ? ["moving", "picking", "deciding", "moving during a save"] as const : []) {
    add(`${REMARKS} remarks, ${kind}: ms for 95% of keys`, percentile(keys![kind], 0.95), "at most", 100);
  }
  return targets;
}

export function isMet({ measured, bound, limit }: Target): boolean {
  return bound === "at least" ? measured >= limit : measured <= limit;
}

export function asMarkdown(results: Results): string {
  const { small, paced, cut, large, loop, combinedLoop, gitlab, keys } = results;
  const runs: [string, number, Cost | undefined][] = [
    ["`gh api` loop", SMALL, loop],
    ["`gh api` loop, one request a thread", SMALL, combinedLoop],
    ["`plan` and `apply`", SMALL, small?.planAndApply],
    ["`plan` and `apply`, default pacing", SMALL, paced?.planAndApply],
    [`\`plan\` and \`apply\`, batches cut at ${EARLY_CUT}`, SMALL, cut?.planAndApply],
    ["`decide --from`", SMALL, small?.decide],
    ["`plan` and `apply`", LARGE, large?.planAndApply],
    ["`decide --from`", LARGE, large?.decide],
    ["`plan` and `apply` on GitLab", SMALL, gitlab?.planAndApply],
    ["The next `plan` on GitLab", SMALL, gitlab?.nextPlan],
  ];
  const costs = runs.flatMap(([name, threads, cost]) => cost ? [[name, String(threads), ...cellsOf(cost)]] : []);
  const targets = targetsOf(results).map((target) => {
    const { what, measured, bound, limit } = target;
    return [
      what,
      String(Number(measured.toFixed(measured < 2 ? 2 : measured < 100 ? 1 : 0))),
      `${bound} ${limit}`,
      outcomeOf(target),
    ];
  });
  return [
    table(
      ["Run", "Threads", "Requests", "Writes", "Points", "Notifications", "Seconds", "CPU seconds", "Peak MB"],
      costs,
    ),
    table(
      ["Key", "Median ms", "95% ms", "Slowest ms"],
      Object.entries(keys ?? {}).map((
        [kind, times],
      ) => [kind, ...[0.5, 0.95, 1].map((share) => percentile(times as number[], share).toFixed(0))]),
    ),
    table(["Target", "Measured", "Limit", "Outcome"], targets),
  ].filter(Boolean).join("\n\n");
}

function cellsOf(
  { requests, writeRequests, points, notifications, seconds, cpuSeconds, peakMegabytes }: Cost,
): string[] {
  const counts = [requests, writeRequests, points, notifications].map(String);
  return [...counts, seconds.toFixed(1), cpuSeconds.toFixed(1), peakMegabytes.toFixed(0)];
}

function outcomeOf(target: Target): string {
  if (target.limit === 0) return isMet(target) ? "met" : "missed";
  const percent = Math.abs(target.measured / target.limit - 1) * 100;
  if (!isMet(target)) return `missed by ${Math.ceil(percent)}%`;
  return percent < 1 ? "met" : `met by ${Math.floor(percent)}%`;
}

function table(head: readonly string[], rows: readonly string[][]): string {
  if (rows.length === 0) return "";
  const widths = head.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column]!.length)));
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell, column) => cell.padEnd(widths[column]!)).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}
