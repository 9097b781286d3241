import { requestsToSplit } from "../core/model/requests/find-requests.ts";
import { ruleKey, wordsOfRemark } from "../core/model/rule.ts";
import { checkKeys } from "../core/plan/check.ts";
import { itemsOf, withItems } from "../core/plan/steps.ts";
import { formatPlan } from "../core/plan/yaml/codec.ts";
import { selectById } from "../core/triage/decide/selection.ts";
import { isUntouched } from "../core/triage/ledger/actions.ts";
import type { Action, Entry } from "../core/triage/schema.ts";
import { parsePullUrl } from "../forge/address.ts";
import { redact } from "../lib/environment.ts";
import { ThreadplanError } from "../lib/errors.ts";
import { type Message, phrase, useCase } from "../lib/phrase.ts";
import type { Runtime } from "../lib/runtime.ts";
import { requireUnambiguous } from "./decide/selection.ts";
import { editPlan } from "./edit-plan.ts";
import { readPlanFile, requireSound } from "./plan-file.ts";
import { completePlan } from "./session/complete.ts";
import { openSession } from "./session/session.ts";

/** Replaces an entry's one undecided action by an action for each point that its remark lists. */
export function splitEntry(name: string, id: string, runtime: Runtime): Promise<Entry> {
  const refusal = (problem: string, next: Message): ThreadplanError =>
    new ThreadplanError("invalid-decision", { problem, state: `${name} is unchanged`, next });
  const show = phrase`run ${useCase("show", [name])} to see the entries`;

  return editPlan(name, "decide", runtime, async (replace) => {
    const file = await readPlanFile(name, runtime.cwd);
    requireSound(checkKeys(file.plan), file);
    const items = itemsOf(file.plan);
    requireUnambiguous(id, items, file);
    const key = selectById(items, id)?.key;
    const item = items.find(({ entry }) => entry.key === key);
    if (!key || !item) throw refusal(`${name} has no entry "${id}"`, show);
    const [whole, ...others] = item.entry.actions as [Action, ...Action[]];
    if (others.length > 0 || whole.id) throw refusal(`${key} already has an action for each of its requests`, show);
    if (
      whole.verdict !== "undecided" || !isUntouched({ ...whole, decided_by: undefined }) || item.observation.published
    ) {
      throw refusal(`${key} is already decided or answered as a whole`, "add an action for each further point by hand");
    }

    const session = openSession(runtime, async () => {
      const { connect } = await import("../forge/connect.ts");
      return await connect(parsePullUrl(file.plan.target.url), runtime);
    }, file.path);
    const conversations = await session.conversations(await (await session.reader()).readReview(), file.plan.policy);
    const live = conversations.find((conversation) => conversation.id === item.observation.id);
    if (live?.seen !== item.observation.seen) {
      throw refusal(`${key} has changed since the plan was made`, phrase`run ${useCase("plan", [name])} first`);
    }
    const claims = pointsIn(redact(live.opening.comment.body, runtime.env));
    if (claims.length < 2) throw refusal(`${key} lists no points`, "add an action for each point by hand");

    const { severity, level, seen } = whole;
    const actions = claims.map((claim): Action => ({ claim, severity, level, verdict: "undecided", seen }));
    const entry = { ...item.entry, actions };
    const plan = await completePlan(withItems(file.plan, new Map([[key, { ...item, entry }]])), session, [key]);
    await replace(formatPlan(plan, file.text), file.text);
    return entry;
  });
}

/** What stands beside the list is one more point, unless it is only the remark's title. */
function pointsIn(body: string): string[] {
  const { title } = wordsOfRemark(body);
  const claims = requestsToSplit(body);
  const isTitleLast = !!title && claims.length > 2 && ruleKey(claims.at(-1)!) === ruleKey(title);
  return isTitleLast ? claims.slice(0, -1) : claims;
}
