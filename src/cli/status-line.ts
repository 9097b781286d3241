// One line at the foot of a terminal that rewrites itself while work goes on.
import { clearInterval, setInterval } from "node:timers";
import type { Clock } from "../lib/clock.ts";
import type { Activity } from "../lib/progress.ts";
import { activityLabel } from "./render/progress.ts";
import { counted } from "./render/words.ts";

const ERASE = "\r\x1b[K";
/** With wrapping off, wide characters cannot spill into a second row, which erasing would miss. */
const [WRAP_OFF, WRAP_ON] = ["\x1b[?7l", "\x1b[?7h"];
const TICK_MS = 1000;

export interface StatusLine {
  /** Asks `text` again each second, so that a countdown runs. */
  show(text: () => string): void;
  clear(): void;
}

export function statusLineOn(write: (text: string) => void, columns: () => number): StatusLine {
  let ticker: ReturnType<typeof setInterval> | undefined;
  return {
    show(text): void {
      const draw = (): void => write(`${ERASE}${WRAP_OFF}${[...text()].slice(0, columns() - 1).join("")}${WRAP_ON}`);
      clearInterval(ticker);
      ticker = setInterval(draw, TICK_MS).unref();
      draw();
    },
    clear(): void {
      if (!ticker) return;
      clearInterval(ticker);
      ticker = undefined;
      write(ERASE);
    },
  };
}

/** Keeps the latest activity on the line. `reset` is for when other output has taken the line away. */
export function progressInPlace(
  show: StatusLine["show"],
  clock: Clock,
  safe: (text: string) => string,
): { show(activity: Activity): void; reset(): void } {
  let pages = 0;
  /** Until this time the line shows a write or a wait, and the pages that are read for it do not replace that. */
  let busyUntil = 0;
  return {
    show(activity): void {
      const since = clock.now();
      if (activity.kind === "page") {
        const text = `Reading: ${counted(++pages, "page")} so far`;
        if (since >= busyUntil) show(() => text);
      } else if (activity.kind !== "reading") {
        const isReading = activity.kind === "counting" && activity.work === "read-files";
        busyUntil = activity.kind === "waiting" ? since + activity.leftMs : isReading ? 0 : Infinity;
        show(() => safe(activityLabel(activity, clock.now() - since)).replace(/\s+/g, " "));
      }
    },
    reset(): void {
      pages = busyUntil = 0;
    },
  };
}
