// A second model's attempt to show that a model's closing verdict or proposal is wrong.
import { textHash } from "../../model/hash.ts";
import { parsePlace } from "../../model/place.ts";
import type { Action, Evidence } from "../schema.ts";

export type Challenge = NonNullable<Action["challenge"]>;

/** What the challenger is told of a verdict. The first model's words are left out, so that they cannot sway it. */
export type Closing = Pick<Action, "verdict" | "evidence">;

type Challenged = Pick<Action, "verdict" | "evidence" | "seen" | "proposal" | "challenge">;

/** The action's challenge, if it is of the present verdict or proposal. */
export function challengeOf(action: Challenged): Challenge | undefined {
  const { challenge } = action;
  return challenge && challenge.of === challengeHash(action) ? challenge : undefined;
}

/** Whether a challenge keeps the action's proposal from being accepted along with others. */
export function isHeldByChallenge(action: Challenged): boolean {
  return (challengeOf(action)?.outcome ?? "upheld") !== "upheld";
}

/** What a challenge records as `of`. It stays the same when a verdict becomes a proposal, or a proposal is accepted. */
export function challengeHash(action: Challenged): string {
  const { verdict, evidence = [] } = action.verdict === "undecided" ? action.proposal ?? action : action;
  return textHash(JSON.stringify([verdict, evidence.map(gistOf), action.seen]));
}

/** A quote that has only moved within its file is the same evidence. */
function gistOf(piece: Evidence): unknown {
  if ("quote" in piece) return [parsePlace(piece.at)?.path, piece.quote];
  return Object.entries(piece).filter(([key]) => key !== "sha").sort();
}
