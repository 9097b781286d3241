// A proposal that the person has seen and turned down is not made again, until its remark or its lines change.
import { sha256 } from "../../model/hash.ts";
import { parsePlace } from "../../model/place.ts";
import { linesAt, sliceLines } from "../anchors/lines.ts";
import type { Facts } from "../facts.ts";
import type { Item } from "../replies/replies.ts";

const NOTE = "The code changed, but you said that this does not fix it.";

/** It leaves out line numbers and commits, so neither a push nor an edit elsewhere changes it. */
export function proposalKey({ entry, observation }: Item, index: number, finalSha: string, facts: Facts): string {
  const { id, at, proposal } = entry.actions[index]!;
  const { path, lines } = parsePlace(at ?? entry.at ?? "");
  const file = lines && linesAt(facts, finalSha, path);
  const code = file?.holds ? sliceLines(file.value, lines!) : [];
  const cited = proposal?.evidence?.map((piece) => "quote" in piece ? piece.quote : "gone" in piece ? piece.gone : "");
  return sha256(JSON.stringify(["proposal", observation.id, id ?? index, observation.seen, code, cited]));
}

export function withoutRefusedProposals(
  item: Item,
  refused: ReadonlySet<string>,
  finalSha: string,
  facts: Facts,
): Item {
  const actions = item.entry.actions.map((action, index) =>
    action.proposal && refused.has(proposalKey(item, index, finalSha, facts))
      ? { ...action, proposal: undefined, ...action.verdict === "undecided" && { note: NOTE } }
      : action
  );
  return { ...item, entry: { ...item.entry, actions } };
}
