// A message that tells a person what to do next has to fit the front end that shows it. So the layers below the front
// ends refer to use cases and options as data, and each front end puts those references into its own words.

export type UseCaseName =
  | "round"
  | "plan"
  | "decide"
  | "show"
  | "remarks"
  | "diff"
  | "apply"
  | "verify"
  | "learn"
  | "init"
  | "doctor";

export type OptionName =
  | ("out" | "config" | "from" | "as" | "withPush" | "noPush" | "allOpen" | "mine" | "verdicts")
  | ("judge" | "challenger" | "judgeBudget" | "judgeTimeout" | "write" | "findings" | "title" | "descriptionFile")
  | ("reply" | "replyFile" | "noReply" | "cite" | "gone" | "suggestion" | "check" | "attest" | "hints")
  | ("accepted" | "batch" | "untouched" | "only" | "decidedBy")
  | (
    | "yes"
    | "dryRun"
    | "resume"
    | "allowPush"
    | "allowMerge"
    | "allowRun"
    | "lease"
    | "verify"
    | "paceMs"
    | "settleMs"
    | "timeoutMs"
    | "waitMs"
  );

type OptionValues = Readonly<Partial<Record<OptionName, string | boolean>>>;

export type Reference =
  | { kind: "use-case"; name: UseCaseName; inputs: readonly string[]; options: OptionValues }
  | { kind: "option" | "give-option"; name: OptionName };

/** How one front end spells a reference. */
export type Wording = (reference: Reference) => string;

/** For a message that no front end has worded. */
export const neutralWording: Wording = ({ kind, name }) => `${kind === "give-option" ? "give " : ""}"${name}"`;

/** Text with references in it. */
export class Phrase {
  readonly parts: readonly (string | Reference)[];

  constructor(parts: readonly (string | Reference)[]) {
    this.parts = parts;
  }

  toString(): string {
    return worded<Message>(this, neutralWording);
  }
}

export type Message = string | Phrase;

/** A template tag: phrase`run ${useCase("plan", [file])} again`. */
export function phrase(texts: TemplateStringsArray, ...values: (Message | number)[]): Phrase {
  const partsOf = (value: Message | number = ""): Phrase["parts"] =>
    value instanceof Phrase ? value.parts : [String(value)];
  return new Phrase(texts.flatMap((text, index) => [text, ...partsOf(values[index])]));
}

export function useCase(name: UseCaseName, inputs: readonly string[] = [], options: OptionValues = {}): Phrase {
  return new Phrase([{ kind: "use-case", name, inputs, options }]);
}

export function option(name: OptionName): Phrase {
  return new Phrase([{ kind: "option", name }]);
}

/** An instruction to supply an option. The front end chooses the verb, since a flag is given but a key is used. */
export function giveOption(name: OptionName): Phrase {
  return new Phrase([{ kind: "give-option", name }]);
}

export type Worded<T> = T extends Phrase ? string : T extends object ? { [Key in keyof T]: Worded<T[Key]> } : T;

/** A copy of a message, or of plain data that holds messages, in which every phrase has become a string. */
export function worded<T>(value: T, wording: Wording): Worded<T> {
  if (value instanceof Phrase) {
    return value.parts.map((part) => typeof part === "string" ? part : wording(part)).join("") as Worded<T>;
  }
  if (Array.isArray(value)) return value.map((one) => worded(one, wording)) as Worded<T>;
  if (typeof value !== "object" || value === null) return value as Worded<T>;
  return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, worded(one, wording)])) as Worded<T>;
}
