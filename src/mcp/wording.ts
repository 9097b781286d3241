import type { OptionName, UseCaseName, Wording } from "../lib/phrase.ts";

const TOOL_FOR: Readonly<Partial<Record<UseCaseName, string>>> = {
  plan: "refresh_plan",
  show: "list_remarks",
  remarks: "list_remarks",
};
const FIELDS: readonly OptionName[] = ["cite", "reply"];

/** Names a tool or a field where there is one. Anything else is the person's to do, and is given in their words. */
export function toolWording(personWording: Wording): Wording {
  return (reference) => {
    if (reference.kind === "use-case") {
      const tool = Object.values(reference.options).some(Boolean) ? undefined : TOOL_FOR[reference.name];
      if (tool) return `\`${tool}\``;
    } else if (FIELDS.includes(reference.name)) {
      return `${reference.kind === "give-option" ? "give " : ""}\`${reference.name}\``;
    }
    return `${personWording(reference)} (the person's to use)`;
  };
}
