// Follows one write through the workflows that it starts, and those that they start in turn.
import type { Survey } from "../survey.ts";
import type { ProposedWrite } from "../writes.ts";
import { all, type Answer, isNo, maybe, no, YES } from "./answer.ts";
import { type Event, eventsOf, runEvents } from "./events.ts";
import { listenerOf, type Parsed, textOf } from "./file.ts";
import { type Deed, deedsOf, provided, unseen } from "./jobs.ts";
import { hears } from "./listening.ts";
import { FOLDER, type Trees } from "./trees.ts";

/** What one event does to one version of a workflow that listens to it. */
export interface Run {
  path: string;
  name: string;
  /** Where it listens. */
  at: string;
  event: Event;
  started: Answer;
  deeds: Deed[];
}

const LONGEST_CHAIN = 3;

export function runsOf(write: ProposedWrite, survey: Survey, trees: Trees): Run[] {
  const started = (events: Event[]): Run[] => events.flatMap((event) => runsFor(event, survey));
  const levels = [started(eventsOf(write, survey, trees))];
  for (let level = 0; level < LONGEST_CHAIN; level++) {
    const upstream = new Map<string, Event[]>();
    for (const { name, event, started, deeds, at } of levels[level]!.filter((run) => !isNo(run.started))) {
      const fires = all(started, deeds.every(isNo) ? maybe(`${at} may count as a run with every job skipped`) : YES);
      const key = [name, event.name, fires.trigger].join("\0");
      if (!upstream.has(key)) upstream.set(key, runEvents(name, event, fires, survey, trees));
    }
    levels.push(started([...upstream.values()].flat()));
  }
  return levels.flat();
}

function runsFor(event: Event, survey: Survey): Run[] {
  const paths = event.tree.workflows();
  const files = paths?.flatMap((path) => event.tree.versions(path)) ??
    [{ path: FOLDER, fault: `${FOLDER} cannot be listed` }];
  return files.flatMap((file) => runOf(file, event, survey) ?? []);
}

function runOf(file: Parsed, event: Event, { settings: { disabledWorkflows } }: Survey): Run | undefined {
  const { path } = file;
  const enabled = Array.isArray(disabledWorkflows) && disabledWorkflows.includes(path)
    ? no(`${path} is disabled`)
    : YES;
  if ("fault" in file) {
    const started = all(enabled, maybe(file.fault), placed(event.fires, path));
    return { path, name: path, at: path, event, started, deeds: provided(started, [unseen(file.fault)]) };
  }
  const listener = listenerOf(file.root, event.name);
  const heard = listener && hears(listener, event);
  if (!listener || !heard) return undefined;
  const started = all(enabled, heard, placed(event.fires, listener.at));
  const name = textOf(file.root.get("name")) ?? path;
  return { path, name, at: listener.at, event, started, deeds: provided(started, deedsOf(file.root, event)) };
}

function placed(answer: Answer, at: string): Answer {
  return { ...answer, why: `${at} listens, but ${answer.why}` };
}
