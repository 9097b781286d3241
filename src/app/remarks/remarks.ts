// What an agent reads in order to judge: the requests, their conversations and the code. Nothing here writes.
import { checkKeys } from "../../core/plan/check.ts";
import { parsePullUrl } from "../../forge/address.ts";
import { connect } from "../../forge/connect.ts";
import type { CodeReader } from "../../git/ports.ts";
import { maskFor } from "../../judge/masks.ts";
import { answerOnce } from "../../lib/collections.ts";
import { ThreadplanError } from "../../lib/errors.ts";
import { type Runtime, throwIfAborted } from "../../lib/runtime.ts";
import { loadConfiguration, readOwnConfig } from "../config/config.ts";
import { readGuidance } from "../config/guidance.ts";
import { readLiveReview, snapshotKey } from "../inspect/inspector.ts";
import { type PlanFile, readPlanFile, readPlanFileIfChanged, requireSound } from "../plan-file.ts";
import { openSession, type Session } from "../session/session.ts";
import { diffSince, readCode, searchCode } from "./browse.ts";
import { detailsOf } from "./details.ts";
import { matches, noSuchRemark, pageOf, remarksNamed } from "./list.ts";
import { maskedCode } from "./masked-code.ts";
import type * as Shape from "./schema.ts";

export { totalsOf } from "./list.ts";

/** Each call sees the plan as it is then. The forge is read again only when the plan's snapshot has changed. */
export interface RemarkReader {
  list(filter: Shape.RemarkFilter): Promise<Shape.RemarkList>;
  /** Of the requests that `ids` name, those that meet the filter, in whatever state they are by default. */
  get(ids: readonly string[], filter?: Shape.RemarkFilter): Promise<Shape.RemarkDetails>;
  readCode(query: Shape.CodeQuery): Promise<Shape.CodeLines>;
  diffSince(query: Shape.DiffQuery): Promise<Shape.FoundCode>;
  searchCode(query: Shape.SearchQuery): Promise<Shape.FoundCode>;
}

interface Reading extends PlanFile {
  session: Session;
  code: CodeReader;
  once<T>(name: string, ask: () => Promise<T>): Promise<T>;
}

export function openRemarks(name: string, runtime: Runtime): RemarkReader {
  let last: Reading | undefined;

  async function reading<T>(use: (now: Reading) => Promise<T>): Promise<T> {
    const before = last;
    const file = before ? await readPlanFileIfChanged(before, runtime.cwd) : await readPlanFile(name, runtime.cwd);
    if (file) requireSound(checkKeys(file.plan), file);
    const isSameRound = before && (!file || snapshotKey(file.plan) === snapshotKey(before.plan));
    last = isSameRound ? { ...before, ...file } : startReading(file!, runtime);
    return await use(last);
  }

  return {
    list: (filter) =>
      reading(async (now) => {
        const { plan } = now;
        const claims = plan.ledger.flatMap(({ actions }) => actions.map(({ claim }) => claim));
        const page = pageOf(plan, filter, await maskFor(claims, runtime.env));
        return filter.cursor === undefined ? { ...page, ...await guidanceFor(now, runtime) } : page;
      }),
    get: (ids, filter = {}) =>
      reading(async ({ plan, session, code, once }) => {
        const named = ids.map((id) => remarksNamed(plan, id));
        const unknown = ids.filter((_, index) => named[index]!.length === 0);
        if (unknown.length === ids.length) throw noSuchRemark(unknown);
        const requests = [...new Map(named.flat().map((one) => [one.id, one])).values()]
          .filter((one) => matches(one, { ...filter, state: filter.state ?? "all" }));
        const { conversations } = await once("review", () => readLiveReview(plan, session, runtime));
        return { ...await detailsOf(requests, plan, conversations, code), ...unknown.length > 0 && { unknown } };
      }),
    readCode: (query) => reading(({ plan, code }) => readCode(query, plan, code)),
    diffSince: (query) => reading(({ plan, code }) => diffSince(query, plan, code, runtime)),
    searchCode: (query) => reading(({ plan, code }) => searchCode(query, plan, code, runtime)),
  };
}

/** The list itself needs no forge, so it is given even when the base branch cannot be read. */
async function guidanceFor(
  { plan, session, code, once }: Reading,
  runtime: Runtime,
): Promise<Pick<Shape.RemarkList, "lessons" | "language" | "omitted">> {
  try {
    const { pull } = await once("review", () => readLiveReview(plan, session, runtime));
    const config = await loadConfiguration(pull, session.code, await readOwnConfig(undefined, runtime));
    const { lessons, language, warnings } = await readGuidance(pull, code, config);
    return { lessons, language, omitted: warnings.join(" ") || undefined };
  } catch (error) {
    throwIfAborted(runtime);
    if (!(error instanceof ThreadplanError)) throw error;
    return { omitted: `The project's lessons and reply language could not be read: ${error.explanation.problem}` };
  }
}

function startReading(file: PlanFile, runtime: Runtime): Reading {
  const session = openSession(
    runtime,
    async () => await connect(parsePullUrl(file.plan.target.url), runtime),
    file.path,
  );
  const answers = new Map<string, Promise<unknown>>();
  return {
    ...file,
    session,
    code: maskedCode(session.code, runtime.env),
    once: (key, ask) => answerOnce(answers, key, ask),
  };
}
